package dev.coppice.service.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What decides when and how a job runs, beside its request.
 *
 * @param caller who submitted it; callers get equal shares of the pool
 * @param after the jobs that must succeed first
 * @param awaitsInputs whether it has yet to pin something that those jobs write
 * @param wholeBudget whether it has run out of memory in a part of its workers' budget, and now gets all of it
 */
public record JobScheduling(
        String caller,
        int priority,
        List<Long> after,
        boolean awaitsInputs,
        Isolation isolation,
        boolean wholeBudget,
        @Nullable WaitingFor waitingFor) {}
