package dev.coppice.lib.xgboost;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sums by a key, in the narrowest bins that cover the keys seen. The bins follow from the least and the greatest key
 * alone, so they depend on neither the order of the rows nor who saw them.
 *
 * @param bins a power of two
 * @param width the sums that a bin holds
 * @param least above {@code greatest} while there is no key
 * @param cells by bin, and then by sum. The bins form a ring
 */
public record RangeHistogram(int bins, int width, int least, int greatest, double[] cells) {
    /** Adds a row to the sums of its bin, which start at {@code cells[at]}. */
    public interface Adder {
        void add(int row, double[] cells, int at);
    }

    public static RangeHistogram empty(int bins, int width) {
        return new RangeHistogram(bins, width, Integer.MAX_VALUE, Integer.MIN_VALUE, new double[0]);
    }

    /** A key that rises with the number, by about its logarithm. */
    public static int key(float value) {
        int bits = Float.floatToIntBits(value + 0f);
        return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
    }

    /** Adds a row for each key. The result takes over this histogram's array. */
    public RangeHistogram with(int[] keys, Adder adder) {
        int low = least;
        int high = greatest;
        for (int key : keys) {
            low = Math.min(low, key);
            high = Math.max(high, key);
        }
        RangeHistogram wide = covering(low, high);
        int shift = wide.shift();
        for (int row = 0; row < keys.length; row++) {
            adder.add(row, wide.cells, place(keys[row] >> shift));
        }
        return wide;
    }

    /** The result takes over this histogram's array. */
    public RangeHistogram plus(RangeHistogram other) {
        RangeHistogram sum = covering(Math.min(least, other.least), Math.max(greatest, other.greatest));
        other.addTo(sum);
        return sum;
    }

    /** The sums of each bin that has any, by rising key. */
    public List<double[]> filled() {
        int shift = shift();
        return IntStream.rangeClosed(least >> shift, greatest >> shift)
                .mapToObj(bin -> Arrays.copyOfRange(cells, place(bin), place(bin) + width))
                .filter(RangeHistogram::hasAny)
                .toList();
    }

    /** For each of {@link #filled}, a key that none of its rows is below and that all those of earlier bins are. */
    public int[] filledKeys() {
        int shift = shift();
        return IntStream.rangeClosed(least >> shift, greatest >> shift)
                .filter(bin -> hasAny(Arrays.copyOfRange(cells, place(bin), place(bin) + width)))
                .map(bin -> Math.max(least, bin << shift))
                .toArray();
    }

    private static boolean hasAny(double[] sums) {
        for (double sum : sums) {
            if (sum != 0) {
                return true;
            }
        }
        return false;
    }

    /** The range must hold this histogram's own. */
    private RangeHistogram covering(int low, int high) {
        RangeHistogram wide = new RangeHistogram(bins, width, low, high, cells);
        if (low > high || (cells.length > 0 && wide.shift() == shift())) {
            return wide;
        }
        RangeHistogram coarser = new RangeHistogram(bins, width, low, high, new double[bins * width]);
        addTo(coarser);
        return coarser;
    }

    private void addTo(RangeHistogram wider) {
        int shift = shift();
        int coarser = wider.shift() - shift;
        for (int bin = least >> shift; bin <= greatest >> shift; bin++) {
            for (int i = 0; i < width; i++) {
                wider.cells[place(bin >> coarser) + i] += cells[place(bin) + i];
            }
        }
    }

    /** The low bits of a key that a bin leaves out. */
    private int shift() {
        int shift = 0;
        while ((long) (greatest >> shift) - (least >> shift) >= bins) {
            shift++;
        }
        return shift;
    }

    private int place(int bin) {
        return (bin & (bins - 1)) * width;
    }
}
