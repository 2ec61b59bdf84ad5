package dev.coppice.service.machines;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.messages.MachineStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps as many machines as the pool's jobs need. It stores nothing: each pass lists the group and corrects the
 * difference, so a restart, an eviction and a failed call are all the same case. A machine is removed only by its id,
 * and only after the pool has retired it. One thread calls {@link #tick}.
 */
public final class Autoscaler {
    private static final Logger LOG = Logger.getLogger(Autoscaler.class);
    private static final int NO_RESIZE = -1;

    /** An empty group that nobody needs is listed once in so many poll intervals. */
    private static final int QUIET_POLLS = 20;

    /** The bounds of the pool in workers, and the seconds after which a spare machine is removed. */
    public record Limits(int minWorkers, int maxWorkers, double idleTimeout) {}

    /**
     * The group as it was last listed.
     *
     * @param size the workers that it is moving toward
     * @param problem the last thing that went wrong, until the pool has what it needs
     */
    public record Status(
            int size,
            List<MachineStatus> machines,
            @Nullable String problem) {}

    private record Pending(MachineGroup.Operation operation, Runnable onFailure, Runnable onEnd) {}

    private final MachineGroup group;
    private final ScaledPool pool;
    private final MachineSettings settings;
    private final Limits limits;
    private final DoubleSupplier clock;
    private final Growth growth;
    private final Map<String, TrackedMachine> machines = new LinkedHashMap<>();
    private final List<Pending> pending = new ArrayList<>();
    private final AtomicInteger resizeTo = new AtomicInteger(NO_RESIZE);
    private volatile Status status;
    private @Nullable String problem;

    /** The size that was set by hand, which lasts until no job has come for the idle timeout. */
    private int asked;

    private boolean shrinkNow;
    private boolean lastRequestLeftNothing;
    private int wanted;
    private double lastDemand;
    private double nextPass = Double.NEGATIVE_INFINITY;

    /** {@code clock} gives seconds, and never goes back. */
    public Autoscaler(
            MachineGroup group, ScaledPool pool, MachineSettings settings, Limits limits, DoubleSupplier clock) {
        this.group = group;
        this.pool = pool;
        this.settings = settings;
        this.limits = limits;
        this.clock = clock;
        this.growth = new Growth(settings.pollInterval());
        this.status = new Status(limits.minWorkers(), List.of(), null);
    }

    public Status status() {
        int size = resizeTo.get();
        Status last = status;
        return size == NO_RESIZE ? last : new Status(size, last.machines(), last.problem());
    }

    /** Sets the pool's size by hand. The machines beyond it go as soon as no job needs them. */
    public void resize(int workers) {
        resizeTo.set(workers);
    }

    /** Looks at the pool, which is cheap, and makes a pass over the group if one is due or the need has changed. */
    public void tick() {
        int size = status.size();
        try {
            size = updateNeed();
            observe();
            if (clock.getAsDouble() >= nextPass) {
                pass();
            }
        } catch (RuntimeException e) {
            report(CoppiceException.from(e).getMessage());
        }
        status = new Status(
                size, machines.values().stream().map(TrackedMachine::status).toList(), problem);
    }

    private int updateNeed() {
        double now = clock.getAsDouble();
        int demand = pool.demand();
        int resized = resizeTo.getAndSet(NO_RESIZE);
        if (resized != NO_RESIZE) {
            asked = resized;
            shrinkNow = true;
            nextPass = now;
        }
        if (demand > 0 || resized != NO_RESIZE) {
            lastDemand = now;
        } else if (now - lastDemand > limits.idleTimeout()) {
            asked = 0;
        }
        int size = Math.clamp(Math.max(asked, demand), limits.minWorkers(), limits.maxWorkers());
        status = new Status(size, status.machines(), problem);
        int needed = machinesFor(size);
        if (needed > wanted && needed > select(TrackedMachine::usable).size()) {
            growth.reset();
            nextPass = now;
        }
        wanted = needed;
        return size;
    }

    private List<ScaledPool.Member> observe() {
        List<ScaledPool.Member> members = pool.members();
        for (TrackedMachine machine : machines.values()) {
            if (machine.observe(members, clock.getAsDouble())) {
                LOG.info("Machine " + machine.machine().name() + " has joined");
                growth.reset();
            }
        }
        return members;
    }

    private void pass() {
        boolean quiet = false;
        try {
            boolean failed = pollOperations();
            list();
            retireUnwanted(observe());
            removeRetired();
            grow();
            if (!failed
                    && pending.isEmpty()
                    && select(machine -> machine.usable() && machine.joined()).size() >= wanted) {
                problem = null;
            }
            quiet = wanted == 0 && machines.isEmpty() && pending.isEmpty();
        } finally {
            nextPass = clock.getAsDouble() + settings.pollInterval() * (quiet ? QUIET_POLLS : 1);
        }
    }

    /** Says whether any has failed. */
    private boolean pollOperations() {
        boolean failed = false;
        for (Pending change : List.copyOf(pending)) {
            try {
                if (!change.operation().poll()) {
                    continue;
                }
            } catch (CoppiceException e) {
                report(e.getMessage());
                change.onFailure().run();
                failed = true;
            }
            pending.remove(change);
            change.onEnd().run();
        }
        return failed;
    }

    private void list() {
        List<Machine> listed = group.list();
        Set<String> ids = listed.stream().map(Machine::id).collect(Collectors.toSet());
        for (TrackedMachine gone :
                select(machine -> !ids.contains(machine.machine().id()))) {
            String name = gone.machine().name();
            if (gone.usable()) {
                report("Machine " + name + " has ended, or was evicted.");
            }
            machines.remove(gone.machine().id());
            pool.forget(name);
        }
        for (Machine machine : listed) {
            lastRequestLeftNothing &= machines.containsKey(machine.id());
            machines.computeIfAbsent(machine.id(), _ -> new TrackedMachine(machine, clock.getAsDouble()))
                    .listed(machine);
        }
    }

    private void retireUnwanted(List<ScaledPool.Member> members) {
        double now = clock.getAsDouble();
        Set<String> names = machines.values().stream()
                .map(machine -> machine.machine().name())
                .collect(Collectors.toSet());
        // A busy worker that names no listed machine might be on any that seems to have no worker.
        boolean doubt = members.stream().anyMatch(member -> member.busy() && !names.contains(member.machine()));
        Predicate<TrackedMachine> provenIdle = machine -> !machine.busy() && (machine.joined() || !doubt);

        for (TrackedMachine tracked : select(machine -> !machine.retired() && !machine.leaving())) {
            Machine machine = tracked.machine();
            if (machine.state() == Machine.State.FAILED) {
                report("Machine %s has failed or was evicted (%s).".formatted(machine.name(), machine.detail()));
                retire(tracked);
            } else if (tracked.silentFor(now) > settings.joinTimeout() && provenIdle.test(tracked)) {
                report("Machine %s had no worker in the pool at %s for %.0f s (COPPICE_MACHINES_JOIN_TIMEOUT)."
                        .formatted(machine.name(), settings.master(), settings.joinTimeout()));
                retire(tracked);
            }
        }
        List<TrackedMachine> usable = select(TrackedMachine::usable);
        usable.stream()
                .filter(provenIdle)
                .filter(machine -> shrinkNow || machine.idleFor(now) > limits.idleTimeout())
                .sorted(Comparator.comparing(TrackedMachine::joined)
                        .thenComparingDouble(machine -> -machine.idleFor(now)))
                .limit(Math.max(0, usable.size() - wanted))
                .forEach(this::retire);
        shrinkNow &= select(TrackedMachine::usable).size() > machinesFor(asked);
    }

    private void retire(TrackedMachine machine) {
        if (pool.retire(machine.machine().name())) {
            machine.retire();
        }
    }

    private void removeRetired() {
        // The pool is asked again, since a machine that was retired before it had a host name may have one now.
        List<TrackedMachine> retired = select(machine -> machine.retired()
                && !machine.leaving()
                && pool.retire(machine.machine().name()));
        if (retired.isEmpty()) {
            return;
        }
        List<Machine> doomed = retired.stream().map(TrackedMachine::machine).toList();
        LOG.info("Removing the machines " + doomed.stream().map(Machine::name).toList());
        MachineGroup.Operation removal = group.remove(doomed);
        retired.forEach(machine -> machine.removing(true));
        pending.add(new Pending(removal, () -> {}, () -> retired.forEach(machine -> machine.removing(false))));
    }

    private void grow() {
        int present = select(machine -> !machine.leaving()).size();
        // Machines that cannot be removed must not let the group grow without bound.
        int room = machinesFor(limits.maxWorkers()) - present;
        int missing = wanted - select(TrackedMachine::usable).size();
        int count = growth.next(Math.min(missing, room), clock.getAsDouble());
        if (count == 0) {
            return;
        }
        LOG.info("Asking for " + count + " more machine(s)");
        if (lastRequestLeftNothing && pending.isEmpty() && problem == null) {
            report("A new machine ended before it could be listed. Its log says why.");
        }
        try {
            pending.add(new Pending(group.growTo(present + count), () -> growth.refused(count), () -> {}));
            lastRequestLeftNothing = true;
        } catch (CoppiceException e) {
            growth.refused(count);
            throw e;
        }
    }

    /** Machines that bring more workers than the setting says are believed, or the rest would be bought for nothing. */
    private int machinesFor(int workers) {
        return Math.ceilDiv(
                workers,
                machines.values().stream().mapToInt(TrackedMachine::workers).reduce(settings.workers(), Math::max));
    }

    private List<TrackedMachine> select(Predicate<TrackedMachine> test) {
        return machines.values().stream().filter(test).toList();
    }

    private void report(String message) {
        if (!message.equals(problem)) {
            LOG.warn(message);
        }
        problem = message;
    }
}
