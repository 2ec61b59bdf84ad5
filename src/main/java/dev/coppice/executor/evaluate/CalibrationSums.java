package dev.coppice.executor.evaluate;

import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.messages.evaluate.CalibrationReport;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A classifier's rows, their probabilities and those that came true, in fixed bins. Adding changes it in place. */
public record CalibrationSums(long[] rows, double[] probabilities, long[] hits) {
    /** Tenths, and closer at the ends, where all of a rare class's probabilities lie. */
    private static final double[] EDGES = {
        0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995,
        0.998, 0.999, 1
    };

    private static final int BINS = EDGES.length - 1;

    static CalibrationSums empty() {
        return new CalibrationSums(new long[BINS], new double[BINS], new long[BINS]);
    }

    void add(Predicted some) {
        float[] values = some.values();
        int outputs = values.length / some.labels().length;
        for (int row = 0; row < some.labels().length; row++) {
            int first = row * outputs;
            int likeliest = 0;
            for (int i = 1; i < outputs; i++) {
                likeliest = values[first + i] > values[first + likeliest] ? i : likeliest;
            }
            double probability = values[first + likeliest];
            int bin = Math.clamp(Math.abs(Arrays.binarySearch(EDGES, probability) + 1) - 1L, 0, BINS - 1);
            rows[bin]++;
            probabilities[bin] += probability;
            hits[bin] += (int) some.labels()[row] == (outputs == 1 ? 1 : likeliest) ? 1 : 0;
        }
    }

    CalibrationSums plus(CalibrationSums other) {
        CalibrationSums sum = empty();
        Arrays.setAll(sum.rows, bin -> rows[bin] + other.rows[bin]);
        Arrays.setAll(sum.probabilities, bin -> probabilities[bin] + other.probabilities[bin]);
        Arrays.setAll(sum.hits, bin -> hits[bin] + other.hits[bin]);
        return sum;
    }

    /** Null if there are no rows. */
    public @Nullable CalibrationReport report() {
        double total = (double) Arrays.stream(rows).sum();
        if (total == 0) {
            return null;
        }
        return new CalibrationReport(
                Arrays.stream(probabilities).sum() / total,
                Arrays.stream(hits).sum() / total,
                IntStream.range(0, BINS)
                                .mapToDouble(bin -> Math.abs(probabilities[bin] - hits[bin]))
                                .sum()
                        / total,
                IntStream.range(0, BINS)
                        .filter(bin -> rows[bin] > 0)
                        .mapToObj(bin -> new CalibrationReport.CalibrationBin(
                                EDGES[bin],
                                EDGES[bin + 1],
                                rows[bin],
                                probabilities[bin] / rows[bin],
                                (double) hits[bin] / rows[bin]))
                        .toList());
    }
}
