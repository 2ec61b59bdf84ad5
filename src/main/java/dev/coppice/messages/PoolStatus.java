package dev.coppice.messages;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool as it stands.
 *
 * @param size how many workers it has asked for; {@code workers} lists those that are ready
 * @param minWorkers what it shrinks to when idle, or null if it keeps its size
 * @param machines those of a pool that starts its own
 * @param problem the last thing that went wrong with them, until the pool has what it needs
 */
public record PoolStatus(
        String master,
        int size,
        @Nullable Integer minWorkers,
        int maxWorkers,
        List<Worker> workers,
        @Nullable List<MachineStatus> machines,
        @Nullable String problem) {

    public PoolStatus(String master, int size, @Nullable Integer minWorkers, int maxWorkers, List<Worker> workers) {
        this(master, size, minWorkers, maxWorkers, workers, null, null);
    }

    /**
     * A process that runs jobs.
     *
     * @param machine its batch job's id, or else its host's name
     * @param memoryBytes the host memory that its jobs may hold together before they spill
     * @param gpuBudgetBytes the same on its GPU, if they can use one
     * @param gpuProblem why jobs cannot use a GPU there, or null if they can
     */
    public record Worker(
            String id,
            String host,
            String machine,
            long pid,
            int cores,
            long memoryBytes,
            @Nullable Long gpuBudgetBytes,

            @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable
            Card gpu,

            @Nullable String gpuProblem) {}

    public record Card(String uuid, String name, long memoryBytes) {}

    public PoolStatus withWorkers(List<Worker> some) {
        return new PoolStatus(master, size, minWorkers, maxWorkers, some, machines, problem);
    }

    /** Whether the one worker is the driver itself, and a job's ranks are its threads. */
    public boolean embedded() {
        return master.equals("local");
    }

    /** Refuses a size that this pool cannot be set to. */
    public void checkSize(int wanted) {
        if (embedded() && wanted != 1) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "The embedded cluster is one process. COPPICE_CLUSTER_MASTER names a pool that can be resized.");
        }
        int least = requireNonNullElse(minWorkers, 0);
        Checks.that(
                wanted >= least && wanted <= maxWorkers,
                "'workers' must be from %d to %d. COPPICE_CLUSTER_MIN_WORKERS and COPPICE_CLUSTER_MAX_WORKERS set those."
                        .formatted(least, maxWorkers));
    }
}
