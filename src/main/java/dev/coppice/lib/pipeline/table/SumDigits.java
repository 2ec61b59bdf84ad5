package dev.coppice.lib.pipeline.table;

import java.util.List;
import java.util.stream.IntStream;

/**
 * How a window adds doubles, so that the sum has the same bits in any order of addition.
 *
 * <p>Each finite value is cut into digits of base 2^32, which bear its sign. The digits of each place are added as
 * longs, which is exact. Those totals, each times its place's unit, are then added as doubles from the highest place
 * down, and any infinities after them. A place that no value reaches adds 0, so each partition uses only the places of
 * its own values. Prices need three.
 *
 * @param least the least magnitude of the finite values other than 0, and 1 if there is none
 * @param greatest the greatest, likewise
 * @param whole whether no value has a fraction
 * @param infinite whether any value is infinite
 */
public record SumDigits(double least, double greatest, boolean whole, boolean infinite) {
    private static final int BITS = 32;
    private static final int FRACTION_BITS = 52;

    /** A value's digit here is {@code trunc(fmod(value, nextUnit) / unit)}. */
    public record Place(int index) {
        /** The lowest place is narrower than the rest, since it starts at the least double. */
        public double unit() {
            return Math.max(Double.MIN_VALUE, Math.scalb(1.0, index * BITS));
        }

        /** Infinite for the highest place. */
        public double nextUnit() {
            return new Place(index + 1).unit();
        }

        /** One more than the greatest digit. */
        public double base() {
            return Math.min(nextUnit() / unit(), 1L << BITS);
        }

        /** The magnitude from which a value has no bit in this place. */
        public double limit() {
            return Math.scalb(nextUnit(), FRACTION_BITS);
        }
    }

    /** The sum of values that come and go, one at a time. Not thread-safe. */
    public static final class Running {
        private static final int LOWEST = Math.floorDiv(Double.MIN_EXPONENT - FRACTION_BITS, BITS);
        private static final double[] UNITS = IntStream.rangeClosed(LOWEST, Double.MAX_EXPONENT / BITS)
                .mapToDouble(index -> new Place(index).unit())
                .toArray();

        private final long[] totals = new long[UNITS.length];
        private int highest = -1;
        private int lowest = UNITS.length;
        private long positiveInfinities;
        private long negativeInfinities;

        /** The sign is 1 to add the value, or -1 to take it out again. */
        public void add(double value, int sign) {
            if (value == Double.POSITIVE_INFINITY) {
                positiveInfinities += sign;
            } else if (value == Double.NEGATIVE_INFINITY) {
                negativeInfinities += sign;
            } else {
                double rest = value;
                for (int place = placeOf(value); rest != 0; place--) {
                    long digit = (long) (rest / UNITS[place]);
                    rest -= digit * UNITS[place];
                    totals[place] += sign * digit;
                    highest = Math.max(highest, place);
                    lowest = Math.min(lowest, place);
                }
            }
        }

        /** NaN if it holds infinities of both signs. */
        public double value() {
            double sum = 0;
            for (int place = highest; place >= lowest; place--) {
                sum += totals[place] * UNITS[place];
            }
            return sum
                    + (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
                    + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
        }

        private static int placeOf(double value) {
            return Math.floorDiv(Math.getExponent(value), BITS) - LOWEST;
        }
    }

    /** At least one, the highest first. */
    public List<Place> places() {
        int lowestBit = Math.getExponent(least) - FRACTION_BITS;
        return IntStream.rangeClosed(
                        Math.floorDiv(whole ? Math.max(0, lowestBit) : lowestBit, BITS),
                        Math.floorDiv(Math.getExponent(greatest), BITS))
                .mapToObj(Place::new)
                .toList()
                .reversed();
    }
}
