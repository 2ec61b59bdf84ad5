package dev.coppice.driver.cluster;

import dev.coppice.messages.PoolStatus;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a driver's tasks run on. */
public interface Workers {
    /** The processes that can take a task now. */
    List<PoolStatus.Worker> ready();

    boolean has(String id);

    /** How many processes have ever joined and then died before they were ready. */
    long falseStarts();

    PoolStatus status();

    /** Sets the size that the pool moves toward, which {@link PoolStatus#checkSize} has passed. */
    void resize(int workers);

    /**
     * Grows the pool to at least {@code workers}, and keeps it from shrinking until that is 0 again. Each call replaces the last.
     *
     * @param jobsByWorker how many jobs each busy worker has. No job starts on one that {@link #ready} leaves out afterwards
     */
    void hold(int workers, Map<String, Integer> jobsByWorker);

    /** How many jobs hold this worker. */
    int jobsOn(String id);

    /** Ends processes whose tasks are stuck in native code, which nothing can interrupt, and gets new ones. */
    void replace(Set<String> ids);
}
