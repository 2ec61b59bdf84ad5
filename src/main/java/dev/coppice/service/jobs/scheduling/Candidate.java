package dev.coppice.service.jobs.scheduling;

import dev.coppice.lib.model.Device;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolStatus;
import java.util.List;

/** A queued job that waits for no other job, and so starts as soon as it has room. */
public record Candidate(long job, String caller, int priority, JobDemand demand) {

    /** For a job that goes on without workers that it has lost. */
    public Candidate onAtMost(int workers) {
        return new Candidate(job, caller, priority, demand.onAtMost(workers));
    }

    /** In local mode a job's ranks are threads of the one worker. */
    int workersNeeded(PoolStatus pool) {
        return pool.embedded() ? 1 : demand.workers();
    }

    /** A job that can have GPUs waits for them, so that its device does not depend on which workers are free. */
    List<PoolStatus.Worker> suitable(PoolStatus pool) {
        List<PoolStatus.Worker> withGpu = pool.workers().stream()
                .filter(worker -> worker.gpuProblem() == null)
                .toList();
        return demand.device() != Device.CPU && withGpu.size() >= workersNeeded(pool) ? withGpu : pool.workers();
    }

    /** What it would hold of these workers. */
    Reservation on(List<PoolStatus.Worker> workers, PoolStatus pool) {
        int ranks = pool.embedded() ? demand.workers() : 1;
        List<Placement.Share> shares = workers.stream()
                .map(worker -> new Placement.Share(worker.id(), MemoryShares.parts(demand, worker, ranks)))
                .toList();
        return new Reservation(
                job, caller, new Placement(shares), demand.isolation(), demand.team() > 1 && !pool.embedded());
    }
}
