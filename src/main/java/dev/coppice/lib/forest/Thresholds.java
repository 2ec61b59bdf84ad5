package dev.coppice.lib.forest;

import java.util.function.DoublePredicate;

/** Turns any test that changes its answer once along the numbers into a threshold, whatever rounding or scaling it does first. */
public final class Thresholds {
    private Thresholds() {}

    /** The greatest number of that precision for which {@code test} answers as it does for minus infinity. */
    public static double of(Precision precision, DoublePredicate test) {
        boolean lowest = test.test(Double.NEGATIVE_INFINITY);
        if (test.test(Double.POSITIVE_INFINITY) == lowest) {
            return Double.POSITIVE_INFINITY;
        }
        long above = precision == Precision.FLOAT32
                ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
                : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
        long below = -above;
        while (below + 1 < above) {
            long middle = (below & above) + ((below ^ above) >> 1); // their mean, without overflow
            if (test.test(number(precision, middle)) == lowest) {
                below = middle;
            } else {
                above = middle;
            }
        }
        return number(precision, below);
    }

    /** The number that is so many representable steps from zero. */
    private static double number(Precision precision, long steps) {
        double size = precision == Precision.FLOAT32
                ? Float.intBitsToFloat((int) Math.abs(steps))
                : Double.longBitsToDouble(Math.abs(steps));
        return steps < 0 ? -size : size;
    }
}
