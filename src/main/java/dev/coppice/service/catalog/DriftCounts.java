package dev.coppice.service.catalog;

import dev.coppice.lib.drift.Counts;
import dev.coppice.lib.drift.Window;
import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.time.Instant;

/** The counts of versions' recent traffic, to which every replica adds. They go with their version. */
@Singleton
public final class DriftCounts {
    private final Database database;

    DriftCounts(Database database) {
        this.database = database;
    }

    /** Adds to the present period of each window, and deletes the periods that have left it. Counts by the bins of a baseline that has been replaced are dropped. */
    public void add(ModelVersion version, long baseline, Counts more, Instant now) {
        database.change(handle -> {
            for (Window window : Window.values()) {
                long period = window.periodOf(now).toEpochMilli();
                handle.execute(
                        "INSERT INTO drift_counts (model, version, span, starts_at, counts, baseline)"
                                + " SELECT model, version, ?, ?, ?, ? FROM model_versions v WHERE model = ? AND version = ?"
                                + " AND ? = coalesce((SELECT job_id FROM drift_baselines b WHERE b.model = v.model AND b.version = v.version), 0)"
                                + " ON CONFLICT (model, version, span, starts_at) DO UPDATE SET counts = excluded.counts",
                        window.name(),
                        period,
                        Json.write(
                                sum(version, baseline, window, period, period).plus(more)),
                        baseline,
                        version.model(),
                        version.version(),
                        baseline);
                handle.execute(
                        "DELETE FROM drift_counts WHERE model = ? AND span = ? AND starts_at < ?",
                        version.model(),
                        window.name(),
                        window.start(now).toEpochMilli());
            }
        });
    }

    public Counts recent(ModelVersion version, long baseline, Window window, Instant now) {
        return sum(version, baseline, window, window.start(now).toEpochMilli(), Long.MAX_VALUE);
    }

    private Counts sum(ModelVersion version, long baseline, Window window, long first, long last) {
        return database.read(handle -> handle.select(
                        "SELECT counts FROM drift_counts WHERE model = ? AND version = ? AND baseline = ? AND span = ? AND starts_at BETWEEN ? AND ?",
                        version.model(),
                        version.version(),
                        baseline,
                        window.name(),
                        first,
                        last)
                .map((row, _) -> Json.read(row.getString(1), Counts.class))
                .reduce(Counts.NONE, Counts::plus));
    }
}
