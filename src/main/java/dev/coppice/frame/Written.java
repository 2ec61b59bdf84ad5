package dev.coppice.frame;

import dev.coppice.spec.BadRows;

/**
 * Where the rows of a write went.
 *
 * @param read not counting the bad rows
 */
public record Written(long read, long rows, BadRows badRows) {
    public static final Written NONE = new Written(0, 0, BadRows.NONE);

    public Written plus(Written other) {
        return new Written(read + other.read, rows + other.rows, badRows.plus(other.badRows));
    }
}
