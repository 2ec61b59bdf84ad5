package dev.coppice.service.machines;

import java.util.List;

/** What the {@link Autoscaler} needs of the pool that its machines' workers join. */
public interface ScaledPool {
    /**
     * A worker in the pool.
     *
     * @param busy whether a job holds it now
     * @param uses grows whenever a job takes it, which shows a job that came and went between two looks
     */
    record Member(String machine, boolean busy, long uses) {}

    /** The workers that the running jobs hold and the waiting ones ask for. */
    int demand();

    List<Member> members();

    /** Gives no job a worker of this machine from now on. If a job holds one, it does nothing and says false. */
    boolean retire(String machine);

    /** The machine is gone. Its workers may seem alive for a while yet, and its name may be given to a new one. */
    void forget(String machine);
}
