package dev.coppice.lib.frame;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** What an executor found of one column's values, leaving out the missing ones. */
public sealed interface Summary {
    /**
     * What a mean and a deviation follow from.
     *
     * @param squares the sum of the squared distances from the mean, which keeps its digits where a sum of squares
     *     would not. Both mean nothing if a value is larger than {@link #LARGEST}.
     */
    record Moments(long rows, double mean, double squares, double least, double most) implements Summary {
        public static final Moments NONE = new Moments(0, 0, 0, 0, 0);
        public static final double LARGEST = 1e140;

        /** Chan, Golub and LeVeque's formula. */
        public Moments plus(Moments other) {
            if (rows == 0 || other.rows == 0) {
                return rows == 0 ? other : this;
            }
            double share = (double) other.rows / (rows + other.rows);
            double gap = other.mean - mean;
            return new Moments(
                    rows + other.rows,
                    mean + gap * share,
                    squares + other.squares + gap * gap * rows * share,
                    Math.min(least, other.least),
                    Math.max(most, other.most));
        }
    }

    /** The two middle values, which are one value if the rows are odd in number. */
    record Middle(long rows, double low, double high) implements Summary {}

    /**
     * The distinct values at which quantiles start, ascending. Where that would be the least value, it is the next one,
     * so that a column of mostly zeros still tells them from the rest.
     */
    record Cuts(List<Double> values) implements Summary {
        /** For each quantile but the first, how many of the sorted rows come before it. */
        public static long[] rowsBefore(long rows, int quantiles) {
            return LongStream.range(1, quantiles).map(i -> i * rows / quantiles).toArray();
        }
    }

    /**
     * The commonest values.
     *
     * @param file in the stored form of a {@link Vocabulary}
     */
    record Ranking(int size, Path file) implements Summary {}
}
