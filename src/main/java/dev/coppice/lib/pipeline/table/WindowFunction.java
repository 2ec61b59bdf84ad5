package dev.coppice.lib.pipeline.table;

import org.jspecify.annotations.Nullable;

/** An output column of a {@code window} step, from places in its side's columns. */
public sealed interface WindowFunction {
    /** A column that passes through. */
    record Unchanged(int column) implements WindowFunction {}

    /** SQL's functions of these names. */
    enum Ranking implements WindowFunction {
        ROW_NUMBER,
        RANK,
        DENSE_RANK,
        PERCENT_RANK,
        CUME_DIST
    }

    record Ntile(int buckets) implements WindowFunction {}

    /** The value {@code offset} rows on, or where the key has no such row, this row's {@code otherwise}. */
    record Shift(int column, int offset, @Nullable Integer otherwise) implements WindowFunction {}

    /** An aggregate of the values in a frame that are not missing. Only a count, of rows, has no {@code column}. */
    record Framed(Aggregate aggregate, @Nullable Integer column, WindowFrame frame) implements WindowFunction {}

    /** A sum or a mean is of doubles, and is added as {@link SumDigits} says. */
    enum Aggregate {
        COUNT,
        SUM,
        MEAN,
        MIN,
        MAX,
        FIRST,
        LAST
    }

    /** Whether the result depends on the order among rows that tie. */
    default boolean separatesTies() {
        return switch (this) {
            case Unchanged _ -> false;
            case Ranking ranking -> ranking == Ranking.ROW_NUMBER;
            case Ntile _, Shift _ -> true;
            case Framed framed -> framed.frame.unit() == WindowFrame.Unit.ROWS;
        };
    }
}
