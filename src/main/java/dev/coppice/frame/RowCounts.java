package dev.coppice.frame;

import dev.coppice.spec.BadRows;

/**
 * Where the rows went.
 *
 * @param read not counting the bad rows
 * @param kept those that passed the steps: {@code train + validation + missingLabel}
 * @param badRows the rows of text files that could not be read, and were skipped as the dataset asks
 */
public record RowCounts(long read, long kept, long train, long validation, long missingLabel, BadRows badRows) {
    public RowCounts(long read, long kept, long train, long validation, long missingLabel) {
        this(read, kept, train, validation, missingLabel, BadRows.NONE);
    }
}
