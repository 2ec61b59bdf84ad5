package dev.coppice.service.catalog;

import dev.coppice.lib.drift.Baseline;
import org.jspecify.annotations.Nullable;

/** A baseline for drift that a job took from a dataset. It counts in place of any in the version's bundle. */
public record DatasetBaseline(long job, String dataset, Baseline baseline) {
    /** Tells baselines apart, since counts are by the bins of one. It is 0 for a bundle's own. */
    public static long id(@Nullable DatasetBaseline given) {
        return given == null ? 0 : given.job();
    }
}
