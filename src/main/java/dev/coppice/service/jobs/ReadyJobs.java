package dev.coppice.service.jobs;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobType;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.JobPins;
import dev.coppice.service.catalog.JobScheduling;
import dev.coppice.service.catalog.WaitingFor;
import dev.coppice.service.jobs.scheduling.Candidate;
import dev.coppice.service.jobs.scheduling.CatalogName;
import dev.coppice.service.jobs.scheduling.JobDemand;
import dev.coppice.service.jobs.scheduling.JobOrder;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the queued jobs that wait for no other job, and ends those that can never start. For the runner's thread. */
@Singleton
final class ReadyJobs {
    /** {@code waiting} has the queued jobs that are not ready. */
    record Found(List<Candidate> ready, Map<Long, WaitingFor> waiting) {}

    private record Parsed(JobRequest request, List<CatalogName> reads, List<CatalogName> writes) {}

    private final JobCatalog jobs;
    private final JobPins pins;
    private final JobNames names;
    private final JobPinning pinning;
    private final JobExecution execution;

    // Neither changes while a job is queued, and the second takes reading its snapshots.
    private final Map<Long, Parsed> parsed = new HashMap<>();
    private final Map<Long, JobDemand> demands = new HashMap<>();

    ReadyJobs(JobCatalog jobs, JobPins pins, JobNames names, JobPinning pinning, JobExecution execution) {
        this.jobs = jobs;
        this.pins = pins;
        this.names = names;
        this.pinning = pinning;
        this.execution = execution;
    }

    /** {@code unfinished} is oldest first, and has the jobs that are {@code running} too. */
    Found find(List<Job> unfinished, Set<Long> running) {
        Set<Long> ids = unfinished.stream().map(Job::id).collect(Collectors.toSet());
        parsed.keySet().retainAll(ids);
        demands.keySet().retainAll(ids);
        JobOrder order = new JobOrder();
        Found found = new Found(new ArrayList<>(), new HashMap<>());
        for (Job job : unfinished) {
            if (running.contains(job.id())) {
                var _ = order.add(job.id(), List.of(), parse(job).writes(), List.of());
            } else if (job.cancelAsked()) {
                execution.cancel(job);
            } else {
                try {
                    consider(job, order, found);
                } catch (CoppiceException e) {
                    if (e.code() == ErrorCode.UNAVAILABLE) {
                        throw e;
                    }
                    execution.refuse(job, e);
                }
            }
        }
        return found;
    }

    private void consider(Job job, JobOrder order, Found found) {
        JobScheduling scheduling = job.scheduling();
        Parsed known = parse(job);
        List<Long> before = order.unfinished(scheduling.after());
        // One that is no longer there has succeeded, since no other can be deleted while a job names it.
        scheduling.after().stream()
                .filter(id -> !before.contains(id))
                .flatMap(id -> jobs.find(id).stream())
                .forEach(JobNames::checkPredecessor);
        if (scheduling.awaitsInputs() && before.isEmpty()) {
            pinning.pinTheRest(job, known.request());
        }
        List<CatalogName> unpinned = scheduling.awaitsInputs() && !before.isEmpty() ? known.reads() : List.of();
        Optional<WaitingFor> waiting = order.add(job.id(), before, known.writes(), unpinned);
        if (waiting.isPresent()) {
            found.waiting().put(job.id(), waiting.get());
            return;
        }
        JobDemand demand = demands.computeIfAbsent(
                        job.id(),
                        id -> JobDemand.of(known.request(), pins.snapshots(id).values()))
                .atLeast(scheduling.isolation(), scheduling.wholeBudget());
        found.ready().add(new Candidate(job.id(), scheduling.caller(), scheduling.priority(), demand));
    }

    private Parsed parse(Job job) {
        return parsed.computeIfAbsent(job.id(), _ -> {
            JobRequest request = JobType.parse(job.request());
            return new Parsed(request, names.read(request), names.written(request));
        });
    }
}
