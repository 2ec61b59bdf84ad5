package dev.coppice.service.catalog;

/** What a job has to itself while it runs. The names are a stored format. */
public enum Isolation {
    NONE,
    WORKERS,
    /** The driver too, and so every worker. */
    POOL;

    public Isolation stricter() {
        return this == NONE ? WORKERS : POOL;
    }
}
