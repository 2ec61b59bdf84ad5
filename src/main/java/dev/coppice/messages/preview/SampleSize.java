package dev.coppice.messages.preview;

/**
 * The rows of a dataset that a preview ran on.
 *
 * @param datasetRows an estimate for large text files
 * @param whole whether they are all of its rows
 * @param parts how many places of the dataset they come from. The first is its start
 */
public record SampleSize(long rows, long datasetRows, boolean whole, int parts) {}
