package dev.coppice.service.catalog;

import dev.coppice.lib.error.Problem;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.messages.JobResult;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as the catalog holds it.
 *
 * @param model the version that it pinned, as in {@code fare@3}
 * @param models the versions that it pinned, if its request lists several
 * @param pipeline the version of the saved pipeline that it pinned
 * @param requestedBy who submitted it, unless an earlier release did not keep that
 * @param attempts those that count against its limit
 * @param starts all its attempts, so that no two have the same number
 */
public record Job(
        long id,
        StoredRequest request,
        @Nullable String model,
        List<String> models,
        @Nullable String pipeline,
        @Nullable String requestedBy,
        JobState state,
        JobScheduling scheduling,
        int attempts,
        int starts,
        boolean cancelAsked,
        double progress,
        @Nullable JobResult result,
        @Nullable Problem error,
        Instant createdAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt) {}
