package dev.coppice.driver.cluster;

import dev.coppice.executor.runtime.ExecutorRuntime;
import dev.coppice.executor.runtime.Network;
import dev.coppice.messages.PoolStatus;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Local mode: the driver is the one worker, and a job's ranks are its threads. */
final class LocalWorkers implements Workers {
    /** Spark's name for the executor within a driver. */
    static final String ID = "driver";

    private final int cores;
    private final Runnable restart;
    private volatile int jobs;

    /** {@code restart} asks for the driver to be replaced once it has answered. */
    LocalWorkers(int cores, Runnable restart) {
        this.cores = cores;
        this.restart = restart;
    }

    @Override
    public List<PoolStatus.Worker> ready() {
        return List.of(ExecutorRuntime.current().describe(ID, Network.LOOPBACK));
    }

    @Override
    public boolean has(String id) {
        return true;
    }

    @Override
    public long falseStarts() {
        return 0;
    }

    @Override
    public PoolStatus status() {
        return new PoolStatus("local", 1, null, cores, ready());
    }

    @Override
    public void resize(int workers) {}

    @Override
    public void hold(int workers, Map<String, Integer> jobsByWorker) {
        jobs = jobsByWorker.getOrDefault(ID, 0);
    }

    @Override
    public int jobsOn(String id) {
        return jobs;
    }

    @Override
    public void replace(Set<String> ids) {
        restart.run();
    }
}
