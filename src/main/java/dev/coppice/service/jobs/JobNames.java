package dev.coppice.service.jobs;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobType;
import dev.coppice.messages.PipelineRequest;
import dev.coppice.messages.scoring.ScoreRequest;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.tuning.TuneRequest;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobState;
import dev.coppice.service.jobs.scheduling.CatalogName;
import jakarta.inject.Singleton;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names that jobs read and write, by which they keep their order. */
@Singleton
final class JobNames {
    private final JobCatalog jobs;
    private final JobHandlers handlers;
    private final Storage storage;

    JobNames(JobCatalog jobs, JobHandlers handlers, Storage storage) {
        this.jobs = jobs;
        this.handlers = handlers;
        this.storage = storage;
    }

    List<CatalogName> read(JobRequest request) {
        JobHandler<JobRequest> handler = handlers.of(request);
        return Stream.of(
                        request.inputs().stream().map(CatalogName::dataset),
                        handler.model(request).stream().map(CatalogName::model),
                        handler.models(request).stream().map(CatalogName::model),
                        Stream.ofNullable(request.appliedPipeline()).map(CatalogName::pipeline))
                .flatMap(names -> names)
                .toList();
    }

    List<CatalogName> written(JobRequest request) {
        List<CatalogName> names = new ArrayList<>();
        switch (request) {
            case TuneRequest tune -> names.addAll(written(tune.train()));
            case TrainRequest train -> {
                names.add(CatalogName.model(train.model()));
                OutputDataset.heldOutBy(train).ifPresent(output -> names.add(CatalogName.dataset(output.name())));
            }
            case ScoreRequest score -> addOutput(score.output(), names);
            case TransformRequest transform -> addOutput(transform.output(), names);
            default -> {}
        }
        if (request instanceof PipelineRequest steps && steps.savePipeline() != null) {
            names.add(CatalogName.pipeline(steps.savePipeline()));
        }
        return names;
    }

    private void addOutput(@Nullable JobOutput output, List<CatalogName> names) {
        if (output != null) {
            names.add(CatalogName.dataset(output.dataset()));
            if (output.uri() != null) {
                names.add(CatalogName.folder(storage.target(output.uri(), output.connection())));
            }
        }
    }

    /** What these jobs, and the jobs that they come after in turn, are still to write. */
    Set<CatalogName> awaitedFrom(List<Long> after) {
        Set<CatalogName> names = new HashSet<>();
        Set<Long> seen = new HashSet<>(after);
        for (Deque<Long> left = new ArrayDeque<>(after); !left.isEmpty(); ) {
            jobs.find(left.pop()).filter(job -> !job.state().ended()).ifPresent(job -> {
                names.addAll(written(JobType.parse(job.request())));
                job.scheduling().after().stream().filter(seen::add).forEach(left::add);
            });
        }
        return names;
    }

    /** Refuses a submission that names a job which is unknown, or can no longer succeed. */
    void checkPredecessors(List<Long> after) {
        for (long id : after) {
            Optional<Job> job = jobs.find(id);
            checkPredecessor(job.orElseThrow(() -> invalidRequest("'after' names the job " + id
                    + ", which does not exist. Submit that job first, and take the 'id' of the answer.")));
        }
    }

    static void checkPredecessor(Job job) {
        if (job.state() == JobState.FAILED || job.state() == JobState.CANCELLED) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Job %d, which 'after' names, %s."
                            .formatted(job.id(), job.state() == JobState.FAILED ? "has failed" : "was cancelled"));
        }
    }
}
