package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobType;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;

/** Runs queued jobs, one at a time and oldest first, and starts again those that a crash cut short. */
@Singleton
final class JobRunner {
    private static final Logger LOG = Logger.getLogger(JobRunner.class);
    private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(1);

    private final JobQueue queue;
    private final LiveJobs liveJobs;
    private final JobCatalog jobs;
    private final ModelDirectory models;
    private final DriverSupervisor driver;
    private final JobHandlers handlers;
    private final OrphanFiles orphans;
    private final Lease lease;
    private final JobMeters meters;
    private final JobCleanup cleanup;
    private final JobSettings settings;
    private final Thread thread =
            Thread.ofPlatform().name("job-runner").daemon().unstarted(this::loop);
    private volatile boolean stopping;

    JobRunner(
            JobQueue queue,
            LiveJobs liveJobs,
            JobCatalog jobs,
            ModelDirectory models,
            DriverSupervisor driver,
            JobHandlers handlers,
            OrphanFiles orphans,
            Lease lease,
            JobMeters meters,
            JobCleanup cleanup,
            JobSettings settings) {
        this.queue = queue;
        this.liveJobs = liveJobs;
        this.jobs = jobs;
        this.models = models;
        this.driver = driver;
        this.handlers = handlers;
        this.orphans = orphans;
        this.lease = lease;
        this.meters = meters;
        this.cleanup = cleanup;
        this.settings = settings;
    }

    void start() {
        thread.start();
    }

    void stop() throws InterruptedException {
        stopping = true;
        driver.stop();
        queue.wake();
        if (thread.isAlive()) {
            thread.join(Duration.ofSeconds(10));
        }
    }

    private void loop() {
        boolean held = false;
        while (!stopping) {
            try {
                boolean holds = lease.held();
                if (holds && !held) {
                    cleanup.recover();
                }
                held = holds;
                Optional<Job> next = holds ? jobs.next() : Optional.empty();
                next.ifPresentOrElse(this::run, queue::awaitSubmission);
            } catch (RuntimeException e) {
                CoppiceException known = CoppiceException.from(e);
                LOG.warn(
                        "Cannot run the next job. " + known.getMessage(),
                        known.code() == ErrorCode.INTERNAL ? e : null);
                LockSupport.parkNanos(PAUSE_AFTER_FAULT.toNanos());
            }
        }
    }

    private void run(Job waiting) {
        long id = waiting.id();
        Optional<LiveJob> watched = liveJobs.watch(id);
        if (watched.isEmpty()) {
            return;
        }
        LiveJob live = watched.get();
        driver.start(true);
        live.catchUp(jobs.transcript(id));
        liveJobs.running(id);
        driver.sendLogTo(live::log);
        try {
            if (waiting.cancelAsked()) {
                jobs.cancel(id, live.transcript());
            } else if (waiting.attempts() >= settings.maxAttempts()) {
                String detail = "The service stopped during each of the job's " + waiting.attempts() + " attempts.";
                jobs.fail(id, Problem.of(ErrorCode.DRIVER_LOST, detail), live.transcript());
            } else if (jobs.start(id).map(job -> attempt(job, live)).orElse(Outcome.ENDED) == Outcome.AGAIN) {
                return;
            }
            tidyAfter(waiting);
        } finally {
            driver.sendLogTo(line -> {});
            liveJobs.running(0);
        }
    }

    private void tidyAfter(Job job) {
        try {
            jobs.find(job.id()).ifPresent(ended -> {
                meters.ended(ended);
                cleanup.after(ended);
            });
        } finally {
            liveJobs.ended(job.id());
        }
    }

    private enum Outcome {
        ENDED,
        AGAIN
    }

    private Outcome attempt(Job job, LiveJob live) {
        live.record(JobEvent.phase("starting", 0));
        orphans.sweepJob(job.id());
        try {
            JobRequest request = JobType.parse(job.request());
            try (JobAttempt attempt =
                    new JobAttempt(job, request.timeoutSeconds(), pinnedBy(job), live, jobs, driver, orphans)) {
                handlers.of(request).run(request, attempt);
            }
            return Outcome.ENDED;
        } catch (RuntimeException | OutOfMemoryError e) {
            return failed(job, live, CoppiceException.from(e));
        }
    }

    private PinnedInputs pinnedBy(Job job) {
        return new PinnedInputs(
                jobs.inputs(job.id()),
                Optional.ofNullable(job.model()).map(models::readAfresh),
                job.models().stream().map(models::readAfresh).toList());
    }

    private Outcome failed(Job job, LiveJob live, CoppiceException failure) {
        live.log(failure.getMessage());
        Job now = jobs.get(job.id());
        if (now.state().ended()) {
            // Tidying up has failed after the commit, or another replica has ended the job.
            return Outcome.ENDED;
        }
        if (now.cancelAsked()) {
            jobs.cancel(job.id(), live.transcript());
            return Outcome.ENDED;
        }
        if (stopping) {
            jobs.requeue(job.id());
            return Outcome.AGAIN;
        }
        boolean lost = failure.code() == ErrorCode.DRIVER_LOST
                || failure.code() == ErrorCode.WORKER_LOST
                || failure.code() == ErrorCode.UNAVAILABLE;
        if (lost && job.attempts() < settings.maxAttempts()) {
            return Outcome.AGAIN;
        }
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.errorf(failure, "Job %d failed", job.id());
        }
        jobs.fail(job.id(), Problem.of(failure), live.transcript());
        return Outcome.ENDED;
    }
}
