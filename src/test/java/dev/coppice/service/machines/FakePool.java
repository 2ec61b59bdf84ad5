package dev.coppice.service.machines;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A pool of the machines that have joined, and a clock that the test moves. */
public final class FakePool implements ScaledPool {
    public static final int POLL = 10;
    public static final int JOIN_TIMEOUT = 300;
    public static final int IDLE_TIMEOUT = 600;

    public final Set<String> joined = new TreeSet<>();
    public final Set<String> busy = new TreeSet<>();
    public final Set<String> retired = new HashSet<>();
    public int workersEach = 1;
    public int demand;
    public long uses;
    public Runnable beforeRetiring = () -> {};
    private double now;
    private Autoscaler scaler;

    /** Starts an autoscaler that knows nothing, as a new service does. */
    public Autoscaler scale(MachineGroup group, int workersSaid, int minWorkers, int maxWorkers) {
        retired.clear();
        scaler = new Autoscaler(
                group,
                this,
                new MachineSettings("spark://head:7077", workersSaid, JOIN_TIMEOUT, POLL, null),
                new Autoscaler.Limits(minWorkers, maxWorkers, IDLE_TIMEOUT),
                () -> now);
        return scaler;
    }

    public void run(int seconds) {
        for (int second = 0; second < seconds; second++) {
            now++;
            scaler.tick();
        }
    }

    @Override
    public int demand() {
        return demand;
    }

    @Override
    public List<Member> members() {
        return joined.stream()
                .flatMap(machine ->
                        Collections.nCopies(workersEach, new Member(machine, busy.contains(machine), uses)).stream())
                .toList();
    }

    @Override
    public boolean retire(String machine) {
        beforeRetiring.run();
        if (busy.contains(machine)) {
            return false;
        }
        retired.add(machine);
        return true;
    }

    @Override
    public void forget(String machine) {
        retired.remove(machine);
    }
}
