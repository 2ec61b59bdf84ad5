package dev.coppice.service.api.models;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.drift.Window;
import dev.coppice.service.catalog.DriftAlerts;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.catalog.Route;
import dev.coppice.service.catalog.Schedule;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of all replicas.
 *
 * @param live the aliases that have a canary or a shadow, and then those of models that had a request in the last day
 * @param drifting the versions whose drift was reported within {@code driftWindow}, the latest first
 */
public record SummaryView(
        SummaryCounts counts,
        List<LiveAlias> live,
        Window driftWindow,
        List<DriftAlerts.DriftAlert> drifting,
        List<Failure> failing) {
    public record SummaryCounts(long datasets, int models, int live, int drifting, int failing) {}

    /** {@code requests}, which include the {@code errors}, count from {@code movedAt}. */
    public record LiveAlias(
            String model,
            String alias,
            int version,
            Route.@Nullable Canary canary,
            Route.@Nullable Shadow shadow,
            @Nullable Instant movedAt,
            long requests,
            long errors) {}

    /** A {@code schedule} whose last run submitted no job, or a {@code model}'s {@code alias} whose log's last pass failed. */
    public record Failure(
            @Nullable String schedule,
            @Nullable String model,
            @Nullable String alias,
            String detail) {
        static Failure of(Schedule schedule) {
            String detail =
                    requireNonNull(requireNonNull(schedule.lastRun()).error()).detail();
            return new Failure(schedule.name(), null, null, detail);
        }

        static Failure of(PredictionLog log) {
            return new Failure(null, log.model(), log.alias(), requireNonNull(log.lastError()));
        }
    }
}
