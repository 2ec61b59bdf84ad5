package dev.coppice.service.retention;

import dev.coppice.service.catalog.AliasHistory;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.Job;
import dev.coppice.service.catalog.JobCatalog;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.RequestNames;
import dev.coppice.service.catalog.RetentionCatalog;
import dev.coppice.service.catalog.Route;
import dev.coppice.service.catalog.Schedule;
import dev.coppice.service.catalog.ScheduleCatalog;
import dev.coppice.service.serving.VersionRequests;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds why versions and jobs must stay. The answer holds for as long as the transaction in which it was asked. */
@Singleton
final class InUse {
    /** The versions that unfinished jobs and schedules name: by model, the reason for each selector. */
    record References(Map<String, Map<String, String>> byModel) {
        void add(String reference, String reason) {
            String[] parts = reference.split("@", 2);
            byModel.computeIfAbsent(parts[0], _ -> new LinkedHashMap<>())
                    .putIfAbsent(parts.length == 1 ? ModelEntry.DEFAULT_ALIAS : parts[1], reason);
        }
    }

    private final JobCatalog jobs;
    private final ScheduleCatalog schedules;
    private final AliasHistory history;
    private final VersionRequests requests;
    private final RetentionCatalog catalog;

    InUse(
            JobCatalog jobs,
            ScheduleCatalog schedules,
            AliasHistory history,
            VersionRequests requests,
            RetentionCatalog catalog) {
        this.jobs = jobs;
        this.schedules = schedules;
        this.history = history;
        this.requests = requests;
        this.catalog = catalog;
    }

    References references() {
        References found = new References(new HashMap<>());
        for (Job job : jobs.unfinished()) {
            // A job that waits for another may name a version that it has not pinned yet.
            Stream.of(
                            Stream.ofNullable(job.model()),
                            job.models().stream(),
                            new RequestNames(job.request()).modelsRead().stream())
                    .flatMap(references -> references)
                    .forEach(reference -> found.add(reference, "Job " + job.id() + " uses it."));
        }
        for (Schedule schedule : schedules.all()) {
            new RequestNames(schedule.definition().job())
                    .modelsRead()
                    .forEach(reference -> found.add(reference, "The schedule '" + schedule.name() + "' names it."));
        }
        return found;
    }

    /** The reason for each version of a model that is in use, by its number. */
    Map<Integer, String> versions(ModelEntry model, References references, Instant idleSince) {
        Map<Integer, String> reasons = new HashMap<>();
        model.aliases().forEach((alias, move) -> {
            Route route = move.route();
            reasons.putIfAbsent(route.version(), "The alias '" + alias + "' points at it.");
            reasons.putIfAbsent(
                    route.versions().getLast(),
                    "The alias '%s' has it as its %s.".formatted(alias, route.canary() != null ? "canary" : "shadow"));
        });
        model.aliases()
                .forEach((alias, move) -> earlierMain(model.name(), alias, move)
                        .ifPresent(version -> reasons.putIfAbsent(
                                version, "A rollback of the alias '" + alias + "' would return to it.")));
        references.byModel().getOrDefault(model.name(), Map.of()).forEach((selector, reason) -> {
            // An alias or the latest version stays anyway.
            if (selector.matches("\\d{1,9}")) {
                reasons.putIfAbsent(Integer.valueOf(selector), reason);
            }
        });
        requests.since(model.name(), idleSince)
                .forEach(version -> reasons.putIfAbsent(version, "It has been answering requests."));
        return reasons;
    }

    /** The first rollback of an alias with a canary or a shadow only drops that, so this looks to the next. */
    private Optional<Integer> earlierMain(String model, String alias, AliasMove present) {
        int main = present.route().version();
        return history.rollbackTarget(model, alias, present)
                .flatMap(target -> target.route().version() != main
                        ? Optional.of(target)
                        : history.rollbackTarget(
                                model,
                                alias,
                                new AliasMove(present.id(), Route.to(main), AliasMove.Reason.rollbackTo(target), null)))
                .map(target -> target.route().version());
    }

    /** The reasons for some ended jobs, given in ascending order. The versions that are {@code going} keep no job. */
    Map<Long, String> jobs(List<Long> ids, Set<String> going) {
        Map<Long, String> reasons = new HashMap<>();
        for (Job later : jobs.unfinished()) {
            later.scheduling().after().forEach(id -> reasons.putIfAbsent(id, "Job " + later.id() + " comes after it."));
        }
        for (Schedule schedule : schedules.all()) {
            if (schedule.lastJob() != null) {
                reasons.putIfAbsent(
                        schedule.lastJob(), "It is the last run of the schedule '" + schedule.name() + "'.");
            }
        }
        catalog.versionsMadeBy(ids.getFirst(), ids.getLast()).forEach((id, version) -> {
            if (!going.contains(version.reference())) {
                reasons.putIfAbsent(id, "It made " + version.reference() + ".");
            }
        });
        catalog.unsettledJobs(ids.getFirst(), ids.getLast())
                .forEach(id -> reasons.putIfAbsent(id, "It has yet to be cleaned up, or reported to MLflow."));
        return reasons;
    }
}
