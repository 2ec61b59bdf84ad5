package dev.coppice.lib.search;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A tree-structured Parzen estimator (TPE). The first trials are random. Each later one lies where the best of the earlier ones are
 * dense and the others are not. No parameters come twice. Not thread-safe.
 */
public final class TrialSampler {
    private static final int RANDOM_TRIALS = 8;
    private static final int CANDIDATES = 24;
    private static final double GOOD_SHARE = 0.15;

    private final SearchSpace space;
    private final long seed;
    private final List<double[]> random;
    private final List<double[]> points = new ArrayList<>();
    private final Set<Map<String, Object>> taken = new HashSet<>();

    public TrialSampler(SearchSpace space, int trials, long seed) {
        this.space = space;
        this.seed = seed;
        random = space.draw(trials, seed);
    }

    /** As many as were asked for, or as the space has. */
    public int trials() {
        return random.size();
    }

    /**
     * How many of the first trials one learns from. It leaves out the latest, so that several can run at once, and so that no trial
     * depends on how many do.
     */
    public static int learnsFrom(int trial) {
        return trial < RANDOM_TRIALS ? 0 : Math.max(RANDOM_TRIALS, trial - Math.max(3, trial / 4));
    }

    /** A trial's parameters. {@code loss} must know the trials that it {@link #learnsFrom}. NaN is the worst loss. */
    public Map<String, Object> params(int trial, IntToDoubleFunction loss) {
        while (points.size() <= trial) {
            double[] point = Stream.concat(promising(points.size(), loss).stream(), random.stream())
                    .filter(each -> !taken.contains(space.at(each)))
                    .findFirst()
                    .orElseThrow();
            points.add(point);
            taken.add(space.at(point));
        }
        return space.at(points.get(trial));
    }

    /** The most promising first. */
    private List<double[]> promising(int trial, IntToDoubleFunction loss) {
        double[] losses =
                IntStream.range(0, learnsFrom(trial)).mapToDouble(loss).toArray();
        if (losses.length == 0) {
            return List.of();
        }
        List<double[]> ranked = IntStream.range(0, losses.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> losses[i]))
                .map(points::get)
                .toList();
        int cut = (int) Math.ceil(GOOD_SHARE * ranked.size());
        ParzenEstimator good = new ParzenEstimator(space, ranked.subList(0, cut));
        ParzenEstimator rest = new ParzenEstimator(space, ranked.subList(cut, ranked.size()));
        SplittableRandom draws = new SplittableRandom(seed * 1_000_003 + trial);
        return Stream.generate(() -> good.sample(draws))
                .limit(CANDIDATES)
                .map(point -> Map.entry(rest.density(point) / good.density(point), point))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
    }
}
