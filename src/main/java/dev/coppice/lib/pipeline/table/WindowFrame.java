package dev.coppice.lib.pipeline.table;

import org.jspecify.annotations.Nullable;

/**
 * The rows of its key that a row's aggregate takes. Both ends are included. Each is a distance from the row, negative
 * before it, or null for the key's own end.
 *
 * @param byValue whether a row that lacks the first column of the order gets no result
 */
public record WindowFrame(
        Unit unit, @Nullable Long from, @Nullable Long to, boolean byValue) {
    static final WindowFrame WHOLE_KEY = new WindowFrame(Unit.GROUPS, null, null, false);

    /** What a distance counts. */
    public enum Unit {
        ROWS,
        /** Sets of rows that tie in the order. */
        GROUPS,
        /** The difference in the order's one column, which holds longs. */
        RANGE
    }
}
