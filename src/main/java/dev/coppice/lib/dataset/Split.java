package dev.coppice.lib.dataset;

import org.jspecify.annotations.Nullable;

/**
 * What one reader takes at a time: a text file or a range of its bytes, or a run of a Parquet file's row groups
 * or of an Arrow file's batches.
 *
 * @param file the file's place in the snapshot
 * @param rowGroups how many; 0 for text
 * @param firstRow the number in the file, from 0, of the split's first row
 * @param rows an estimate for large text
 * @param range null but for a part of a text file
 */
public record Split(
        int file,
        int firstRowGroup,
        int rowGroups,
        long firstRow,
        long rows,
        @Nullable ByteRange range) {

    /**
     * Whole records of a text file.
     *
     * @param linesBefore the file's lines before {@code start}
     */
    public record ByteRange(long start, long end, long linesBefore) {}

    public Split(int file, int firstRowGroup, int rowGroups, long firstRow, long rows) {
        this(file, firstRowGroup, rowGroups, firstRow, rows, null);
    }
}
