package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.Placement;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.OrphanFiles;
import dev.coppice.service.jobs.scheduling.Retry.DriverFate;
import dev.coppice.service.supervisor.DriverSupervisor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One try at a job. The driver writes under fresh names, which closing deletes unless the job has succeeded. */
public final class JobAttempt implements AutoCloseable {
    private final long start = System.nanoTime();
    private final List<OrphanFiles.Claim> outputs = new ArrayList<>();
    private final Job job;
    private final Placement placement;
    private final @Nullable Integer timeoutSeconds;
    private final PinnedInputs pinned;
    private final LiveJob live;
    private final JobCatalog jobs;
    private final DriverSupervisor driver;
    private final OrphanFiles orphans;
    private DriverFate driverFate = DriverFate.ALIVE;

    JobAttempt(
            Job job,
            Placement placement,
            @Nullable Integer timeoutSeconds,
            PinnedInputs pinned,
            LiveJob live,
            JobCatalog jobs,
            DriverSupervisor driver,
            OrphanFiles orphans) {
        this.job = job;
        this.placement = placement;
        this.timeoutSeconds = timeoutSeconds;
        this.pinned = pinned;
        this.live = live;
        this.jobs = jobs;
        this.driver = driver;
        this.orphans = orphans;
    }

    public Job job() {
        return job;
    }

    /** The datasets and the model version that the job pinned at its submission. */
    public PinnedInputs pinned() {
        return pinned;
    }

    /** Marks a place that nothing uses yet as this attempt's own, and gives it back. */
    public Location output(Location fresh) {
        outputs.add(orphans.claim(fresh, job.id()));
        return fresh;
    }

    /** A folder that the job's attempts share, and that goes when the job ends. */
    public static Location checkpoints(Job job) {
        return Location.stored("checkpoints/" + job.id() + "-" + job.createdAt().toEpochMilli());
    }

    public void report(JobEvent event) {
        live.record(event);
    }

    public double seconds() {
        return Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0;
    }

    /** Has the driver do the work, within the job's time limit and until the job is cancelled. */
    public <R> R ask(DriverRequest<R> work) {
        DriverSupervisor.Call<R> call = driver.callForJob(work, job.attempts(), placement, live::record);
        CompletableFuture<Boolean> expired = new CompletableFuture<>();
        if (timeoutSeconds != null) {
            var _ = expired.completeOnTimeout(
                    true, TimeUnit.SECONDS.toNanos(timeoutSeconds) - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
        }
        var _ = CompletableFuture.anyOf(expired, live.cancelAsked()).thenRun(call::cancel);
        try {
            return call.join();
        } catch (CoppiceException e) {
            if (expired.getNow(false)) {
                throw new CoppiceException(
                        ErrorCode.TIMED_OUT,
                        "The job ran past its " + timeoutSeconds + " seconds. Raise 'timeoutSeconds'.",
                        e);
            }
            if (call.lostDriver()) {
                driverFate = call.replacedDriver() ? DriverFate.REPLACED : DriverFate.DIED;
            }
            throw e;
        } finally {
            expired.cancel(false);
        }
    }

    /** What became of the driver, if a request has failed. */
    DriverFate driverFate() {
        return driverFate;
    }

    /** Ends the job. Call it in the transaction that registers what the job made, which a cancellation then undoes. */
    public void succeed(JobResult result) {
        if (jobs.get(job.id()).cancelAsked()) {
            throw new CoppiceException(ErrorCode.CANCELLED, "The job was cancelled.");
        }
        outputs.forEach(OrphanFiles.Claim::keep);
        jobs.succeed(job.id(), result, live.transcript());
    }

    @Override
    public void close() {
        outputs.forEach(OrphanFiles.Claim::close);
    }
}
