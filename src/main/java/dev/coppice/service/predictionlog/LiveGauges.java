package dev.coppice.service.predictionlog;

import static java.util.Objects.requireNonNull;

import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.LogMetricsCatalog;
import dev.coppice.service.catalog.PredictionLog;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What Prometheus is told of the labelled rows: each log's newest hour, day and move that have any. */
@Singleton
public final class LiveGauges {
    private final LogCatalog catalog;
    private final LogMetricsCatalog metrics;
    private final MeterRegistry registry;
    private final Map<Series, Double> values = new ConcurrentHashMap<>();
    private final Map<Series, Gauge> gauges = new HashMap<>();

    private record Series(String name, Tags tags) {}

    LiveGauges(LogCatalog catalog, LogMetricsCatalog metrics, MeterRegistry registry) {
        this.catalog = catalog;
        this.metrics = metrics;
        this.registry = registry;
    }

    public synchronized void refresh() {
        Map<Series, Double> next = new HashMap<>();
        for (PredictionLog log : catalog.list()) {
            for (Span span : Span.values()) {
                Tags tags = Tags.of("model", log.model(), "alias", log.alias(), "by", span.toString());
                metrics.before(log.id(), span, Long.MAX_VALUE, 1).stream()
                        .flatMap(period -> period.versions().stream())
                        .forEach(version -> add(next, tags, version));
            }
        }
        values.putAll(next);
        values.keySet().retainAll(next.keySet());
        for (Series gone : Set.copyOf(gauges.keySet())) {
            if (!next.containsKey(gone)) {
                registry.remove(requireNonNull(gauges.remove(gone)));
            }
        }
        next.keySet().forEach(series -> gauges.computeIfAbsent(series, this::register));
    }

    private static void add(Map<Series, Double> all, Tags period, PeriodMetrics.VersionMetrics version) {
        Tags tags = period.and("version", Integer.toString(version.version()), "role", version.role());
        all.put(new Series("coppice.live.labelled.rows", tags), (double) version.labelledRows());
        version.metrics()
                .forEach((metric, value) ->
                        all.put(new Series("coppice.live.metric", tags.and("metric", metric)), value));
    }

    private Gauge register(Series series) {
        return Gauge.builder(series.name(), () -> values.getOrDefault(series, Double.NaN))
                .tags(series.tags())
                .register(registry);
    }
}
