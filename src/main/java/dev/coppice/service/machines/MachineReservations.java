package dev.coppice.service.machines;

import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolStatus;
import dev.coppice.messages.PoolStatus.Worker;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which machines jobs hold, and which are retired. One lock covers both, so that no machine is ever both. */
final class MachineReservations implements ScaledPool {
    private final Supplier<List<Worker>> present;
    private final BooleanSupplier inCharge;
    private final Map<Long, List<Worker>> held = new HashMap<>();
    private final Map<String, Long> uses = new HashMap<>();
    private final Set<String> retired = new HashSet<>();

    /** The workers of machines that are gone, until the driver has missed their heartbeats. */
    private final Set<Worker> dead = new HashSet<>();

    private List<Worker> lastSeen = List.of();
    private List<String> withheld = List.of();
    private int wanted;

    /** {@code inCharge} says whether this replica is still the one that places jobs. */
    MachineReservations(Supplier<List<Worker>> present, BooleanSupplier inCharge) {
        this.present = present;
        this.inCharge = inCharge;
    }

    /** Has {@code schedule} place jobs on the workers that will stay, and holds their machines. */
    synchronized <D> D place(
            PoolStatus pool, Function<PoolStatus, D> schedule, Function<D, Map<Long, Placement>> starts) {
        List<Worker> offered = staying(pool.workers());
        withheld = pool.workers().stream()
                .filter(worker -> !offered.contains(worker))
                .map(Worker::id)
                .toList();
        D decision = schedule.apply(pool.withWorkers(offered));
        starts.apply(decision).forEach((job, placement) -> {
            List<Worker> workers = pool.workers().stream()
                    .filter(worker -> placement.workers().contains(worker.id()))
                    .toList();
            held.put(job, workers);
            workers.forEach(worker -> uses.merge(worker.machine(), 1L, Long::sum));
        });
        return decision;
    }

    synchronized List<Worker> staying(List<Worker> workers) {
        return workers.stream()
                .filter(worker -> !retired.contains(worker.machine()) && !dead.contains(worker))
                .toList();
    }

    synchronized List<String> withheld() {
        return withheld;
    }

    synchronized void release(long job) {
        held.remove(job);
    }

    synchronized void want(int workers) {
        wanted = workers;
    }

    @Override
    public synchronized int demand() {
        return Math.max(wanted, busy().size());
    }

    /** A worker that a job holds is a member even while the driver cannot be asked. */
    @Override
    public List<Member> members() {
        List<Worker> workers = present.get();
        synchronized (this) {
            lastSeen = workers;
            dead.retainAll(workers);
            Set<Worker> busy = busy();
            return Stream.concat(workers.stream().filter(worker -> !dead.contains(worker)), busy.stream())
                    .distinct()
                    .map(worker -> new Member(
                            worker.machine(), busy.contains(worker), uses.getOrDefault(worker.machine(), 0L)))
                    .toList();
        }
    }

    @Override
    public synchronized boolean retire(String machine) {
        if (!inCharge.getAsBoolean()
                || busy().stream().anyMatch(worker -> worker.machine().equals(machine))) {
            return false;
        }
        retired.add(machine);
        return true;
    }

    @Override
    public synchronized void forget(String machine) {
        lastSeen.stream().filter(worker -> worker.machine().equals(machine)).forEach(dead::add);
        retired.remove(machine);
        uses.remove(machine);
    }

    /** Another replica may have used any machine since this one retired it. */
    synchronized void startOver() {
        retired.clear();
        wanted = 0;
    }

    private Set<Worker> busy() {
        return held.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    }
}
