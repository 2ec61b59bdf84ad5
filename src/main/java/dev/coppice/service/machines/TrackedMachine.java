package dev.coppice.service.machines;

import dev.coppice.messages.MachineStatus;
import dev.coppice.messages.MachineStatus.MachineState;
import java.util.List;

/** A listed machine, and what the autoscaler has seen of its workers. Times are in seconds. */
final class TrackedMachine {
    private Machine machine;
    private int workers;
    private boolean busy;
    private long uses;
    private double lastHeard;
    private double lastUsed;
    private boolean retired;
    private boolean removing;

    /** A machine that an earlier service started gets its full time to join and to be used, like a new one. */
    TrackedMachine(Machine machine, double now) {
        this.machine = machine;
        this.lastHeard = now;
        this.lastUsed = now;
    }

    Machine machine() {
        return machine;
    }

    void listed(Machine latest) {
        machine = latest;
    }

    /** Takes note of its workers among these, and says whether it has just joined. */
    boolean observe(List<ScaledPool.Member> members, double now) {
        List<ScaledPool.Member> own = members.stream()
                .filter(member -> member.machine().equals(machine.name()))
                .toList();
        boolean joining = !joined() && !own.isEmpty();
        long usesNow = own.stream().mapToLong(ScaledPool.Member::uses).sum();
        workers = own.size();
        busy = own.stream().anyMatch(ScaledPool.Member::busy);
        if (joined() || machine.state() == Machine.State.QUEUED) {
            lastHeard = now;
        }
        if (busy || joining || usesNow > uses) {
            lastUsed = now;
        }
        uses = usesNow;
        return joining;
    }

    boolean joined() {
        return workers > 0;
    }

    int workers() {
        return workers;
    }

    boolean busy() {
        return busy;
    }

    /** How long it has been running with no worker in the pool. */
    double silentFor(double now) {
        return now - lastHeard;
    }

    double idleFor(double now) {
        return now - lastUsed;
    }

    /** Whether jobs can count on it, now or once it has started. */
    boolean usable() {
        return !retired && !leaving() && machine.state() != Machine.State.FAILED;
    }

    boolean leaving() {
        return removing || machine.state() == Machine.State.LEAVING;
    }

    boolean retired() {
        return retired;
    }

    void retire() {
        retired = true;
    }

    void removing(boolean underWay) {
        removing = underWay;
    }

    MachineStatus status() {
        MachineState state = retired
                ? MachineState.LEAVING
                : switch (machine.state()) {
                    case QUEUED -> MachineState.QUEUED;
                    case STARTED -> busy ? MachineState.BUSY : joined() ? MachineState.IDLE : MachineState.STARTING;
                    case FAILED -> MachineState.FAILED;
                    case LEAVING -> MachineState.LEAVING;
                };
        return new MachineStatus(machine.name(), state, machine.detail());
    }
}
