package dev.coppice.service.serving;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.drift.ColumnDrift;
import dev.coppice.lib.drift.Counts;
import dev.coppice.lib.drift.TrafficCounter;
import dev.coppice.lib.drift.Window;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.service.catalog.DatasetBaseline;
import dev.coppice.service.catalog.DriftAlerts;
import dev.coppice.service.catalog.DriftCounts;
import dev.coppice.service.catalog.ModelVersion;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the rows that versions score, against their baselines, and shares the counts with the other replicas. */
@Singleton
public final class DriftMonitor {
    /** One version that has had traffic here. All but its counter is guarded by the watch. */
    private static final class Watched {
        /** As {@link DatasetBaseline#id}. */
        private final long id;

        private final Baseline baseline;
        private final TrafficCounter counter;
        private final DriftGauges gauges;

        /** The counts that have yet to reach the catalog. They are kept through an outage of the database. */
        private Counts unsaved = Counts.NONE;

        Watched(long id, Baseline baseline, DriftGauges gauges) {
            this.id = id;
            this.baseline = baseline;
            this.counter = new TrafficCounter(baseline);
            this.gauges = gauges;
        }

        Counts collect() {
            unsaved = unsaved.plus(counter.take());
            return unsaved;
        }
    }

    private final ModelDirectory directory;
    private final Baselines baselines;
    private final DriftCounts saved;
    private final DriftAlerts alerts;
    private final MeterRegistry registry;
    private final Window metricsWindow;
    private final Map<ModelVersion, Watched> versions = new ConcurrentHashMap<>();

    DriftMonitor(
            ModelDirectory directory,
            Baselines baselines,
            DriftCounts saved,
            DriftAlerts alerts,
            MeterRegistry registry,
            ServingSettings settings) {
        this.directory = directory;
        this.baselines = baselines;
        this.saved = saved;
        this.alerts = alerts;
        this.registry = registry;
        this.metricsWindow = settings.driftWindow();
    }

    /** Counts a request's rows. It never blocks. */
    void count(ServedVersion served, Matrix features, Matrix predictions, Output output) {
        DatasetBaseline given = baselines.of(served.version());
        Baseline baseline = given == null ? served.model().baseline() : given.baseline();
        if (baseline == null) {
            return;
        }
        long id = DatasetBaseline.id(given);
        Watched watched = versions.get(served.version());
        if (watched == null || watched.id != id) {
            watched = versions.compute(
                    served.version(),
                    (version, earlier) -> earlier != null && earlier.id == id
                            ? earlier
                            : new Watched(
                                    id,
                                    baseline,
                                    earlier == null ? new DriftGauges(registry, version) : earlier.gauges));
        }
        if (output == Output.VALUE) {
            watched.counter.count(features, predictions);
        } else {
            watched.counter.count(features, predictions, served.model().outputStage()::toValues);
        }
    }

    /** All that this replica has counted, and what the others have saved. */
    public synchronized Counts recent(ModelVersion version, long baseline, Window window, Instant now) {
        Watched watched = versions.get(version);
        return saved.recent(version, baseline, window, now)
                .plus(watched == null || watched.id != baseline ? Counts.NONE : watched.collect());
    }

    /** Adds this replica's counts to the catalog's, brings the metrics up to date, and reports any drift. */
    public void save() {
        baselines.follow();
        versions.forEach(this::save);
    }

    private synchronized void save(ModelVersion version, Watched watched) {
        Instant now = Instant.now();
        if (watched.collect().rows() > 0) {
            saved.add(version, watched.id, watched.unsaved, now);
            watched.unsaved = Counts.NONE;
        }
        Counts recent = saved.recent(version, watched.id, metricsWindow, now);
        if (recent.rows() > 0 && directory.has(version)) {
            List<ColumnDrift> columns = ColumnDrift.all(watched.baseline, recent);
            watched.gauges.show(columns, recent.sampledRows());
            alerts.note(version, metricsWindow, recent.sampledRows(), columns, now);
        } else {
            versions.remove(version, watched);
            watched.gauges.remove();
        }
    }
}
