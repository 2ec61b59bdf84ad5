package dev.coppice.lib.table;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One column's values. The arrays may be longer than their batch, and are not changed once shared. */
public sealed interface Values {
    boolean isMissing(int row);

    /** A column of this type in which every value is missing. */
    static Values missing(ColumnType type, int rows) {
        return switch (type) {
            case DOUBLE -> {
                double[] values = new double[rows];
                Arrays.fill(values, Double.NaN);
                yield new Doubles(values);
            }
            case BOOLEAN, INTEGER, TIMESTAMP -> {
                boolean[] missing = new boolean[rows];
                Arrays.fill(missing, true);
                yield new Longs(new long[rows], missing);
            }
            case STRING, UNSUPPORTED -> new Strings(new String[rows]);
        };
    }

    /** Copies the first {@code rows} values into {@code target}, which is of the same kind, from its row {@code at}. */
    default void copyTo(Values target, int at, int rows) {
        copyTo(0, target, at, rows);
    }

    /** The same from the row {@code first} on. */
    default void copyTo(int first, Values target, int at, int rows) {
        switch (this) {
            case Doubles doubles -> System.arraycopy(doubles.values, first, ((Doubles) target).values, at, rows);
            case Strings strings -> System.arraycopy(strings.values, first, ((Strings) target).values, at, rows);
            case Longs longs -> {
                System.arraycopy(longs.values, first, ((Longs) target).values, at, rows);
                System.arraycopy(longs.missing, first, ((Longs) target).missing, at, rows);
            }
        }
    }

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
