package dev.coppice.service.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.JobType;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobState;
import dev.coppice.service.jobs.scheduling.CatalogName;
import dev.coppice.service.supervisor.DriverSupervisor;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes jobs in, and tells how they stand. {@link JobRunner} takes them out. */
@Singleton
public final class JobQueue {
    private final Database database;
    private final JobCatalog jobs;
    private final DriverSupervisor driver;
    private final JobNames names;
    private final JobPinning pinning;
    private final LiveJobs live;
    private final JobCleanup cleanup;
    private final Semaphore changes = new Semaphore(0);

    JobQueue(
            Database database,
            JobCatalog jobs,
            DriverSupervisor driver,
            JobNames names,
            JobPinning pinning,
            LiveJobs live,
            JobCleanup cleanup) {
        this.database = database;
        this.jobs = jobs;
        this.driver = driver;
        this.names = names;
        this.pinning = pinning;
        this.live = live;
        this.cleanup = cleanup;
    }

    /**
     * Checks a request and queues it. A key that was used before gives the job that it made then.
     *
     * @param caller any name; jobs with the same one count against one share of the pool
     */
    public Job submit(JobSubmission submission, String caller, @Nullable String idempotencyKey) {
        Job job = repeated(submission, idempotencyKey).orElseGet(() -> {
            JobRequest request = submission.request();
            checkWorkers(request);
            names.checkPredecessors(submission.after());
            Set<CatalogName> awaited = names.awaitedFrom(submission.after());
            JobPinning.Models models = pinning.readModels(request, awaited);
            return database.atomically(() -> repeated(submission, idempotencyKey)
                    .orElseGet(() -> {
                        checkRoom();
                        names.checkPredecessors(submission.after());
                        return jobs.get(pinning.pinAtSubmission(
                                request, models, awaited, () -> jobs.add(submission, caller, idempotencyKey)));
                    }));
        });
        wake();
        return job;
    }

    /** Throws what a submission of this request would get now, and queues nothing. */
    public void check(JobRequest request) {
        checkWorkers(request);
        var _ = pinning.check(request);
    }

    /** As {@link #check}. It gives what the request's names stand for, unless it awaits one of them from another job. */
    public Optional<PinnedInputs> dryRun(JobSubmission submission) {
        JobRequest request = submission.request();
        checkWorkers(request);
        names.checkPredecessors(submission.after());
        return Collections.disjoint(names.awaitedFrom(submission.after()), names.read(request))
                ? Optional.of(pinning.check(request))
                : Optional.empty();
    }

    private void checkWorkers(JobRequest request) {
        int workers = requireNonNullElse(request.workers(), 1);
        if (workers > 1 || request.device() == Device.CUDA) {
            driver.ask(new DriverRequest.CheckWorkers(requireNonNullElse(request.device(), Device.AUTO), workers));
        }
    }

    private void checkRoom() {
        if (jobs.count(JobState.QUEUED, JobState.RUNNING) >= Limit.QUEUED_JOBS.value()) {
            throw new CoppiceException(
                    ErrorCode.OVERLOADED,
                    "The queue holds the " + Limit.QUEUED_JOBS.value() + " jobs that " + Limit.QUEUED_JOBS.variable()
                            + " allows.");
        }
    }

    private Optional<Job> repeated(JobSubmission submission, @Nullable String idempotencyKey) {
        Optional<Job> found = Optional.ofNullable(idempotencyKey).flatMap(jobs::findByKey);
        found.ifPresent(earlier -> {
            if (!JobType.parse(earlier.request()).equals(submission.request())
                    || jobs.submittedPriority(earlier.id()) != submission.priority()
                    || !earlier.scheduling().after().equals(submission.after())) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT,
                        "This Idempotency-Key made job " + earlier.id() + " from a different request. Use a new key.");
            }
        });
        return found;
    }

    public void setPriority(long id, int priority) {
        jobs.setPriority(id, priority);
        wake();
    }

    /** Ends a queued job at once, and asks a running one to stop. An ended job stays as it is. */
    public void cancel(long id) {
        Job job = database.atomically(() -> {
            if (jobs.askToCancel(id).state() == JobState.QUEUED) {
                jobs.cancel(id, jobs.transcript(id));
            }
            return jobs.get(id);
        });
        if (job.state() == JobState.CANCELLED) {
            live.ended(id);
            wake();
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

    /** Waits for a submission or for {@link #wake}, up to {@code limit}. */
    void awaitChange(Duration limit) {
        try {
            var _ = changes.tryAcquire(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw CoppiceException.from(e);
        }
        changes.drainPermits();
    }

    void wake() {
        changes.release();
    }
}
