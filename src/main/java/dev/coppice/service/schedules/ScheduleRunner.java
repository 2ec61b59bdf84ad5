package dev.coppice.service.schedules;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.messages.JobSubmission;
import dev.coppice.service.catalog.Caller;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.Schedule;
import dev.coppice.service.catalog.Schedule.RunOutcome;
import dev.coppice.service.catalog.ScheduleCatalog;
import dev.coppice.service.datasets.Datasets;
import dev.coppice.service.jobs.JobQueue;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;

/**
 * Makes the runs that are due, on the replica that holds the lease. A run stays due until it is recorded, so a crash loses
 * none. Its job's idempotency key is made of the schedule and the time, so neither a crash nor a second replica doubles one.
 */
@Singleton
public final class ScheduleRunner {
    private static final Logger LOG = Logger.getLogger(ScheduleRunner.class);
    private static final Set<ErrorCode> TRANSIENT = Set.of(
            ErrorCode.UNAVAILABLE,
            ErrorCode.DRIVER_LOST,
            ErrorCode.STORAGE_UNAVAILABLE,
            ErrorCode.OVERLOADED,
            ErrorCode.FILE_CHANGED);
    private static final int ATTEMPTS = 5;
    private static final Duration PAUSE = Duration.ofSeconds(30);

    /** Each run under way has the driver read files. */
    private static final int AT_ONCE = 4;

    private final ScheduleCatalog schedules;
    private final JobCatalog jobs;
    private final JobQueue queue;
    private final Datasets datasets;
    private final Lease lease;
    private final Set<String> underWay = ConcurrentHashMap.newKeySet();

    ScheduleRunner(ScheduleCatalog schedules, JobCatalog jobs, JobQueue queue, Datasets datasets, Lease lease) {
        this.schedules = schedules;
        this.jobs = jobs;
        this.queue = queue;
        this.datasets = datasets;
        this.lease = lease;
    }

    /** One thread calls it over and over. */
    public void startDue() {
        if (!lease.held()) {
            return;
        }
        for (Schedule schedule : schedules.due(Instant.now())) {
            if (schedule.paused()) {
                // A run that began before the pause has yet to be recorded.
                if (!underWay.contains(schedule.name())) {
                    schedules.pass(schedule, next(schedule));
                }
            } else if (underWay.size() < AT_ONCE && underWay.add(schedule.name())) {
                Thread.ofPlatform().name("schedule-" + schedule.name()).daemon().start(() -> run(schedule));
            }
        }
    }

    private void run(Schedule schedule) {
        try {
            for (int attempt = 1; lease.held() && schedules.stillDue(schedule); attempt++) {
                try {
                    Caller.schedule(schedule.name()).run(() -> submit(schedule));
                } catch (RuntimeException e) {
                    CoppiceException failure = CoppiceException.from(e);
                    if (attempt < ATTEMPTS && TRANSIENT.contains(failure.code())) {
                        LockSupport.parkNanos(PAUSE.toNanos());
                    } else {
                        LOG.warnf("The schedule '%s' has submitted no job. %s", schedule.name(), failure.getMessage());
                        record(schedule, RunOutcome.FAILED, Optional.empty(), Optional.of(Problem.of(failure)));
                    }
                }
            }
        } catch (RuntimeException e) {
            LOG.warnf(
                    "Cannot run the schedule '%s'. %s",
                    schedule.name(), CoppiceException.from(e).getMessage());
            LockSupport.parkNanos(PAUSE.toNanos());
        } finally {
            underWay.remove(schedule.name());
        }
    }

    private void submit(Schedule schedule) {
        String key = "schedule/%s/%d/%s".formatted(schedule.name(), schedule.id(), schedule.nextRunAt());
        Optional<Job> submitted = jobs.findByKey(key);
        Optional<Job> unfinished = Optional.ofNullable(schedule.lastJob())
                .flatMap(jobs::find)
                .filter(job -> !job.state().ended());
        if (submitted.isEmpty() && unfinished.isPresent()) {
            record(schedule, RunOutcome.SKIPPED, unfinished, Optional.empty());
            return;
        }
        if (submitted.isEmpty()) {
            JobSubmission submission = Schedules.submission(schedule.name(), schedule.definition());
            submission.request().inputs().stream().distinct().forEach(datasets::refresh);
            if (!schedules.stillDue(schedule)) {
                return;
            }
            submitted =
                    Optional.of(queue.submit(submission, schedule.definition().caller(), key));
        }
        record(schedule, RunOutcome.SUBMITTED, submitted, Optional.empty());
    }

    private void record(Schedule schedule, RunOutcome outcome, Optional<Job> job, Optional<Problem> error) {
        schedules.ran(
                schedule,
                new Schedule.Run(
                        schedule.nextRunAt().toString(),
                        outcome,
                        job.map(found -> Long.toString(found.id())).orElse(null),
                        error.orElse(null)),
                next(schedule));
    }

    /** The next run is counted from now, so all the times that an outage has missed make one run. */
    private static Instant next(Schedule schedule) {
        Instant now = Instant.now();
        return new CronTimes(schedule.definition().cron(), schedule.definition().timeZone())
                .after(now.isAfter(schedule.nextRunAt()) ? now : schedule.nextRunAt());
    }
}
