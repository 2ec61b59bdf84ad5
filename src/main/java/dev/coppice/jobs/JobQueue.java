package dev.coppice.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.catalog.Database;
import dev.coppice.catalog.Dataset;
import dev.coppice.catalog.DatasetCatalog;
import dev.coppice.catalog.Job;
import dev.coppice.catalog.JobCatalog;
import dev.coppice.catalog.JobState;
import dev.coppice.catalog.Transcript;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Limit;
import dev.coppice.serving.ModelDirectory;
import dev.coppice.spec.Device;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.JobRequest;
import dev.coppice.spec.Snapshot;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
    private final Driver driver;
    private final JobKinds kinds;
    private final ModelDirectory models;

    private final Map<Long, LiveJob> live = new ConcurrentHashMap<>();
    private final Semaphore arrivals = new Semaphore(0);
    private volatile long runningHere;

    JobQueue(
            Database database,
            JobCatalog jobs,
            DatasetCatalog datasets,
            Driver driver,
            JobKinds kinds,
            ModelDirectory models) {
        this.models = models;
        this.kinds = kinds;
        this.database = database;
        this.jobs = jobs;
        this.datasets = datasets;
        this.driver = driver;
    }

    /** Checks a request and queues it. A key that was used before gives the job that it made then. */
    public Job submit(JobRequest request, @Nullable String idempotencyKey) {
        checkWorkers(request);
        // A model is loaded before the catalog is held.
        var _ = named(() -> kinds.model(request));
        Job job = database.atomically(() -> Optional.ofNullable(idempotencyKey)
                .flatMap(jobs::findByKey)
                .map(earlier -> repeated(earlier, request))
                .orElseGet(() -> add(request, idempotencyKey)));
        wake();
        return job;
    }

    private void checkWorkers(JobRequest request) {
        int workers = requireNonNullElse(request.workers(), 1);
        if (workers > 1 || request.device() == Device.CUDA) {
            driver.ask(new DriverRequest.CheckCrew(requireNonNullElse(request.device(), Device.AUTO), workers));
        }
    }

    private Job add(JobRequest request, @Nullable String idempotencyKey) {
        if (jobs.count(JobState.QUEUED) + jobs.count(JobState.RUNNING) >= Limit.QUEUED_JOBS.value()) {
            throw new CoppiceException(
                    ErrorCode.OVERLOADED,
                    "The queue holds the " + Limit.QUEUED_JOBS.value() + " jobs that " + Limit.QUEUED_JOBS.variable()
                            + " allows.");
        }
        List<Dataset> inputs = request.inputs().stream()
                .map(name -> named(() -> datasets.get(name)))
                .toList();
        Map<String, Snapshot> snapshots = inputs.stream().collect(Collectors.toMap(Dataset::name, Dataset::snapshot));
        kinds.check(request, snapshots);
        return jobs.add(request, idempotencyKey, inputs, kinds.model(request));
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
        if (!earlier.request().equals(request)) {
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
                jobs.cancel(id, Transcript.EMPTY);
            }
            return jobs.get(id);
        });
        if (job.state() == JobState.CANCELLED) {
            ended(id);
        } else {
            watch(id).ifPresent(running -> running.cancelAsked().complete(null));
        }
    }

    /** Completes when the job has ended, or after {@code limit}. */
    public CompletableFuture<@Nullable Void> endOrTimeout(long id, Duration limit) {
        return watch(id)
                .map(job -> job.ended().copy().completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS))
                .orElseGet(() -> CompletableFuture.completedFuture(null));
    }

    /** The job as it stands. Its success shows only once its version can answer, a moment after the commit. */
    public Job get(long id) {
        Job job = jobs.get(id);
        LiveJob finishing = live.get(id);
        if (job.state() == JobState.SUCCEEDED && finishing != null && id == runningHere) {
            finishing.ended().join();
        }
        return job;
    }

    /** The latest event of a job that is under way. */
    public Optional<JobEvent> lastEvent(long id) {
        return Optional.ofNullable(live.get(id)).flatMap(LiveJob::lastEvent);
    }

    public String log(long id) {
        return watch(id)
                .filter(_ -> id == runningHere)
                .map(LiveJob::transcript)
                .orElseGet(() -> jobs.transcript(id))
                .log();
    }

    /** Every event of the job from its first. Each call gives the next ones when they come, and none at the end. */
    public Supplier<CompletableFuture<List<JobEvent>>> follow(long id) {
        LiveJob source = watch(id).orElseGet(() -> {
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

    /** Exchanges news of the watched jobs with the other replicas, through the catalog. */
    void follow() {
        wake();
        live.forEach((id, watched) -> {
            Optional<Job> job = jobs.find(id);
            if (id == runningHere) {
                job.filter(Job::cancelAsked)
                        .ifPresent(_ -> watched.cancelAsked().complete(null));
                watched.unsaved().ifPresent(transcript -> jobs.saveProgress(id, transcript));
            } else {
                watched.catchUp(jobs.transcript(id));
                if (job.isEmpty() || job.get().state().ended()) {
                    // Whoever hears of a success may call the new version here at once.
                    models.follow();
                    ended(id);
                }
            }
        });
    }

    /** The runner names the job whose events it records, or 0. */
    void running(long id) {
        runningHere = id;
    }

    /** The job's state in memory, or nothing once it has ended. */
    Optional<LiveJob> watch(long id) {
        // The lock keeps a job from being watched anew just after its watchers were told of its end.
        synchronized (live) {
            LiveJob known = live.get(id);
            return known == null && jobs.get(id).state().ended()
                    ? Optional.empty()
                    : Optional.of(live.computeIfAbsent(id, _ -> new LiveJob()));
        }
    }

    void ended(long id) {
        LiveJob job;
        synchronized (live) {
            job = live.remove(id);
        }
        if (job != null) {
            job.end();
        }
    }

    /** Waits for a submission, or for {@link #wake}. */
    void awaitNews() {
        arrivals.acquireUninterruptibly();
        arrivals.drainPermits();
    }

    void wake() {
        arrivals.release();
    }
}
