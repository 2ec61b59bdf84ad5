package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.service.cli.ProgressBar;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Shows a job's progress until it ends. */
record JobFollower(ApiClient api, Output output) {
    private static final Set<String> UNFINISHED = Set.of("queued", "running");

    /** If the process is told to end meanwhile, the job is cancelled first. */
    JsonNode submitAndFollow(String request) {
        // A signal may come while the submission is on its way.
        CompletableFuture<Optional<String>> submitted = new CompletableFuture<>();
        try (OnSignal _ = new OnSignal(() -> submitted
                .completeOnTimeout(Optional.empty(), 10, TimeUnit.SECONDS)
                .join()
                .ifPresent(this::cancel))) {
            JsonNode job = api.send("POST", ApiPaths.JOBS, request);
            String id = job.path("id").asText();
            submitted.complete(Optional.of(id));
            if (!output.quiet()) {
                output.note("Job " + id);
            }
            return follow(job);
        } finally {
            submitted.complete(Optional.empty());
        }
    }

    /** Gives the job as it ended. */
    JsonNode follow(JsonNode start) {
        String id = start.path("id").asText();
        JsonNode job = start;
        try (ProgressBar bar = output.bar()) {
            while (UNFINISHED.contains(job.path("state").asText())) {
                bar.show(
                        job.path("progress").asDouble(),
                        job.path("phase").asText(job.path("state").asText()));
                job = api.get(ApiPaths.job(id) + "?wait=1");
            }
            if (job.hasNonNull("result")) {
                bar.show(1, "done");
            }
            return job;
        } catch (UncheckedIOException _) {
            throw new CoppiceException(
                    ErrorCode.UNAVAILABLE,
                    "The service went away, and keeps job %s. 'coppice jobs wait %s' follows it again."
                            .formatted(id, id));
        }
    }

    /** Prints an ended job, and gives the status that it earns. */
    ExitStatus report(JsonNode job) {
        output.warnings(job.path("result"));
        if (job.hasNonNull("result")) {
            output.result(job, JobSummary.result(job));
            return ExitStatus.DONE;
        }
        output.result(job, List.of());
        output.note(JobSummary.state(job));
        return ExitStatus.FAILED;
    }

    private void cancel(String id) {
        try {
            output.note("\n" + JobSummary.state(api.send("POST", ApiPaths.job(id) + "/cancel", "")));
        } catch (CoppiceException | UncheckedIOException _) {
            output.note("\nJob %s may still be running. 'coppice jobs cancel %s' stops it.".formatted(id, id));
        }
    }
}
