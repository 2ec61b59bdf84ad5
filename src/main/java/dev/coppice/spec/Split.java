package dev.coppice.spec;

/**
 * What one reader takes at a time: a whole text file, or a run of a Parquet file's row groups.
 *
 * @param file the file's place in the snapshot
 * @param rowGroups how many; 0 for text
 * @param firstRow the number in the file, from 0, of the split's first row
 * @param rows an estimate for a large text file
 */
public record Split(int file, int firstRowGroup, int rowGroups, long firstRow, long rows) {}
