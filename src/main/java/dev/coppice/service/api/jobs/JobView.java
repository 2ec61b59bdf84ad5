package dev.coppice.service.api.jobs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.allreduce.AllReduceResult;
import dev.coppice.messages.baseline.BaselineResult;
import dev.coppice.messages.evaluate.EvaluateResult;
import dev.coppice.messages.profile.ProfileResult;
import dev.coppice.messages.scoring.ScoreResult;
import dev.coppice.messages.sweep.SweepResult;
import dev.coppice.messages.training.TrainResult;
import dev.coppice.messages.transform.TransformResult;
import dev.coppice.messages.tuning.TuneResult;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobScheduling;
import dev.coppice.service.catalog.JobState;
import dev.coppice.service.catalog.WaitingFor;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A job as clients see it.
 *
 * @param phase what a running job is doing
 * @param waitingFor why a queued job has not started
 * @param after the ids of the jobs that it comes after
 * @param caller who submitted it
 */
public record JobView(
        String id,
        String type,
        JobState state,
        double progress,
        @Nullable String phase,
        @Nullable WaitingFor waitingFor,
        int priority,
        @Nullable List<String> after,
        int attempts,
        @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable Problem error,

        @JsonInclude(JsonInclude.Include.ALWAYS)
        @Schema(
                anyOf = {
                    TrainResult.class,
                    ScoreResult.class,
                    TransformResult.class,
                    ProfileResult.class,
                    TuneResult.class,
                    SweepResult.class,
                    EvaluateResult.class,
                    BaselineResult.class,
                    AllReduceResult.class
                },
                implementation = Object.class)
        @Nullable
        JobResult result,

        Map<String, String> tags,
        @Nullable String caller,
        StoredRequest request,
        @Nullable Pinned pinned,
        Instant createdAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt) {

    /** The versions that the request's model, models and saved pipeline stood for at its submission. */
    public record Pinned(
            @Nullable String model,
            @Nullable String pipeline,
            @Nullable List<String> models) {}

    static JobView of(Job job, Optional<JobEvent> lastEvent) {
        Optional<JobEvent> now = lastEvent.filter(_ -> job.state() == JobState.RUNNING);
        JobScheduling scheduling = job.scheduling();
        WaitingFor waiting = job.state() == JobState.QUEUED
                ? requireNonNullElse(scheduling.waitingFor(), WaitingFor.SCHEDULER)
                : null;
        boolean lacksWorkers = waiting != null && waiting.reason() == WaitingFor.WaitReason.WORKERS;
        return new JobView(
                Long.toString(job.id()),
                job.request().type(),
                job.state(),
                now.map(JobEvent::progress).orElse(job.progress()),
                now.map(JobEvent::phase).orElse(lacksWorkers ? "waiting for workers" : null),
                waiting,
                scheduling.priority(),
                scheduling.after().isEmpty()
                        ? null
                        : scheduling.after().stream().map(String::valueOf).toList(),
                job.attempts(),
                job.error(),
                job.result(),
                job.request().tags(),
                job.requestedBy(),
                job.request(),
                job.model() == null && job.pipeline() == null && job.models().isEmpty()
                        ? null
                        : new Pinned(job.model(), job.pipeline(), job.models().isEmpty() ? null : job.models()),
                job.createdAt(),
                job.startedAt(),
                job.finishedAt());
    }
}
