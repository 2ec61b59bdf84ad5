package dev.coppice.service.machines;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.PoolStatus;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.WaitingFor;
import dev.coppice.service.jobs.scheduling.Scheduler;
import dev.coppice.service.supervisor.ClusterSettings;
import dev.coppice.service.supervisor.DriverSupervisor;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins the {@link Autoscaler} to the job queue and the driver, on the replica that holds the lease. For a pool that
 * starts no machines it changes nothing.
 */
@Singleton
public final class OnDemandPool {
    private final ClusterSettings cluster;
    private final @Nullable MachineSettings settings;
    private final DriverSupervisor driver;
    private final Lease lease;
    private final MachineReservations reservations;
    private volatile @Nullable Autoscaler scaler;

    OnDemandPool(ClusterSettings cluster, OnDemandSettings given, DriverSupervisor driver, Lease lease) {
        this.cluster = cluster;
        this.settings = given.forPool(cluster.master());
        this.driver = driver;
        this.lease = lease;
        this.reservations = new MachineReservations(this::workers, lease::held);
        int least = cluster.minWorkers().orElse(0);
        Checks.that(
                least >= 0 && least <= cluster.maxWorkers(),
                "COPPICE_CLUSTER_MAX_WORKERS must be at least 1, and COPPICE_CLUSTER_MIN_WORKERS from 0 to that.");
    }

    public boolean enabled() {
        return settings != null;
    }

    /** One thread calls it over and over. */
    public void tick() {
        if (lease.held()) {
            scaler().tick();
        } else if (scaler != null) {
            scaler = null;
            reservations.startOver();
        }
    }

    private synchronized Autoscaler scaler() {
        Autoscaler current = scaler;
        if (current == null) {
            current = new Autoscaler(
                    MachineGroups.open(cluster.master(), requireNonNull(settings)),
                    reservations,
                    settings,
                    new Autoscaler.Limits(
                            cluster.minWorkers().orElse(0),
                            cluster.maxWorkers(),
                            cluster.idleTimeout().toMillis() / 1000.0),
                    () -> System.nanoTime() / 1e9);
            scaler = current;
        }
        return current;
    }

    /** Machines still come and go without a driver: those that it cannot show run into the join timeout. */
    private List<PoolStatus.Worker> workers() {
        try {
            return driver.status().filter(DriverSupervisor.Status::warm).isEmpty()
                    ? List.of()
                    : driver.ask(new DriverRequest.DescribePool()).workers();
        } catch (CoppiceException e) {
            return List.of();
        }
    }

    /** Lets the scheduler start jobs on the machines that will stay. Those are then held until {@link #release}. */
    public Scheduler.Decision place(PoolStatus pool, Function<PoolStatus, Scheduler.Decision> schedule) {
        if (!enabled()) {
            return schedule.apply(pool);
        }
        Scheduler.Decision decision = reservations.place(pool, schedule, Scheduler.Decision::starts);
        reservations.want(decision.workers());
        return new Scheduler.Decision(
                decision.starts(),
                Map.copyOf(Maps.transformValues(decision.waiting(), this::explain)),
                decision.workers());
    }

    public void release(long job) {
        reservations.release(job);
    }

    /** Only the running jobs need machines now. */
    public void noneWaits() {
        reservations.want(0);
    }

    /** The ids of the workers that the last {@link #place} did not offer. */
    public List<String> leavingWorkers() {
        return reservations.withheld();
    }

    /** How many workers the pool has at that size. */
    public int inWholeMachines(int workers) {
        return settings == null
                ? workers
                : Math.min(cluster.maxWorkers(), settings.machinesFor(workers) * settings.workers());
    }

    public void resize(int workers) {
        scaler().resize(workers);
    }

    /** The failure of a job that has waited for workers, with any reason why their machines did not come. */
    public CoppiceException explain(CoppiceException failure) {
        return new CoppiceException(failure.code(), withProblem(failure.getMessage()), failure);
    }

    private WaitingFor explain(WaitingFor waiting) {
        return waiting.reason() == WaitingFor.WaitReason.WORKERS
                ? new WaitingFor(waiting.reason(), waiting.jobs(), withProblem(waiting.detail()))
                : waiting;
    }

    private String withProblem(String text) {
        return Optional.ofNullable(scaler)
                .map(current -> current.status().problem())
                .map(problem -> text + " " + problem)
                .orElse(text);
    }

    /** What the driver says of its standalone pool, as the pool that the user named. */
    public PoolStatus describe(PoolStatus standalone) {
        if (!enabled()) {
            return standalone;
        }
        Autoscaler.Status status = scaler().status();
        return new PoolStatus(
                cluster.master(),
                status.size(),
                cluster.minWorkers().orElse(0),
                cluster.maxWorkers(),
                reservations.staying(standalone.workers()),
                status.machines(),
                status.problem());
    }
}
