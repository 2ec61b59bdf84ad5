package dev.coppice.service.supervisor;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.PoolStatus;
import dev.coppice.service.catalog.Change;
import dev.coppice.service.catalog.ChangeLog;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.machines.OnDemandPool;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Describes and resizes the pool from any replica. One that does not run the jobs goes through the lease's row. */
@Singleton
public final class PoolControl {
    private final DriverSupervisor driver;
    private final Lease lease;
    private final OnDemandPool machines;
    private final Database database;
    private final ChangeLog changes;

    PoolControl(DriverSupervisor driver, Lease lease, OnDemandPool machines, Database database, ChangeLog changes) {
        this.database = database;
        this.changes = changes;
        this.machines = machines;
        this.driver = driver;
        this.lease = lease;
    }

    public PoolStatus describe() {
        return lease.held()
                ? machines.describe(driver.ask(new DriverRequest.DescribePool()))
                : lease.pool()
                        .orElseThrow(
                                () -> new CoppiceException(ErrorCode.UNAVAILABLE, "No replica is running jobs yet."));
    }

    /** Waits up to {@code timeout} for the pool to have that size. */
    public PoolStatus resize(int workers, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        describe().checkSize(workers);
        if (lease.held()) {
            resizeHere(workers);
            recordResize(workers);
        } else {
            var _ = database.atomically(() -> {
                lease.askForSize(workers);
                recordResize(workers);
                return workers;
            });
        }
        PoolStatus now = describe();
        while (now.workers().size() != machines.inWholeMachines(workers) && System.nanoTime() < deadline) {
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            now = describe();
        }
        return now;
    }

    private void recordResize(int workers) {
        changes.record(Change.Action.CLUSTER_RESIZED, "cluster", Map.of("workers", workers));
    }

    private void resizeHere(int workers) {
        if (machines.enabled()) {
            machines.resize(workers);
        } else {
            driver.ask(new DriverRequest.Resize(workers));
        }
    }

    /** The holder of the lease calls it over and over. */
    public void share() {
        if (lease.held()
                && driver.status().filter(DriverSupervisor.Status::warm).isPresent()) {
            lease.exchange(describe()).ifPresent(this::resizeHere);
        }
    }
}
