package dev.coppice.lib.dataset;

/** The forms in which a dataset can be downloaded. */
public enum DownloadFormat {
    CSV,
    PARQUET,
    /** An IPC stream. */
    ARROW
}
