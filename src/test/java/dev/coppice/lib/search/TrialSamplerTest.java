package dev.coppice.lib.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.search.SearchSpace.Dimension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TrialSamplerTest {
    private final SearchSpace space = new SearchSpace(List.of(
            new Dimension("max_depth", List.of(), 2, 4, false, true),
            new Dimension("gamma", List.of(), 0, 5, false, false),
            new Dimension("eta", List.of(), 0.001, 1, true, false),
            Dimension.of("policy", List.of("a", "b", "c"))));

    private static double loss(Map<String, Object> params) {
        return Math.pow(Math.log10(number(params, "eta")) + 1, 2)
                + Math.pow(number(params, "gamma") - 1, 2) / 3
                + ("b".equals(params.get("policy")) ? 0 : 0.5);
    }

    private static double number(Map<String, Object> params, String name) {
        return ((Number) params.get(name)).doubleValue();
    }

    private static List<Map<String, Object>> search(
            SearchSpace space, int trials, long seed, ToDoubleFunction<Map<String, Object>> loss) {
        TrialSampler sampler = new TrialSampler(space, trials, seed);
        List<Map<String, Object>> tried = new ArrayList<>();
        while (tried.size() < sampler.trials()) {
            List<Map<String, Object>> known = tried.subList(0, TrialSampler.learnsFrom(tried.size()));
            tried.add(sampler.params(tried.size(), trial -> loss.applyAsDouble(known.get(trial))));
        }
        return tried;
    }

    @Test
    void randomDrawsCoverEachRangeOnItsScale() {
        List<Map<String, Object>> draws =
                space.draw(900, 1).stream().map(space::at).toList();

        assertThat(draws.stream().collect(Collectors.groupingBy(draw -> draw.get("max_depth"), Collectors.counting())))
                .containsOnlyKeys(2, 3, 4)
                .allSatisfy((_, count) -> assertThat(count).isBetween(250L, 350L));
        assertThat(draws.stream().filter(draw -> number(draw, "eta") < 0.01).count())
                .isBetween(250L, 350L);
        assertThat(draws.stream().mapToDouble(draw -> number(draw, "eta")).max().orElseThrow())
                .isBetween(0.9, 1.0);
    }

    @Test
    void learningFromEarlierTrialsBeatsDrawingAtRandom() {
        double learnt = 0;
        double random = 0;
        for (long seed = 0; seed < 30; seed++) {
            learnt += search(space, 40, seed, TrialSamplerTest::loss).stream()
                    .mapToDouble(TrialSamplerTest::loss)
                    .min()
                    .orElseThrow();
            random += space.draw(40, seed).stream()
                    .map(space::at)
                    .mapToDouble(TrialSamplerTest::loss)
                    .min()
                    .orElseThrow();
        }

        assertThat(learnt).isLessThan(random / 2);
    }

    @Test
    void aSeedRepeatsAndMoreTrialsOnlyAdd() {
        assertThat(search(space, 20, 7, TrialSamplerTest::loss))
                .containsSequence(search(space, 14, 7, TrialSamplerTest::loss))
                .doesNotContainAnyElementsOf(search(space, 20, 8, TrialSamplerTest::loss));
    }

    @Test
    void aSmallSpaceIsTriedOnceEvenIfNoTrialHasALoss() {
        SearchSpace small = new SearchSpace(List.of(
                new Dimension("max_depth", List.of(), 1, 5, true, true),
                Dimension.of("policy", List.of("a", "b", "c"))));

        assertThat(search(small, 100, 0, _ -> Double.NaN)).hasSize(15).doesNotHaveDuplicates();
    }
}
