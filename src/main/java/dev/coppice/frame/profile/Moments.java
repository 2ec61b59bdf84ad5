package dev.coppice.frame.profile;

import org.jspecify.annotations.Nullable;

/**
 * The mean and spread of some finite numbers, in a form that adds up without the cancellation of a sum of squares.
 *
 * @param squares the sum of the squared distances from the mean
 */
record Moments(long count, double mean, double squares) {
    static final Moments NONE = new Moments(0, 0, 0);

    static Moments of(double[] values, int count) {
        if (count == 0) {
            return NONE;
        }
        // Distances from one of the values keep the digits that a sum of timestamps would lose.
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i] - values[0];
        }
        double mean = values[0] + sum / count;
        double squares = 0;
        for (int i = 0; i < count; i++) {
            squares += (values[i] - mean) * (values[i] - mean);
        }
        return new Moments(count, mean, squares);
    }

    Moments plus(Moments other) {
        if (count == 0 || other.count == 0) {
            return count == 0 ? other : this;
        }
        double share = (double) other.count / (count + other.count);
        double gap = other.mean - mean;
        return new Moments(
                count + other.count, mean + gap * share, squares + other.squares + gap * gap * count * share);
    }

    /** Null for fewer than two numbers, and where it overflows. */
    @Nullable
    Double deviation() {
        return count < 2 || !Double.isFinite(squares) ? null : Math.sqrt(squares / (count - 1));
    }
}
