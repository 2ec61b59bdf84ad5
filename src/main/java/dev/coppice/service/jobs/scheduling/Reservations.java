package dev.coppice.service.jobs.scheduling;

import static java.util.Objects.requireNonNull;

import dev.coppice.messages.PoolStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What running jobs hold of each worker, and the room that is kept for the first job that does not fit. Later jobs may
 * start on those workers only in what that job will leave free, so it waits just for the jobs that were there before.
 */
final class Reservations {
    private final int jobsPerWorker;
    private final Map<Long, Reservation> held = new LinkedHashMap<>();
    private final Map<Long, Company> company = new HashMap<>();
    private @Nullable Reservation kept;

    /** The jobs that have started in spite of the one that room is kept for. */
    private final Set<Long> backfilled = new HashSet<>();

    Reservations(int jobsPerWorker) {
        this.jobsPerWorker = jobsPerWorker;
    }

    Collection<Reservation> held() {
        return held.values();
    }

    Company company(long job) {
        return requireNonNull(company.get(job));
    }

    /** Starts the first job of the queue, if it fits. */
    Optional<Reservation> reserve(Candidate job, PoolStatus pool) {
        return find(job, pool, List.of()).map(this::hold);
    }

    /** Starts a later job, if it fits without delaying the one that room is kept for. */
    Optional<Reservation> backfill(Candidate job, PoolStatus pool) {
        List<Reservation> future = Stream.concat(
                        Stream.ofNullable(kept), backfilled.stream().map(held::get))
                .toList();
        Optional<Reservation> found = find(job, pool, future).map(this::hold);
        found.ifPresent(_ -> backfilled.add(job.job()));
        return found;
    }

    /** Keeps room for a job that does not fit yet, and gives the jobs that it waits for. */
    List<Reservation> keepRoom(Candidate job, PoolStatus pool) {
        List<PoolStatus.Worker> suitable = emptiestFirst(job.suitable(pool));
        // A job that moved on to whichever workers were emptiest might never see any of them drain.
        List<String> before =
                kept != null && kept.job() == job.job() ? kept.placement().workers() : List.of();
        List<PoolStatus.Worker> chosen =
                suitable.stream().filter(worker -> before.contains(worker.id())).toList();
        if (chosen.size() != job.workersNeeded(pool)) {
            chosen = suitable.subList(0, job.workersNeeded(pool));
            backfilled.clear();
        }
        kept = job.on(chosen, pool);
        return kept.obstacles(held(), jobsPerWorker);
    }

    void release(long job) {
        held.remove(job);
        company.remove(job);
        backfilled.remove(job);
    }

    Map<String, Integer> jobsByWorker() {
        return held().stream()
                .flatMap(each -> each.placement().workers().stream())
                .collect(Collectors.toMap(worker -> worker, _ -> 1, Integer::sum));
    }

    private Optional<Reservation> find(Candidate job, PoolStatus pool, List<Reservation> future) {
        int needed = job.workersNeeded(pool);
        List<PoolStatus.Worker> chosen = new ArrayList<>();
        for (PoolStatus.Worker worker : emptiestFirst(job.suitable(pool))) {
            Reservation there = job.on(List.of(worker), pool);
            boolean wanted =
                    chosen.size() < needed || (chosen.size() < job.demand().mostWorkers() && load(worker) == 0);
            if (wanted
                    && there.obstacles(held(), jobsPerWorker).isEmpty()
                    && there.obstacles(future, jobsPerWorker).isEmpty()) {
                chosen.add(worker);
            }
        }
        if (chosen.size() < needed) {
            return Optional.empty();
        }
        int wholeTeams =
                Math.max(needed, chosen.size() - chosen.size() % job.demand().team());
        return Optional.of(job.on(chosen.subList(0, wholeTeams), pool));
    }

    private Reservation hold(Reservation added) {
        company.put(added.job(), Company.NONE);
        for (Reservation other : held()) {
            Company met = added.sharesAWorkerWith(other) ? Company.ON_A_WORKER : Company.IN_THE_POOL;
            for (long job : List.of(added.job(), other.job())) {
                company.merge(job, met, (a, b) -> a.compareTo(b) > 0 ? a : b);
            }
        }
        held.put(added.job(), added);
        if (kept != null && kept.job() == added.job()) {
            kept = null;
        }
        return added;
    }

    private List<PoolStatus.Worker> emptiestFirst(List<PoolStatus.Worker> workers) {
        Map<String, Integer> loads = new HashMap<>();
        held().forEach(each ->
                each.placement().shares().forEach(share -> loads.merge(share.worker(), share.parts(), Integer::sum)));
        return workers.stream()
                .sorted(Comparator.comparingInt(worker -> loads.getOrDefault(worker.id(), 0)))
                .toList();
    }

    private int load(PoolStatus.Worker worker) {
        return held().stream().mapToInt(each -> each.partsOn(worker.id())).sum();
    }
}
