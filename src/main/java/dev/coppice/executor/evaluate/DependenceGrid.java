package dev.coppice.executor.evaluate;

import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.Feature;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Chooses the values that a feature takes on its curve, from those that it has in the sample. */
final class DependenceGrid {
    private DependenceGrid() {}

    /** Evenly spaced quantiles from the least value to the greatest, or all the values if they are few enough. */
    static double[] quantiles(double[] sample, int points) {
        double[] sorted = Arrays.stream(sample)
                .filter(Double::isFinite)
                .map(value -> value + 0.0)
                .sorted()
                .toArray();
        double[] distinct = Arrays.stream(sorted).distinct().toArray();
        return distinct.length <= points
                ? distinct
                : IntStream.range(0, points)
                        .mapToDouble(i -> sorted[(int) Math.round(i * (sorted.length - 1.0) / (points - 1))])
                        .distinct()
                        .toArray();
    }

    /** The codes of the categories that the version was trained on. */
    static IntStream known(Feature feature, CategoryCodes codes) {
        Set<String> retired = Set.copyOf(feature.retired());
        List<String> categories = feature.categories();
        return IntStream.range(0, codes.size())
                .filter(code -> code != codes.missing() && code != codes.unseen())
                .filter(code -> categories == null || !retired.contains(categories.get(code)));
    }

    /** The {@code known} codes that are commonest in the sample, and then as many of the others as there is room for. */
    static int[] commonest(double[] sample, IntStream known, int points) {
        Map<Integer, Integer> counts = new HashMap<>();
        Arrays.stream(sample).filter(Double::isFinite).forEach(code -> counts.merge((int) code, 1, Integer::sum));
        List<Integer> chosen = new ArrayList<>();
        // A vocabulary may have millions of codes, of which only the first can be needed without being in the sample.
        known.forEachOrdered(code -> {
            if (chosen.size() < points || counts.containsKey(code)) {
                chosen.add(code);
            }
        });
        return chosen.stream()
                .sorted(Comparator.comparingInt(code -> -counts.getOrDefault(code, 0)))
                .limit(points)
                .mapToInt(Integer::intValue)
                .toArray();
    }
}
