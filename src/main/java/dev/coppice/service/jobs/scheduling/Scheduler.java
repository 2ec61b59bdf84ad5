package dev.coppice.service.jobs.scheduling;

import dev.coppice.lib.error.Checks;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolStatus;
import dev.coppice.service.catalog.Isolation;
import dev.coppice.service.catalog.WaitingFor;
import dev.coppice.service.catalog.WaitingFor.WaitReason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives queued jobs their workers, in {@link QueueOrder} and as {@link Reservations} allow. Times are in seconds. */
public final class Scheduler {
    /**
     * What is to happen now.
     *
     * @param starts in the order of their turns
     * @param workers how many the pool would need to run every candidate now
     */
    public record Decision(Map<Long, Placement> starts, Map<Long, WaitingFor> waiting, int workers) {}

    private final Reservations reservations;
    private final QueueOrder order = new QueueOrder();

    public Scheduler(int jobsPerWorker) {
        Checks.positive(jobsPerWorker, "COPPICE_DRIVER_JOBS_PER_WORKER");
        reservations = new Reservations(jobsPerWorker);
    }

    /** The jobs that it starts hold their room until {@link #release}. */
    public synchronized Decision schedule(List<Candidate> candidates, PoolStatus pool, double now) {
        order.charge(reservations.held(), now);
        Map<Long, Placement> starts = new LinkedHashMap<>();
        Map<Long, WaitingFor> waiting = new HashMap<>();
        List<Candidate> queue = new ArrayList<>();
        int largest = 0;
        for (Candidate job : candidates) {
            int needed = job.workersNeeded(pool);
            largest = Math.max(largest, needed);
            // Workers that may never come must not hold up the jobs behind.
            if (needed > pool.workers().size()) {
                String detail = "It needs %d worker(s), and the pool has %d."
                        .formatted(needed, pool.workers().size());
                waiting.put(job.job(), WaitingFor.of(WaitReason.WORKERS, List.of(), detail));
            } else {
                queue.add(job);
            }
        }
        // Each start changes its caller's share, and so the order of the rest.
        Optional<Reservation> next = startNext(queue, pool, waiting);
        while (next.isPresent()) {
            long job = next.get().job();
            starts.put(job, next.get().placement());
            waiting.remove(job);
            queue.removeIf(each -> each.job() == job);
            next = startNext(queue, pool, waiting);
        }
        int backlog = queue.stream()
                .mapToInt(job -> job.workersNeeded(pool)
                        * job.on(job.suitable(pool).subList(0, 1), pool).parts())
                .sum();
        int workers = Math.max(largest, jobsByWorker().size() + Math.ceilDiv(backlog, Placement.PARTS));
        return new Decision(starts, waiting, Math.min(workers, pool.maxWorkers()));
    }

    private Optional<Reservation> startNext(List<Candidate> queue, PoolStatus pool, Map<Long, WaitingFor> waiting) {
        List<Candidate> sorted = order.sort(queue, reservations.held());
        for (int place = 0; place < sorted.size(); place++) {
            Candidate job = sorted.get(place);
            Optional<Reservation> room =
                    place == 0 ? reservations.reserve(job, pool) : reservations.backfill(job, pool);
            if (room.isPresent()) {
                order.started(sorted, place);
                return room;
            }
            waiting.put(job.job(), place == 0 ? keepRoom(job, pool) : behind(sorted.getFirst()));
        }
        return Optional.empty();
    }

    private WaitingFor keepRoom(Candidate job, PoolStatus pool) {
        Isolation isolation = job.demand().isolation();
        return WaitingFor.of(
                WaitReason.CAPACITY,
                reservations.keepRoom(job, pool).stream().map(Reservation::job).toList(),
                switch (isolation) {
                    case NONE -> "It is next, and running jobs hold the room that it needs on its workers.";
                    case WORKERS -> "It is next, and needs its workers to itself.";
                    case POOL -> "It is next, and needs the pool to itself.";
                });
    }

    private static WaitingFor behind(Candidate first) {
        return WaitingFor.of(
                WaitReason.TURN,
                List.of(first.job()),
                "Job %d is next, and this one does not fit beside it and the running jobs.".formatted(first.job()));
    }

    /** How many jobs each busy worker has, by its id. */
    public synchronized Map<String, Integer> jobsByWorker() {
        return reservations.jobsByWorker();
    }

    public synchronized Company company(long job) {
        return reservations.company(job);
    }

    public synchronized void release(long job, double now) {
        order.charge(reservations.held(), now);
        reservations.release(job);
    }
}
