package dev.coppice.service.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.error.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A job that is submitted again and again.
 *
 * @param id changes when the schedule is replaced
 * @param paused whether its times pass without a run
 * @param lastJob the last job that it submitted, or that a schedule of this name did before it
 */
public record Schedule(
        long id,
        String name,
        Definition definition,
        Instant nextRunAt,
        boolean paused,
        @Nullable Long lastJob,
        @Nullable Run lastRun) {

    /**
     * What its user gave.
     *
     * @param job the JSON of a submission, which is checked again at each run
     * @param caller whose share of the pool its jobs count against
     */
    public record Definition(String cron, String timeZone, String job, String caller) {}

    /**
     * What came of one of its times. This is a stored format.
     *
     * @param job the job that was submitted, or whose not having ended made it skip
     */
    public record Run(
            String dueAt,
            RunOutcome outcome,
            @Nullable String job,
            @Nullable Problem error) {}

    public enum RunOutcome {
        @JsonProperty("submitted")
        SUBMITTED,
        @JsonProperty("skipped")
        SKIPPED,
        @JsonProperty("failed")
        FAILED
    }
}
