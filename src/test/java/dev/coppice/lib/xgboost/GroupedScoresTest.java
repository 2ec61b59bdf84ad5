package dev.coppice.lib.xgboost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Objectives;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sums behind an {@code evaluate} job's intervals. */
class GroupedScoresTest {
    /** Two models' predictions of the same rows, whose errors are correlated. */
    private record Pair(Objectives.Kind kind, Predicted first, Predicted second, int[] groups) {
        static Pair draw(Objectives.Kind kind, int rows, double positives, SplittableRandom random) {
            int outputs = kind == Objectives.Kind.MULTICLASS ? 3 : 1;
            float[] labels = new float[rows];
            float[][] values = new float[2][rows * outputs];
            for (int row = 0; row < rows; row++) {
                labels[row] = outputs == 3 ? random.nextInt(3) : random.nextDouble() < positives ? 1 : 0;
                for (int i = 0; i < outputs; i++) {
                    double shared = (labels[row] == (outputs == 1 ? 1 : i) ? 0.8 : -0.8) + random.nextGaussian();
                    for (int model = 0; model < 2; model++) {
                        double margin = shared + (0.3 + 0.4 * model) * random.nextGaussian();
                        values[model][row * outputs + i] =
                                (float) (kind == Objectives.Kind.REGRESSION ? margin : 1 / (1 + Math.exp(-margin)));
                    }
                }
            }
            return new Pair(
                    kind,
                    new Predicted(values[0], labels, null),
                    new Predicted(values[1], labels, null),
                    random.ints(rows, 0, Jackknife.GROUPS).toArray());
        }

        GroupedScores grouped(Predicted rows, int[] chosen) {
            GroupedScores scores = GroupedScores.empty(Measure.usual(kind, 0.5), rows.outputs(), 1);
            scores.add(RowSubsets.take(rows, chosen), RowSubsets.take(groups, chosen));
            return scores;
        }

        GroupedScores grouped(Predicted rows) {
            return grouped(rows, IntStream.range(0, groups.length).toArray());
        }

        Map<String, Double> exact(Predicted rows) {
            Scores scores = new Scores(Measure.usual(kind, 0.5));
            scores.add(rows);
            return scores.sums().metrics();
        }
    }

    @ParameterizedTest
    @CsvSource({"REGRESSION, 0.5, 300", "BINARY, 0.5, 300", "BINARY, 0.05, 1000", "MULTICLASS, 0, 200"})
    void intervalsHoldTheTrueDifferenceAsOftenAsTheySay(Objectives.Kind kind, double positives, int rows) {
        SplittableRandom random = new SplittableRandom(1);
        Pair population = Pair.draw(kind, 400_000, positives, random);
        Map<String, Double> first = population.exact(population.first());
        Map<String, Double> second = population.exact(population.second());
        int trials = 400;
        Map<String, Integer> held = new TreeMap<>();

        for (int trial = 0; trial < trials; trial++) {
            Pair sample = Pair.draw(kind, rows, positives, random);
            GroupedScores a = sample.grouped(sample.first());
            GroupedScores b = sample.grouped(sample.second());
            Map<String, Double> ofA = a.metrics();
            Map<String, double[]> replicatesOfA = a.replicates();
            Map<String, double[]> replicatesOfB = b.replicates();
            b.metrics().forEach((name, value) -> {
                double error = (value - ofA.get(name)) - (second.get(name) - first.get(name));
                double margin = Jackknife.margin(replicatesOfB.get(name), replicatesOfA.get(name));
                held.merge(name, Math.abs(error) <= margin ? 1 : 0, Integer::sum);
            });
        }

        // Three standard errors of 400 trials on either side of 95%.
        assertThat(held).containsOnlyKeys(Metrics.usual(kind));
        assertThat(held)
                .allSatisfy((name, count) ->
                        assertThat((double) count / trials).as(name).isBetween(0.917, 0.983));
    }

    @ParameterizedTest
    @ValueSource(strings = {"REGRESSION", "BINARY", "MULTICLASS"})
    void metricsAndReplicatesAreThoseOfTheirRows(Objectives.Kind kind) {
        Pair pair = Pair.draw(kind, 5000, 0.3, new SplittableRandom(2));
        GroupedScores scores = pair.grouped(pair.first());
        int[] others =
                IntStream.range(0, 5000).filter(row -> pair.groups()[row] != 7).toArray();

        assertThat(pair.exact(pair.first()))
                .allSatisfy(
                        (name, value) -> assertThat(scores.metrics().get(name)).isCloseTo(value, within(5e-5)));
        assertThat(pair.exact(RowSubsets.take(pair.first(), others)))
                .allSatisfy((name, value) ->
                        assertThat(scores.replicates().get(name)[7]).isCloseTo(value, within(5e-4)));
    }

    @Test
    void areasDoNotDependOnHowTheRowsAreShared() {
        Pair pair = Pair.draw(Objectives.Kind.BINARY, 3000, 0.3, new SplittableRandom(3));
        GroupedScores whole = pair.grouped(pair.first());
        // Shares with ranges of their own, one of which is empty, have bins of different widths.
        int[] shares = new int[3000];
        Arrays.setAll(
                shares,
                row -> pair.first().values()[row] < 0.4 ? 3 : pair.first().values()[row] < 0.41 ? 0 : 2);
        GroupedScores merged = GroupedScores.empty(whole.measure(), 1, 1);

        for (int[] share : RowSubsets.byKey(shares, 4)) {
            merged.merge(Json.read(Json.write(pair.grouped(pair.first(), share)), GroupedScores.class));
        }

        assertThat(merged.metrics().get("auc")).isEqualTo(whole.metrics().get("auc"));
        assertThat(merged.replicates().get("aucpr"))
                .isEqualTo(whole.replicates().get("aucpr"));
    }

    @Test
    void tooFewRowsGiveNoInterval() {
        Pair few = Pair.draw(Objectives.Kind.BINARY, 29, 0.5, new SplittableRandom(4));
        Pair rare = Pair.draw(Objectives.Kind.BINARY, 500, 0.008, new SplittableRandom(4));

        assertThat(few.grouped(few.first()).replicates()).isEmpty();
        assertThat(rare.grouped(rare.first()).replicates()).containsOnlyKeys("logloss", "accuracy");
    }

    @Test
    void sumsThatWouldPassTheirMemoryKeepNoRankings() {
        Measure measure = Measure.usual(Objectives.Kind.MULTICLASS, 0.5);

        assertThat(GroupedScores.empty(measure, 3, 546).rankings()).hasSize(3);
        assertThat(GroupedScores.empty(measure, 3, 547).rankings()).isEmpty();
    }
}
