package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.jobs.scheduling.Candidate;
import dev.coppice.service.supervisor.DriverSupervisor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * The queued jobs that need more workers than the pool has. The driver waits for those, and says when it gives up. For
 * each number of workers only the oldest job's wait runs, so a long queue takes few threads there.
 */
final class WorkerWaits {
    private final DriverSupervisor driver;
    private final Runnable wake;
    private final Map<Long, DriverSupervisor.Call<Integer>> waits = new HashMap<>();

    /** {@code wake} is called when a wait ends. */
    WorkerWaits(DriverSupervisor driver, Runnable wake) {
        this.driver = driver;
        this.wake = wake;
    }

    /** The candidates whose wait has not failed. One that has given up on a lost worker asks for those that are left. */
    List<Candidate> settle(List<Candidate> candidates, BiConsumer<Long, CoppiceException> fail) {
        List<Candidate> settled = new ArrayList<>();
        for (Candidate job : candidates) {
            DriverSupervisor.Call<Integer> wait = waits.get(job.job());
            try {
                settled.add(wait != null && wait.done() ? job.onAtMost(wait.join()) : job);
            } catch (CoppiceException e) {
                waits.remove(job.job());
                if (e.code() == ErrorCode.DRIVER_LOST) {
                    settled.add(job);
                } else {
                    fail.accept(job.job(), e);
                }
            }
        }
        return settled;
    }

    /**
     * Starts the waits of the jobs that are {@code lacking} workers, and ends all others.
     *
     * @param queued by id, the jobs that are still queued. Only these keep the outcome of a wait
     * @param leaving the ids of the workers that do not count
     */
    void update(List<Candidate> lacking, Map<Long, Job> queued, List<String> leaving) {
        Set<Integer> sizes = new HashSet<>();
        Set<Long> wanted = new HashSet<>();
        for (Candidate candidate : lacking) {
            Job job = queued.get(candidate.job());
            if (job != null && sizes.add(candidate.demand().workers())) {
                wanted.add(job.id());
                DriverSupervisor.Call<Integer> wait = waits.get(job.id());
                if (wait == null || (wait.done() && !wait.failed())) {
                    wait = driver.call(
                            new DriverRequest.AwaitWorkers(candidate.demand().workers(), job.starts() > 0, leaving));
                    wait.whenDone(wake);
                    waits.put(job.id(), wait);
                }
            }
        }
        waits.entrySet().removeIf(wait -> {
            boolean kept = wanted.contains(wait.getKey())
                    || (queued.containsKey(wait.getKey()) && wait.getValue().done());
            if (!kept) {
                wait.getValue().abandon();
            }
            return !kept;
        });
    }
}
