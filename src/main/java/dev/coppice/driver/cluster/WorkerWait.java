package dev.coppice.driver.cluster;

import dev.coppice.executor.Cancellation;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits, on behalf of a queued job, for the pool to have enough workers. */
public final class WorkerWait {
    private static final Duration POLL = Duration.ofMillis(50);

    private WorkerWait() {}

    /** Gives the number of workers that the job is to run on. */
    public static int await(Cluster cluster, DriverRequest.AwaitWorkers request, Cancellation cancellation) {
        Workers workers = cluster.workers();
        int wanted = request.workers();
        double patience = cluster.settings().pool().times().waitForWorkers();
        long start = System.nanoTime();
        long falseStarts = workers.falseStarts();
        int present = staying(workers, request);
        while (present < wanted && (System.nanoTime() - start) / 1e9 < patience) {
            cancellation.throwIfCancelled();
            if (workers.falseStarts() > falseStarts + 2L * wanted) {
                throw new CoppiceException(
                        ErrorCode.DEVICE_UNAVAILABLE,
                        "Workers keep dying as they start. Their logs say why, and 'coppice doctor' checks a machine.");
            }
            LockSupport.parkNanos(POLL.toNanos());
            present = staying(workers, request);
        }
        // The rows do not depend on the workers, so a job that has lost one for good can end on the rest.
        if (present >= wanted || (present > 0 && request.startedBefore())) {
            return Math.min(wanted, present);
        }
        if (present == 0) {
            // A master that was restarted no longer knows this driver.
            cluster.markUnhealthy();
        }
        throw new CoppiceException(
                ErrorCode.TIMED_OUT,
                "The job needs %d worker(s), and after %.0f s the pool has %d. Start more, ask for fewer, or raise COPPICE_CLUSTER_WAIT_TIMEOUT."
                        .formatted(wanted, patience, present));
    }

    /** The workers of a machine that is being removed are ready until it has gone, but get no job. */
    private static int staying(Workers workers, DriverRequest.AwaitWorkers request) {
        return (int) workers.ready().stream()
                .filter(worker -> !request.leaving().contains(worker.id()))
                .count();
    }
}
