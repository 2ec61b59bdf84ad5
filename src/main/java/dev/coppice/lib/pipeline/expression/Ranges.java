package dev.coppice.lib.pipeline.expression;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A whole number for each of the ranges into which some bounds cut the longs or the doubles. A bound starts its range. */
public final class Ranges {
    private final boolean ofDoubles;

    /** Ascending. Doubles are held as the longs that sort as they do. */
    private final long[] keys;

    private final long[] values;

    private Ranges(boolean ofDoubles, long[] keys, long[] values) {
        this.ofDoubles = ofDoubles;
        this.keys = keys;
        this.values = values;
    }

    /** There is at least one bound, and one more value than bounds. */
    static Ranges ofLongs(long[] bounds, long[] values) {
        return new Ranges(false, bounds.clone(), values.clone());
    }

    /** The ranges of at least one bound, numbered from 0. */
    public static Ranges numbered(double[] bounds) {
        return new Ranges(
                true,
                Arrays.stream(bounds)
                        .mapToLong(bound -> sortable(Double.doubleToLongBits(bound + 0.0)))
                        .toArray(),
                LongStream.rangeClosed(0, bounds.length).toArray());
    }

    /** The value for a long, or for the bits of a double that is neither NaN nor negative zero. */
    public long valueAt(long bits) {
        long key = ofDoubles ? sortable(bits) : bits;
        int low = 0;
        int high = keys.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (keys[middle] <= key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return values[low];
    }

    public boolean ofDoubles() {
        return ofDoubles;
    }

    public long[] longBounds() {
        return keys.clone();
    }

    public double[] doubleBounds() {
        return Arrays.stream(keys)
                .mapToDouble(key -> Double.longBitsToDouble(sortable(key)))
                .toArray();
    }

    public long[] values() {
        return values.clone();
    }

    /** Its own inverse. */
    private static long sortable(long bits) {
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Ranges ranges
                && ofDoubles == ranges.ofDoubles
                && Arrays.equals(keys, ranges.keys)
                && Arrays.equals(values, ranges.values);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(keys);
    }
}
