package dev.coppice.lib.pipeline.evaluator;

import java.math.BigInteger;

/**
 * Divides by one positive number with a multiplication and shifts, as a compiler does for a constant (Granlund and
 * Montgomery). A timestamp's fields take many divisions, each of which is tens of cycles.
 */
record Divisor(long multiplier, int shift) {
    static Divisor of(long divisor) {
        int bits = Math.max(1, Long.SIZE - Long.numberOfLeadingZeros(divisor - 1));
        BigInteger reciprocal = BigInteger.ONE.shiftLeft(Long.SIZE - 1 + bits).divide(BigInteger.valueOf(divisor));
        return new Divisor(reciprocal.longValue() + 1, bits - 1);
    }

    /** Rounds toward zero. */
    long quotient(long value) {
        return ((Math.multiplyHigh(multiplier, value) + value) >> shift) - (value >> (Long.SIZE - 1));
    }
}
