package dev.coppice.lib.dataset;

/**
 * A place among a snapshot's rows.
 *
 * @param file the file's place in the snapshot
 * @param row the number in that file, from 0, at which to start. Bad and deleted rows have numbers too.
 * @param skip how many rows to pass over from there
 */
public record RowPosition(int file, long row, int skip) {}
