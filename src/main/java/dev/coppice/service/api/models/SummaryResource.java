package dev.coppice.service.api.models;

import dev.coppice.lib.drift.Window;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.DriftAlerts;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.RetentionCatalog;
import dev.coppice.service.catalog.Route;
import dev.coppice.service.catalog.ScheduleCatalog;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.ServingSettings;
import dev.coppice.service.serving.Traffic;
import dev.coppice.service.serving.UsageCounts;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** What is live and what needs attention, which no list could tell without a request for each model. */
@Path("/api/v1/summary")
@Tag(name = "Models")
@Produces(MediaType.APPLICATION_JSON)
public class SummaryResource {
    private static final int LISTED = 20;
    private static final Duration LIVE_FOR = Duration.ofDays(1);

    private record Alias(String model, String name, AliasMove move) {
        boolean hasSecondVersion() {
            return move.route().versions().size() > 1;
        }
    }

    private final ModelDirectory directory;
    private final DatasetCatalog datasets;
    private final RetentionCatalog requests;
    private final Traffic traffic;
    private final DriftAlerts alerts;
    private final ScheduleCatalog schedules;
    private final LogCatalog logs;
    private final Window driftWindow;

    SummaryResource(
            ModelDirectory directory,
            DatasetCatalog datasets,
            RetentionCatalog requests,
            Traffic traffic,
            DriftAlerts alerts,
            ScheduleCatalog schedules,
            LogCatalog logs,
            ServingSettings settings) {
        this.directory = directory;
        this.datasets = datasets;
        this.requests = requests;
        this.traffic = traffic;
        this.alerts = alerts;
        this.schedules = schedules;
        this.logs = logs;
        this.driftWindow = settings.driftWindow();
    }

    @GET
    @Operation(
            summary = "Sum up which aliases are live, which versions drift, and which schedules and logs fail",
            description = "Each list has its first 20 entries, beside the count of all. It loads no model.")
    public SummaryView describeSummary() {
        Instant now = Instant.now();
        List<ModelEntry> models = directory.list();
        List<Alias> live = live(models, now);
        List<DriftAlerts.DriftAlert> drifting = alerts.recent(driftWindow, now);
        List<SummaryView.Failure> failing = failing();
        return new SummaryView(
                new SummaryView.SummaryCounts(
                        datasets.count(), models.size(), live.size(), drifting.size(), failing.size()),
                live.stream().limit(LISTED).map(this::view).toList(),
                driftWindow,
                drifting.stream().limit(LISTED).toList(),
                failing.stream().limit(LISTED).toList());
    }

    private List<Alias> live(List<ModelEntry> models, Instant now) {
        Map<String, Integer> places = new HashMap<>();
        requests.modelsUsedSince(now.minus(LIVE_FOR)).forEach(model -> places.put(model, places.size()));
        return models.stream()
                .flatMap(entry -> entry.aliases().entrySet().stream()
                        .map(alias -> new Alias(entry.name(), alias.getKey(), alias.getValue())))
                .filter(alias -> alias.hasSecondVersion() || places.containsKey(alias.model()))
                .sorted(Comparator.comparing((Alias alias) -> !alias.hasSecondVersion())
                        .thenComparing(alias -> places.getOrDefault(alias.model(), Integer.MAX_VALUE)))
                .toList();
    }

    private SummaryView.LiveAlias view(Alias alias) {
        Route route = alias.move().route();
        List<UsageCounts> all = traffic.since(alias.move());
        // No caller sees a shadow's answers or its errors.
        List<UsageCounts> seen = route.shadow() == null ? all : all.subList(0, 1);
        long errors = seen.stream().mapToLong(UsageCounts::failed).sum();
        return new SummaryView.LiveAlias(
                alias.model(),
                alias.name(),
                route.version(),
                route.canary(),
                route.shadow(),
                alias.move().at(),
                seen.stream().mapToLong(UsageCounts::answered).sum() + errors,
                errors);
    }

    private List<SummaryView.Failure> failing() {
        return Stream.concat(
                        schedules.failing().stream().map(SummaryView.Failure::of),
                        logs.list().stream()
                                .filter(log -> log.lastError() != null)
                                .map(SummaryView.Failure::of))
                .toList();
    }
}
