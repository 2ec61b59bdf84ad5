package dev.coppice.service.catalog;

/** How a dataset's present snapshot came to be. The names are a stored format. */
public enum Origin {
    UPLOAD,
    URIS,
    JOB,
    LOG
}
