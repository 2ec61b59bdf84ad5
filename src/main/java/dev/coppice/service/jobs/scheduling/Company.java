package dev.coppice.service.jobs.scheduling;

/** The closest that another job has come to a running one, which says whose fault a crash may have been. */
public enum Company {
    NONE,
    /** Another job has run on other workers, under the same driver. */
    IN_THE_POOL,
    ON_A_WORKER
}
