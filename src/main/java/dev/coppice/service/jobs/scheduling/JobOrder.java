package dev.coppice.service.jobs.scheduling;

import dev.coppice.service.catalog.WaitingFor;
import dev.coppice.service.catalog.WaitingFor.WaitReason;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The order that jobs must keep whatever the pool has room for. It is told of the unfinished jobs, oldest first. A job
 * only ever waits for older ones, so there is no cycle.
 */
public final class JobOrder {
    private final Set<Long> unfinished = new HashSet<>();
    private final Map<CatalogName, Long> lastWriter = new HashMap<>();
    private final Map<CatalogName, Set<Long>> unpinnedReaders = new HashMap<>();

    /** Those of these jobs that have not ended. */
    public List<Long> unfinished(List<Long> jobs) {
        return jobs.stream().filter(unfinished::contains).toList();
    }

    /**
     * Takes the next job, and gives what it waits for.
     *
     * @param unpinned what it reads, if it has yet to pin that. No later job may replace it before then
     */
    public Optional<WaitingFor> add(
            long job, List<Long> after, Collection<CatalogName> writes, Collection<CatalogName> unpinned) {
        Optional<WaitingFor> waiting = waitingFor(after, writes);
        unfinished.add(job);
        writes.forEach(name -> lastWriter.put(name, job));
        unpinned.forEach(name ->
                unpinnedReaders.computeIfAbsent(name, _ -> new HashSet<>()).add(job));
        return waiting;
    }

    private Optional<WaitingFor> waitingFor(List<Long> after, Collection<CatalogName> writes) {
        if (!unfinished(after).isEmpty()) {
            return jobs(unfinished(after), "It comes after jobs that have not ended.");
        }
        for (CatalogName name : writes) {
            Long writer = lastWriter.get(name);
            if (writer != null) {
                return jobs(
                        List.of(writer), "Job %d was submitted earlier, and writes %s too.".formatted(writer, name));
            }
            Set<Long> readers = unpinnedReaders.get(name);
            if (readers != null) {
                return jobs(readers, "It writes " + name + ", which earlier jobs have yet to pin.");
            }
        }
        return Optional.empty();
    }

    private static Optional<WaitingFor> jobs(Collection<Long> jobs, String detail) {
        return Optional.of(WaitingFor.of(WaitReason.JOBS, jobs, detail));
    }
}
