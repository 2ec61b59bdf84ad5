package dev.coppice.executor.evaluate;

import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.messages.evaluate.ShapSummary.ShapGroup;
import dev.coppice.messages.evaluate.ShapSummary.ShapGroupKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds up one feature's SHAP values, by tenths of its numbers or by its commonest categories. Not thread-safe. */
final class ShapGroups {
    private static final int MOST = 10;
    private static final int OTHER = MOST;
    private static final int MISSING = MOST + 1;

    private final double[] sample;
    private final @Nullable CategoryCodes codes;
    /** Each group's least number, rising, or its category's code. */
    private final double[] starts;

    private final double[] greatest = new double[MISSING + 1];
    private final int[] rows = new int[MISSING + 1];
    private final double[][] sums;

    /** {@code codes} is null for a number. */
    ShapGroups(double[] values, @Nullable CategoryCodes codes, int margins) {
        // JSON has no infinities, and a binary search tells the two zeros apart.
        sample = Arrays.stream(values)
                .map(value -> Math.clamp(value, -Double.MAX_VALUE, Double.MAX_VALUE) + 0.0)
                .toArray();
        this.codes = codes;
        starts = codes == null ? tenths(sample) : commonest(sample, codes);
        sums = new double[MISSING + 1][margins];
        Arrays.fill(greatest, -Double.MAX_VALUE);
    }

    /** Equal numbers share a group, and each has its own if they are few enough. */
    private static double[] tenths(double[] sample) {
        double[] sorted =
                Arrays.stream(sample).filter(Double::isFinite).sorted().toArray();
        double[] distinct = Arrays.stream(sorted).distinct().toArray();
        return distinct.length <= MOST
                ? distinct
                : IntStream.range(0, MOST)
                        .mapToDouble(i -> sorted[i * sorted.length / MOST])
                        .distinct()
                        .toArray();
    }

    private static double[] commonest(double[] sample, CategoryCodes codes) {
        IntStream present = Arrays.stream(sample)
                .filter(code -> code >= 0 && code < codes.size())
                .mapToInt(code -> (int) code)
                .filter(code -> code != codes.missing() && code != codes.unseen())
                .distinct()
                .sorted();
        return Arrays.stream(DependenceGrid.commonest(sample, present, MOST))
                .asDoubleStream()
                .toArray();
    }

    /** {@code shap} holds a value for each margin. */
    void add(int row, double[] shap) {
        int group = groupOf(sample[row]);
        rows[group]++;
        greatest[group] = Math.max(greatest[group], sample[row]);
        Arrays.setAll(sums[group], margin -> sums[group][margin] + shap[margin]);
    }

    private int groupOf(double value) {
        if (Double.isNaN(value) || (codes != null && value == codes.missing())) {
            return MISSING;
        }
        if (codes == null) {
            int found = Arrays.binarySearch(starts, value);
            return found >= 0 ? found : -found - 2;
        }
        return IntStream.range(0, starts.length)
                .filter(group -> starts[group] == value)
                .findFirst()
                .orElse(OTHER);
    }

    /** The groups that have rows. */
    List<ShapGroup> means() {
        List<ShapGroup> groups = new ArrayList<>();
        for (int group = 0; group < rows.length; group++) {
            if (rows[group] > 0) {
                groups.add(mean(group));
            }
        }
        return groups;
    }

    private ShapGroup mean(int group) {
        int count = rows[group];
        List<Double> mean =
                Arrays.stream(sums[group]).mapToObj(sum -> sum / count).toList();
        if (group >= OTHER) {
            return new ShapGroup(
                    group == OTHER ? ShapGroupKind.OTHER : ShapGroupKind.MISSING, null, null, null, count, mean);
        }
        return codes == null
                ? new ShapGroup(ShapGroupKind.RANGE, starts[group], greatest[group], null, count, mean)
                : new ShapGroup(
                        ShapGroupKind.CATEGORY, null, null, codes.names().apply((int) starts[group]), count, mean);
    }
}
