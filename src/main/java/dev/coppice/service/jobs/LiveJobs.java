package dev.coppice.service.jobs;

import dev.coppice.service.catalog.JobCatalog;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** The unfinished jobs that this replica runs, or that one of its callers waits for. */
@Singleton
final class LiveJobs {
    private final JobCatalog jobs;
    private final Map<Long, LiveJob> live = new ConcurrentHashMap<>();
    private final Set<Long> runningHere = ConcurrentHashMap.newKeySet();

    LiveJobs(JobCatalog jobs) {
        this.jobs = jobs;
    }

    /** The job's state in memory, or nothing once it has ended. */
    synchronized Optional<LiveJob> watch(long id) {
        // The lock keeps a job from being watched anew just after its watchers were told of its end.
        return !live.containsKey(id) && jobs.get(id).state().ended()
                ? Optional.empty()
                : Optional.of(live.computeIfAbsent(id, _ -> new LiveJob()));
    }

    Optional<LiveJob> ifWatched(long id) {
        return Optional.ofNullable(live.get(id));
    }

    void forEach(BiConsumer<Long, LiveJob> action) {
        live.forEach(action);
    }

    /** From now on this replica records the job's events. */
    void started(long id) {
        runningHere.add(id);
    }

    void stopped(long id) {
        runningHere.remove(id);
    }

    boolean runsHere(long id) {
        return runningHere.contains(id);
    }

    /** Native libraries and Spark do not say which job a line is about, so each running job gets it. */
    void logOfTheDriver(String line) {
        String marked = runningHere.size() > 1 ? "(of this job or another) " + line : line;
        runningHere.forEach(id -> ifWatched(id).ifPresent(job -> job.log(marked)));
    }

    void ended(long id) {
        LiveJob job;
        synchronized (this) {
            job = live.remove(id);
        }
        if (job != null) {
            job.end();
        }
    }
}
