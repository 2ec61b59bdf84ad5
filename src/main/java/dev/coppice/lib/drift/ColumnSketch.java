package dev.coppice.lib.drift;

import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A sample of one column, in few enough runs to send to the driver. It need not know the column's type.
 *
 * @param squares the sum of the square of the rows that each sampled value stands for
 */
public record ColumnSketch(List<ValueRun> runs, double missing, double squares) {
    /** A merged histogram then misplaces less than one row in a hundred at an edge. */
    private static final int RUNS = 128;

    /** Some sampled values, with NaN for missing, that each stand for {@code weight} rows. */
    public record Sample(float[] values, double weight) {}

    public static ColumnSketch of(List<Sample> samples) {
        // A value's bits, ordered as the value is, above the index of its sample.
        long[] keys = new long
                [samples.stream().mapToInt(sample -> sample.values.length).sum()];
        int count = 0;
        double missing = 0;
        double squares = 0;
        for (int i = 0; i < samples.size(); i++) {
            Sample sample = samples.get(i);
            squares += sample.values.length * sample.weight * sample.weight;
            for (float value : sample.values) {
                if (Float.isNaN(value)) {
                    missing += sample.weight;
                } else {
                    keys[count++] = (long) ordered(Float.floatToIntBits(FeatureEvaluator.finite(value) + 0f)) << 32 | i;
                }
            }
        }
        Arrays.sort(keys, 0, count);
        List<ValueRun> runs = new ArrayList<>();
        for (int first = 0, end = 0; first < count; first = end) {
            double rows = 0;
            for (; end < count && keys[end] >> 32 == keys[first] >> 32; end++) {
                rows += samples.get((int) keys[end]).weight;
            }
            float value = Float.intBitsToFloat(ordered((int) (keys[first] >> 32)));
            runs.add(new ValueRun(value, value, rows, end - first == 1 ? rows : 0));
        }
        return new ColumnSketch(runs, missing, squares).compact();
    }

    /** A sketch from exact counts: {@code counts} gives the rows that have each code, from 0 on. */
    public static ColumnSketch ofCounts(List<Long> counts, long missing) {
        List<ValueRun> runs = IntStream.range(0, counts.size())
                .filter(code -> counts.get(code) > 0)
                .mapToObj(code -> new ValueRun(code, code, counts.get(code), 0))
                .toList();
        return new ColumnSketch(
                        runs,
                        missing,
                        missing + runs.stream().mapToDouble(ValueRun::rows).sum())
                .compact();
    }

    /** Maps a float's bits to an int that sorts as the float does. Applying it twice gives the bits back. */
    private static int ordered(int bits) {
        return bits ^ ((bits >> 31) & Integer.MAX_VALUE);
    }

    /** The sketch of all their rows. */
    public static ColumnSketch merge(List<ColumnSketch> parts) {
        SortedMap<Float, ValueRun> runs = new TreeMap<>();
        parts.forEach(part -> part.runs.forEach(run -> runs.merge(run.low(), run, ValueRun::plus)));
        return new ColumnSketch(
                        List.copyOf(runs.values()),
                        parts.stream().mapToDouble(ColumnSketch::missing).sum(),
                        parts.stream().mapToDouble(ColumnSketch::squares).sum())
                .compact();
    }

    /** The first two codes may be {@code categorify}'s for missing and unseen values, and -1 may be unseen too. */
    private ColumnSketch compact() {
        return new ColumnSketch(
                ValueRun.group(runs, RUNS, run -> run.isOnly(-1) || run.isOnly(0) || run.isOnly(1)), missing, squares);
    }

    double rows() {
        return missing + runs.stream().mapToDouble(ValueRun::rows).sum();
    }

    /** The size of a plain random sample that would tell as much. */
    long effectiveRows() {
        return squares == 0 ? 0 : Math.round(rows() * rows() / squares);
    }
}
