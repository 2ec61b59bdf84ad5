package dev.coppice.forest.cpu;

import static dev.coppice.forest.cpu.Scratch.MASK_BYTES;
import static dev.coppice.forest.cpu.Vectors.FLOATS;

import dev.coppice.forest.Precision;
import dev.coppice.forest.SplitColumns.Column;
import dev.coppice.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.LongVector;

/**
 * Drops each row into the bucket of its rank: the number of the column's thresholds that are below it. A threshold's
 * mask is then the union of the buckets above it, which grows by one bucket from each threshold to the next lower.
 */
final class NumberMasks implements ColumnMasks {
    private static final int FAN = 16;

    private final Column column;
    private final double[] thresholds;
    private final boolean exactInFloat;
    private final int firstMask;
    /** Ascending; each is twice a threshold's rank, plus 1 if missing values go right. */
    private final int[] tests;
    /** A search tree, from its root: a level holds every sixteenth key of the next, and ends with infinities. */
    private final float[][] levels;

    NumberMasks(Column column, List<Split> splits, int firstMask, Precision precision) {
        this.column = column;
        this.firstMask = firstMask;
        thresholds = column.thresholds();
        exactInFloat = precision == Precision.FLOAT32;
        BitSet used = new BitSet();
        splits.forEach(split -> used.set(test(split.tree(), split.node())));
        tests = used.stream().toArray();
        levels = new float[Math.ceilDiv(Integer.SIZE - Integer.numberOfLeadingZeros(thresholds.length), 4)][];
        for (int level = levels.length - 1, step = 1; level >= 0; level--, step *= FAN) {
            float[] keys = new float[Math.ceilDiv(thresholds.length / step + 1, FAN) * FAN];
            for (int i = 0; i < keys.length; i++) {
                long rank = (i + 1L) * step - 1;
                keys[i] = rank < thresholds.length ? (float) thresholds[(int) rank] : Float.POSITIVE_INFINITY;
            }
            levels[level] = keys;
        }
    }

    private int test(Tree tree, int node) {
        return 2 * column.rank(tree.threshold(node)) + (tree.missingGoesRight(node) ? 1 : 0);
    }

    @Override
    public int maskOf(Tree tree, int node) {
        return firstMask + Arrays.binarySearch(tests, test(tree, node));
    }

    @Override
    public void fill(Scratch scratch, int start, int rows) {
        int[] ranks = scratch.ranks;
        Arrays.fill(ranks, 0);
        for (float[] keys : levels) {
            descend(keys, scratch.columns, start, ranks, rows);
        }
        if (!exactInFloat) {
            refine(scratch.columns, start, ranks, rows);
        }
        drop(scratch.columns, start, ranks, rows, scratch.buckets);
        for (int part = 0; part < MASK_BYTES; part += Vectors.WIDTH) {
            unite(scratch.buckets, scratch.masks, part);
        }
        Arrays.fill(scratch.buckets, 0, buckets() * MASK_BYTES, (byte) 0);
    }

    private static void descend(float[] keys, double[] values, int start, int[] ranks, int rows) {
        for (int row = 0; row < rows; row++) {
            FloatVector value = FloatVector.broadcast(FLOATS, (float) values[start + row]);
            int first = ranks[row] * FAN;
            int rank = first;
            for (int i = 0; i < FAN; i += FLOATS.length()) {
                rank += FloatVector.fromArray(FLOATS, keys, first + i).lt(value).trueCount();
            }
            ranks[row] = rank;
        }
    }

    /** Rounding to float32 can only hide the thresholds that round to the same float as the value. */
    private void refine(double[] values, int start, int[] ranks, int rows) {
        for (int row = 0; row < rows; row++) {
            int rank = ranks[row];
            if (rank < thresholds.length && values[start + row] > thresholds[rank]) {
                int found = Arrays.binarySearch(thresholds, values[start + row] + 0.0);
                ranks[row] = found < 0 ? ~found : found;
            }
        }
    }

    private void drop(double[] values, int start, int[] ranks, int rows, byte[] buckets) {
        double least = column.kind() == Tree.Kind.NONZERO_NUMBER ? Tree.ZERO : -1;
        int missing = thresholds.length + 1;
        for (int row = 0; row < rows; row++) {
            ColumnMasks.mark(buckets, Math.abs(values[start + row]) > least ? ranks[row] : missing, row);
        }
    }

    private void unite(byte[] buckets, MemorySegment masks, int part) {
        LongVector missing = Vectors.load(buckets, (thresholds.length + 1) * MASK_BYTES + part);
        LongVector above = LongVector.zero(Vectors.LONGS);
        for (int i = tests.length - 1; i >= 0; i--) {
            int test = tests[i];
            above = above.or(Vectors.load(buckets, ((test >> 1) + 1) * MASK_BYTES + part));
            Vectors.store(above.or(missing.and(-(test & 1))), masks, (long) (firstMask + i) * MASK_BYTES + part);
        }
    }

    @Override
    public int masks() {
        return tests.length;
    }

    @Override
    public int buckets() {
        return thresholds.length + 2;
    }

    @Override
    public double cyclesPerRow() {
        return 5 + 4.0 * levels.length;
    }

    @Override
    public double cyclesPerTile() {
        return 8.0 * tests.length;
    }

    @Override
    public long bytes() {
        return (long) Integer.BYTES
                * (tests.length
                        + Arrays.stream(levels).mapToInt(keys -> keys.length).sum());
    }
}
