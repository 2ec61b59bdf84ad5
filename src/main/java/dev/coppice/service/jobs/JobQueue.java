package dev.coppice.service.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobType;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Dataset;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobState;
import dev.coppice.service.catalog.JobTranscript;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.StoredModel;
import dev.coppice.service.supervisor.DriverSupervisor;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes jobs in, and tells how they stand. {@link JobRunner} takes them out. */
@Singleton
public final class JobQueue {
    private final Database database;
    private final JobCatalog jobs;
    private final DatasetCatalog datasets;
    private final DriverSupervisor driver;
    private final JobHandlers handlers;
    private final ModelDirectory models;

    private final LiveJobs live;
    private final PipelineCatalog pipelines;
    private final JobCleanup cleanup;
    private final Semaphore arrivals = new Semaphore(0);

    JobQueue(
            Database database,
            JobCatalog jobs,
            DatasetCatalog datasets,
            DriverSupervisor driver,
            JobHandlers handlers,
            ModelDirectory models,
            LiveJobs live,
            PipelineCatalog pipelines,
            JobCleanup cleanup) {
        this.pipelines = pipelines;
        this.cleanup = cleanup;
        this.live = live;
        this.models = models;
        this.handlers = handlers;
        this.database = database;
        this.jobs = jobs;
        this.datasets = datasets;
        this.driver = driver;
    }

    /** Checks a request and queues it. A key that was used before gives the job that it made then. */
    public Job submit(JobRequest request, @Nullable String idempotencyKey) {
        checkWorkers(request);
        // A model is read before the catalog is held.
        Optional<StoredModel> model =
                named(() -> handlers.of(request).model(request).map(models::readAfresh));
        List<StoredModel> listed = handlers.of(request).models(request).stream()
                .map(this::readListed)
                .toList();
        Job job = database.atomically(() -> Optional.ofNullable(idempotencyKey)
                .flatMap(jobs::findByKey)
                .map(earlier -> repeated(earlier, request))
                .orElseGet(() -> add(request, idempotencyKey, model, listed)));
        wake();
        return job;
    }

    private StoredModel readListed(String reference) {
        try {
            return named(() -> models.readAfresh(reference));
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "Cannot use '" + reference + "' in 'models'. " + e.getMessage(), e);
        }
    }

    private void checkWorkers(JobRequest request) {
        int workers = requireNonNullElse(request.workers(), 1);
        if (workers > 1 || request.device() == Device.CUDA) {
            driver.ask(new DriverRequest.CheckWorkers(requireNonNullElse(request.device(), Device.AUTO), workers));
        }
    }

    private Job add(
            JobRequest request,
            @Nullable String idempotencyKey,
            Optional<StoredModel> model,
            List<StoredModel> listed) {
        if (jobs.count(JobState.QUEUED, JobState.RUNNING) >= Limit.QUEUED_JOBS.value()) {
            throw new CoppiceException(
                    ErrorCode.OVERLOADED,
                    "The queue holds the " + Limit.QUEUED_JOBS.value() + " jobs that " + Limit.QUEUED_JOBS.variable()
                            + " allows.");
        }
        List<Dataset> inputs = handlers.of(request).inputs(request, model).stream()
                .map(name -> named(() -> datasets.get(name)))
                .toList();
        Map<String, Snapshot> snapshots = inputs.stream().collect(Collectors.toMap(Dataset::name, Dataset::snapshot));
        handlers.of(request).check(request, new PinnedInputs(snapshots, model, listed));
        return jobs.add(
                request,
                idempotencyKey,
                inputs,
                model.map(StoredModel::version),
                listed.stream().map(StoredModel::version).toList(),
                Optional.ofNullable(request.appliedPipeline()).map(pipelines::get));
    }

    private static <T> T named(Supplier<T> lookup) {
        try {
            return lookup.get();
        } catch (CoppiceException e) {
            // The route exists; it is the request that is wrong.
            throw e.code() == ErrorCode.NOT_FOUND
                    ? new CoppiceException(ErrorCode.INVALID_REQUEST, e.getMessage(), e)
                    : e;
        }
    }

    private static Job repeated(Job earlier, JobRequest request) {
        if (!JobType.parse(earlier.request()).equals(request)) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "This Idempotency-Key made job " + earlier.id() + " from a different request. Use a new key.");
        }
        return earlier;
    }

    /** Ends a queued job at once, and asks a running one to stop. An ended job stays as it is. */
    public void cancel(long id) {
        Job job = database.atomically(() -> {
            if (jobs.askToCancel(id).state() == JobState.QUEUED) {
                jobs.cancel(id, JobTranscript.EMPTY);
            }
            return jobs.get(id);
        });
        if (job.state() == JobState.CANCELLED) {
            live.ended(id);
            cleanup.after(job);
        } else {
            live.watch(id).ifPresent(running -> running.cancelAsked().complete(null));
        }
    }

    /** Completes when the job has ended, or after {@code limit}. */
    public CompletableFuture<@Nullable Void> endOrTimeout(long id, Duration limit) {
        return live.watch(id)
                .map(job -> job.ended().copy().completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS))
                .orElseGet(() -> CompletableFuture.completedFuture(null));
    }

    /** The job as it stands. Its success shows only once its version can answer, a moment after the commit. */
    public Job get(long id) {
        Job job = jobs.get(id);
        if (job.state() == JobState.SUCCEEDED && live.runsHere(id)) {
            live.ifWatched(id).ifPresent(finishing -> finishing.ended().join());
        }
        return job;
    }

    /** The latest event of a job that is under way. */
    public Optional<JobEvent> lastEvent(long id) {
        return live.ifWatched(id).flatMap(LiveJob::lastEvent);
    }

    public String log(long id) {
        return live.watch(id)
                .filter(_ -> live.runsHere(id))
                .map(LiveJob::transcript)
                .orElseGet(() -> jobs.transcript(id))
                .log();
    }

    /** Every event of the job from its first. Each call gives the next ones when they come, and none at the end. */
    public Supplier<CompletableFuture<List<JobEvent>>> follow(long id) {
        LiveJob source = live.watch(id).orElseGet(() -> {
            LiveJob replay = new LiveJob();
            jobs.transcript(id).events().forEach(replay::record);
            replay.end();
            return replay;
        });
        AtomicInteger seen = new AtomicInteger();
        return () -> source.eventsFrom(seen.get()).thenApply(events -> {
            seen.addAndGet(events.size());
            return events;
        });
    }

    /** Waits for a submission, or for {@link #wake}. */
    void awaitSubmission() {
        arrivals.acquireUninterruptibly();
        arrivals.drainPermits();
    }

    void wake() {
        arrivals.release();
    }
}
