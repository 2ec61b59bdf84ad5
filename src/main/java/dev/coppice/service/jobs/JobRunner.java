package dev.coppice.service.jobs;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolStatus;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobState;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.WaitingFor;
import dev.coppice.service.jobs.scheduling.Candidate;
import dev.coppice.service.jobs.scheduling.Company;
import dev.coppice.service.jobs.scheduling.Scheduler;
import dev.coppice.service.machines.OnDemandPool;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Looks over the queue whenever something has changed, and gives a thread to each job that the scheduler starts. */
@Singleton
final class JobRunner {
    private static final Logger LOG = Logger.getLogger(JobRunner.class);
    private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(1);
    private static final Duration STOP_TIME = Duration.ofSeconds(10);

    /** How often the pool is looked at while jobs wait for room, since a worker that joins wakes nobody. */
    private static final Duration POLL = Duration.ofMillis(500);

    private final JobQueue queue;
    private final JobCatalog jobs;
    private final ReadyJobs readyJobs;
    private final JobExecution execution;
    private final JobCleanup cleanup;
    private final DriverSupervisor driver;
    private final Lease lease;
    private final OnDemandPool machines;
    private final Scheduler scheduler;
    private final WorkerWaits waits;
    private final Map<Long, Thread> running = new ConcurrentHashMap<>();

    /** Their room is released between two looks, so that no job is placed by a view of the pool from before their end. */
    private final Queue<Long> finished = new ConcurrentLinkedQueue<>();

    private final long born = System.nanoTime();
    private final Thread thread =
            Thread.ofPlatform().name("job-runner").daemon().unstarted(this::loop);
    private DriverRequest.HoldWorkers lastHold = new DriverRequest.HoldWorkers(0, Map.of());

    JobRunner(
            JobQueue queue,
            JobCatalog jobs,
            ReadyJobs readyJobs,
            JobExecution execution,
            JobCleanup cleanup,
            LiveJobs liveJobs,
            DriverSupervisor driver,
            Lease lease,
            OnDemandPool machines,
            JobSettings settings) {
        this.queue = queue;
        this.jobs = jobs;
        this.readyJobs = readyJobs;
        this.execution = execution;
        this.cleanup = cleanup;
        this.driver = driver;
        this.lease = lease;
        this.machines = machines;
        scheduler = new Scheduler(settings.jobsPerWorker());
        waits = new WorkerWaits(driver, queue::wake);
        driver.sendLogTo(liveJobs::logOfTheDriver);
    }

    void start() {
        thread.start();
    }

    /** The running jobs go back into the queue. */
    void stop() throws InterruptedException {
        driver.stop();
        queue.wake();
        long deadline = System.nanoTime() + STOP_TIME.toNanos();
        for (Thread each :
                Stream.concat(Stream.of(thread), running.values().stream()).toList()) {
            if (each.isAlive()) {
                each.join(Duration.ofNanos(deadline - System.nanoTime()));
            }
        }
    }

    private void loop() {
        boolean held = false;
        while (!driver.stopped()) {
            try {
                boolean holds = lease.held();
                if (holds && !held) {
                    cleanup.recover();
                }
                held = holds;
                queue.awaitChange(holds && look() ? POLL : Duration.ofDays(1));
            } catch (RuntimeException e) {
                CoppiceException known = CoppiceException.from(e);
                if (!driver.stopped()) {
                    LOG.warn("Cannot start jobs. " + known.getMessage(), known.code() == ErrorCode.INTERNAL ? e : null);
                    LockSupport.parkNanos(PAUSE_AFTER_FAULT.toNanos());
                }
            }
        }
    }

    /** Starts what can start, and says whether a job is left that waits for the pool. */
    private boolean look() {
        for (Long id = finished.poll(); id != null; id = finished.poll()) {
            running.remove(id);
            release(id);
        }
        List<Job> unfinished = recovered(jobs.unfinished());
        Map<Long, Job> queued = new HashMap<>();
        unfinished.stream().filter(job -> !running.containsKey(job.id())).forEach(job -> queued.put(job.id(), job));
        ReadyJobs.Found found = readyJobs.find(unfinished, running.keySet());
        List<Candidate> ready = waits.settle(found.ready(), (id, failure) -> {
            execution.refuse(requireNonNull(queued.remove(id)), machines.explain(failure));
            queue.wake();
        });
        jobs.setWaiting(queued.values(), found.waiting());
        Map<Long, WaitingFor> waiting = place(ready);
        queued.keySet().removeAll(running.keySet());
        waits.update(
                ready.stream()
                        .filter(job -> lacksWorkers(waiting.get(job.job())))
                        .toList(),
                queued,
                machines.leavingWorkers());
        jobs.setWaiting(queued.values(), waiting);
        return ready.stream().anyMatch(job -> queued.containsKey(job.job()));
    }

    /** Starts the jobs that have room, and gives what the others wait for. */
    private Map<Long, WaitingFor> place(List<Candidate> ready) {
        if (ready.isEmpty()) {
            machines.noneWaits();
            Map<String, Integer> busy = scheduler.jobsByWorker();
            if (!lastHold.equals(new DriverRequest.HoldWorkers(busy.size(), busy))) {
                var _ = hold(busy.size());
            }
            return Map.of();
        }
        Scheduler.Decision decision =
                machines.place(poolFor(ready.getFirst()), pool -> scheduler.schedule(ready, pool, seconds()));
        try {
            // A pool that is shrinking may have given up a worker since it was described.
            List<String> kept = hold(decision.workers()).workers().stream()
                    .map(PoolStatus.Worker::id)
                    .toList();
            decision.starts().forEach((id, placement) -> {
                if (kept.containsAll(placement.workers())) {
                    launch(id, placement);
                }
            });
        } finally {
            decision.starts().keySet().stream()
                    .filter(id -> !running.containsKey(id))
                    .forEach(this::release);
        }
        return decision.waiting();
    }

    private void release(long job) {
        scheduler.release(job, seconds());
        machines.release(job);
    }

    private static boolean lacksWorkers(@Nullable WaitingFor waiting) {
        return waiting != null && waiting.reason() == WaitingFor.WaitReason.WORKERS;
    }

    /** A job that is marked as running, and has no thread here, was cut short. */
    private List<Job> recovered(List<Job> unfinished) {
        List<Job> cut = unfinished.stream()
                .filter(job -> job.state() == JobState.RUNNING && !running.containsKey(job.id()))
                .toList();
        cut.forEach(job -> execution.recover(job, cut.size() > 1 ? Company.IN_THE_POOL : Company.NONE));
        return cut.isEmpty() ? unfinished : jobs.unfinished();
    }

    /** Waits for the driver to be warm. One that cannot start costs the oldest job an attempt. */
    private PoolStatus poolFor(Candidate oldest) {
        driver.start(true);
        try {
            return driver.ask(new DriverRequest.DescribePool());
        } catch (CoppiceException e) {
            if (running.isEmpty() && !driver.stopped() && lease.held()) {
                execution.failToStart(oldest.job(), e);
            }
            throw e;
        }
    }

    private PoolStatus hold(int workers) {
        lastHold = new DriverRequest.HoldWorkers(workers, scheduler.jobsByWorker());
        return driver.ask(lastHold);
    }

    private void launch(long id, Placement placement) {
        Thread job = Thread.ofPlatform().name("job-" + id).daemon().unstarted(() -> {
            try {
                execution.run(id, placement, () -> scheduler.company(id));
            } catch (RuntimeException e) {
                LOG.warnf(
                        "Cannot settle job %d. %s", id, CoppiceException.from(e).getMessage());
                LockSupport.parkNanos(PAUSE_AFTER_FAULT.toNanos());
            } finally {
                finished.add(id);
                queue.wake();
            }
        });
        running.put(id, job);
        job.start();
    }

    private double seconds() {
        return (System.nanoTime() - born) / 1e9;
    }
}
