package dev.coppice.service.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collection;
import java.util.List;

/**
 * Why a queued job has not started. This is a stored format.
 *
 * @param jobs the ids of the jobs that are in its way
 */
public record WaitingFor(WaitReason reason, List<String> jobs, String detail) {
    /** What a job waits for until the scheduler has looked at it. */
    public static final WaitingFor SCHEDULER =
            of(WaitReason.TURN, List.of(), "It has just been queued, or the driver is starting.");

    public enum WaitReason {
        /** Jobs that it comes after. */
        @JsonProperty("jobs")
        JOBS,
        /** Workers that the pool does not have yet. */
        @JsonProperty("workers")
        WORKERS,
        /** Room on the workers, which running jobs hold. */
        @JsonProperty("capacity")
        CAPACITY,
        /** A queued job that is ahead of it. */
        @JsonProperty("turn")
        TURN
    }

    public static WaitingFor of(WaitReason reason, Collection<Long> jobs, String detail) {
        return new WaitingFor(
                reason, jobs.stream().distinct().sorted().map(String::valueOf).toList(), detail);
    }
}
