package dev.coppice.table;

import org.jspecify.annotations.Nullable;

/** One column's values. The arrays may be longer than their batch, and are not changed once shared. */
public sealed interface Values {
    boolean isMissing(int row);

    /** Doubles, with NaN for missing. */
    record Doubles(double[] values) implements Values {
        @Override
        public boolean isMissing(int row) {
            return Double.isNaN(values[row]);
        }
    }

    /** Integers, timestamps in microseconds, or booleans as 0 and 1. */
    record Longs(long[] values, boolean[] missing) implements Values {
        @Override
        public boolean isMissing(int row) {
            return missing[row];
        }
    }

    /** Strings, with null for missing. */
    record Strings(@Nullable String[] values) implements Values {
        @Override
        public boolean isMissing(int row) {
            return values[row] == null;
        }
    }
}
