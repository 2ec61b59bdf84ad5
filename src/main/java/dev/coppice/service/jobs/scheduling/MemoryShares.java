package dev.coppice.service.jobs.scheduling;

import static dev.coppice.messages.Placement.PARTS;

import dev.coppice.lib.model.Device;
import dev.coppice.messages.PoolStatus;

/**
 * How many parts of a worker's memory a job gets. A budget decides where rows are cut into blocks and whether they
 * spill, and so can change a model's last digits. The answer therefore depends on the job and the worker, and never on
 * what else is running.
 */
final class MemoryShares {
    private static final long LEAST_HOST_BYTES = 256 << 20;
    private static final long LEAST_GPU_BYTES = 512 << 20;

    /** With less, DuckDB is given fewer threads than there are cores. */
    private static final long BYTES_A_CORE = 96 << 20;

    /** What even the largest job leaves for small ones: room for one at least, and never more than a quarter. */
    private static final int LEAST_SPARE = PARTS / 8;

    private static final int MOST_SPARE = PARTS / 4;

    private MemoryShares() {}

    /** {@code ranks} is how many of the job's tasks are threads of this one worker. */
    static int parts(JobDemand job, PoolStatus.Worker worker, int ranks) {
        long host = worker.memoryBytes();
        long gpu = worker.gpuBudgetBytes() == null ? Long.MAX_VALUE : worker.gpuBudgetBytes();
        int least = Math.max(parts(LEAST_HOST_BYTES, host), parts(LEAST_GPU_BYTES, gpu));
        if (job.wholeBudget() || least > MOST_SPARE) {
            return PARTS;
        }
        int small = Math.clamp(parts((double) BYTES_A_CORE * worker.cores(), host), least, MOST_SPARE);
        double held = (double) ranks / job.team();
        int needed = Math.max(
                parts(job.bytes() * held + (double) LEAST_HOST_BYTES * ranks, host),
                job.device() == Device.CPU ? 0 : parts(job.gpuBytes() * held + LEAST_GPU_BYTES, gpu));
        return Math.clamp(needed, small, PARTS - Math.max(small, LEAST_SPARE));
    }

    private static int parts(double bytes, long budget) {
        return (int) Math.ceil(bytes / budget * PARTS);
    }
}
