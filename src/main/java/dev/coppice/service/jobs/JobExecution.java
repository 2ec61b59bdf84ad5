package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobType;
import dev.coppice.messages.Placement;
import dev.coppice.service.catalog.Caller;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobScheduling;
import dev.coppice.service.catalog.JobTranscript;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.jobs.scheduling.Company;
import dev.coppice.service.jobs.scheduling.Retry;
import dev.coppice.service.jobs.scheduling.Retry.DriverFate;
import dev.coppice.service.supervisor.DriverSupervisor;
import dev.coppice.service.supervisor.JobSettings;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Runs one attempt at a job, and then ends the job or queues it again. */
@Singleton
final class JobExecution {
    private static final Logger LOG = Logger.getLogger(JobExecution.class);

    private final JobCatalog jobs;
    private final LiveJobs liveJobs;
    private final JobPinning pinning;
    private final JobHandlers handlers;
    private final DriverSupervisor driver;
    private final OrphanFiles orphans;
    private final JobMeters meters;
    private final JobCleanup cleanup;
    private final JobSettings settings;

    JobExecution(
            JobCatalog jobs,
            LiveJobs liveJobs,
            JobPinning pinning,
            JobHandlers handlers,
            DriverSupervisor driver,
            OrphanFiles orphans,
            JobMeters meters,
            JobCleanup cleanup,
            JobSettings settings) {
        this.jobs = jobs;
        this.liveJobs = liveJobs;
        this.pinning = pinning;
        this.handlers = handlers;
        this.driver = driver;
        this.orphans = orphans;
        this.meters = meters;
        this.cleanup = cleanup;
        this.settings = settings;
    }

    /** Returns when the attempt is over. {@code company} tells whether other jobs have run beside it. */
    void run(long id, Placement placement, Supplier<Company> company) {
        Optional<LiveJob> watched = liveJobs.watch(id);
        if (watched.isEmpty()) {
            return;
        }
        LiveJob live = watched.get();
        live.catchUp(jobs.transcript(id));
        liveJobs.started(id);
        try {
            jobs.start(id).ifPresent(job -> attempt(job, placement, live, company));
            tidyIfEnded(id);
        } finally {
            liveJobs.stopped(id);
        }
    }

    private void attempt(Job job, Placement placement, LiveJob live, Supplier<Company> company) {
        live.record(JobEvent.phase("starting", 0));
        orphans.sweepJob(job.id());
        JobAttempt attempt = null;
        try {
            JobRequest request = JobType.parse(job.request());
            attempt = new JobAttempt(
                    job, placement, request.timeoutSeconds(), pinning.of(job), live, jobs, driver, orphans);
            try (JobAttempt open = attempt) {
                Caller.of(job).run(() -> handlers.of(request).run(request, open));
            }
        } catch (RuntimeException | Error e) {
            CoppiceException failure = CoppiceException.from(e);
            DriverFate fate =
                    driver.stopped() ? DriverFate.REPLACED : attempt == null ? DriverFate.ALIVE : attempt.driverFate();
            boolean partial = placement.shares().stream().anyMatch(share -> share.parts() < Placement.PARTS);
            failed(job.id(), live, failure, new Retry.Failure(failure.code(), fate, company.get(), partial));
        }
    }

    /** Settles an attempt that was under way when a service stopped, or lost the lease or its database. */
    void recover(Job job, Company company) {
        CoppiceException failure = new CoppiceException(
                ErrorCode.DRIVER_LOST, "The service stopped during the job's attempt " + job.attempts() + ".");
        failOutsideARun(job.id(), failure, company);
    }

    /** Counts an attempt that could not begin, because no driver starts. */
    void failToStart(long id, CoppiceException failure) {
        jobs.start(id).ifPresent(_ -> failOutsideARun(id, failure, Company.NONE));
    }

    private void failOutsideARun(long id, CoppiceException failure, Company company) {
        liveJobs.watch(id).ifPresent(live -> {
            live.catchUp(jobs.transcript(id));
            failed(id, live, failure, new Retry.Failure(failure.code(), DriverFate.DIED, company, false));
            tidyIfEnded(id);
        });
    }

    /** Fails a queued job that can never start. */
    void refuse(Job job, CoppiceException failure) {
        jobs.fail(job.id(), Problem.of(failure), jobs.transcript(job.id()));
        tidyIfEnded(job.id());
    }

    /** Ends a queued job whose cancellation came while an attempt was failing. */
    void cancel(Job job) {
        jobs.cancel(job.id(), jobs.transcript(job.id()));
        tidyIfEnded(job.id());
    }

    private void failed(long id, LiveJob live, CoppiceException failure, Retry.Failure circumstances) {
        live.log(failure.getMessage());
        Job job = jobs.get(id);
        if (job.state().ended()) {
            // Tidying up has failed after the commit, or another replica has ended the job.
            return;
        }
        if (job.cancelAsked()) {
            jobs.cancel(id, live.transcript());
            return;
        }
        JobScheduling had = job.scheduling();
        Optional<Retry> next =
                Retry.after(circumstances, had.isolation(), had.wholeBudget(), settings.maxAttempts() - job.attempts());
        if (next.isPresent()) {
            Retry retry = next.get();
            if (retry.isolation() != had.isolation()) {
                live.log("Another job may have caused that, so this attempt is not counted. The next runs alone.");
            } else if (retry.wholeBudget() != had.wholeBudget()) {
                live.log("This attempt is not counted. The next gets all of its workers' memory.");
            }
            JobTranscript transcript = live.transcript();
            jobs.requeue(
                    id, job.attempts() - (retry.counts() ? 0 : 1), retry.isolation(), retry.wholeBudget(), transcript);
            return;
        }
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.errorf(failure, "Job %d failed", id);
        }
        jobs.fail(id, Problem.of(failure), live.transcript());
    }

    private void tidyIfEnded(long id) {
        Optional<Job> job = jobs.find(id);
        if (job.isPresent() && !job.get().state().ended()) {
            return;
        }
        try {
            job.ifPresent(ended -> {
                meters.ended(ended);
                cleanup.after(ended);
            });
        } finally {
            liveJobs.ended(id);
        }
    }
}
