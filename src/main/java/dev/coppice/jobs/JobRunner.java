package dev.coppice.jobs;

import dev.coppice.catalog.Job;
import dev.coppice.catalog.JobCatalog;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.Problem;
import dev.coppice.storage.Storage;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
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
    private final JobCatalog jobs;
    private final Driver driver;
    private final JobKinds kinds;
    private final Storage storage;
    private final Datasets datasets;
    private final JobSettings settings;
    private final Thread thread =
            Thread.ofPlatform().name("job-runner").daemon().unstarted(this::loop);
    private volatile boolean stopping;

    JobRunner(
            JobQueue queue,
            JobCatalog jobs,
            Driver driver,
            JobKinds kinds,
            Storage storage,
            Datasets datasets,
            JobSettings settings) {
        this.queue = queue;
        this.jobs = jobs;
        this.driver = driver;
        this.kinds = kinds;
        this.storage = storage;
        this.datasets = datasets;
        this.settings = settings;
    }

    void start(@Observes StartupEvent event) {
        driver.start();
        thread.start();
    }

    void stop(@Observes ShutdownEvent event) throws InterruptedException {
        stopping = true;
        driver.stop();
        queue.wake();
        thread.join(Duration.ofSeconds(10));
    }

    private void loop() {
        while (!stopping) {
            try {
                queue.nextOrWait().ifPresent(this::run);
            } catch (RuntimeException e) {
                LOG.error("Cannot run the next job", e);
                LockSupport.parkNanos(PAUSE_AFTER_FAULT.toNanos());
            }
        }
    }

    private void run(Job waiting) {
        long id = waiting.id();
        Optional<LiveJob> watched = queue.watch(id);
        if (watched.isEmpty()) {
            return;
        }
        LiveJob live = watched.get();
        driver.sendLogTo(live::log);
        boolean again = false;
        try {
            if (waiting.cancelAsked()) {
                jobs.cancel(id, live.transcript());
            } else if (waiting.attempts() >= settings.maxAttempts()) {
                String detail = "The service stopped during each of the job's " + waiting.attempts() + " attempts.";
                jobs.fail(id, Problem.of(ErrorCode.DRIVER_LOST, detail), live.transcript());
            } else {
                again = jobs.start(id).map(job -> attempt(job, live)).orElse(Outcome.ENDED) == Outcome.AGAIN;
            }
            if (!again) {
                storage.delete(Attempt.checkpoints(waiting));
            }
            datasets.sweep();
        } finally {
            driver.sendLogTo(line -> {});
            if (!again) {
                queue.ended(id);
            }
        }
    }

    private enum Outcome {
        ENDED,
        AGAIN
    }

    private Outcome attempt(Job job, LiveJob live) {
        live.record(JobEvent.phase("starting", 0));
        try (Attempt attempt = new Attempt(job, live, jobs, driver, storage)) {
            kinds.run(job.request(), attempt);
            return Outcome.ENDED;
        } catch (RuntimeException | OutOfMemoryError e) {
            return failed(job, live, CoppiceException.from(e));
        }
    }

    private Outcome failed(Job job, LiveJob live, CoppiceException failure) {
        live.log(failure.getMessage());
        if (jobs.get(job.id()).cancelAsked()) {
            jobs.cancel(job.id(), live.transcript());
            return Outcome.ENDED;
        }
        if (stopping) {
            jobs.requeue(job.id());
            return Outcome.AGAIN;
        }
        boolean lost = failure.code() == ErrorCode.DRIVER_LOST || failure.code() == ErrorCode.WORKER_LOST;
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
