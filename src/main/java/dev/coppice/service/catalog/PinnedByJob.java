package dev.coppice.service.catalog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import org.jdbi.v3.core.statement.Query;

/** Guards the datasets, versions and pipelines that unfinished jobs have pinned. */
final class PinnedByJob {
    private PinnedByJob() {}

    /** Fails if the query finds the id of a job that uses {@code subject}. */
    static void refuseDelete(String subject, Query users) {
        users.mapTo(long.class).findFirst().ifPresent(job -> {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot delete %s: job %d uses it. Wait for the job, or cancel it.".formatted(subject, job));
        });
    }
}
