package dev.coppice.service.catalog;

import dev.coppice.lib.drift.ColumnDrift;
import dev.coppice.lib.drift.DriftStatus;
import dev.coppice.lib.drift.Window;
import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;

/**
 * Reports a version's drift once, whichever replicas see it. It is reported again only when the rows that the last report
 * rested on have left the window, so an index that hovers at its threshold makes no stream of events.
 */
@Singleton
public final class DriftAlerts {
    /** A report of drift. {@code features} is empty if only the prediction had drifted. */
    public record DriftAlert(String model, int version, Instant reportedAt, List<String> features) {}

    private final Database database;
    private final WebhookOutbox outbox;

    DriftAlerts(Database database, WebhookOutbox outbox) {
        this.database = database;
        this.outbox = outbox;
    }

    /** {@code columns} are the features, and then the prediction. */
    public void note(ModelVersion version, Window window, long sampledRows, List<ColumnDrift> columns, Instant now) {
        if (columns.stream().noneMatch(DriftAlerts::drifted) || reported(version, window, now)) {
            return;
        }
        List<String> features = columns.subList(0, columns.size() - 1).stream()
                .filter(DriftAlerts::drifted)
                .map(ColumnDrift::name)
                .toList();
        database.change(handle -> {
            boolean first = !reported(version, window, now)
                    && handle.execute(
                                    "INSERT INTO drift_alerts (model, version, reported_at, features)"
                                            + " SELECT model, version, ?, ? FROM model_versions WHERE model = ? AND version = ?"
                                            + " ON CONFLICT (model, version) DO UPDATE SET reported_at = excluded.reported_at, features = excluded.features",
                                    now.toEpochMilli(),
                                    Json.write(features),
                                    version.model(),
                                    version.version())
                            == 1;
            if (first) {
                outbox.record(new EventData.DriftDetected(
                        version.model(), version.version(), window, sampledRows, features, drifted(columns.getLast())));
            }
        });
    }

    /** The reports whose rows are still in the window, newest first. */
    public List<DriftAlert> recent(Window window, Instant now) {
        return database.read(handle -> handle.select(
                        "SELECT model, version, reported_at, features FROM drift_alerts WHERE reported_at >= ?"
                                + " ORDER BY reported_at DESC, model, version",
                        window.start(now).toEpochMilli())
                .map((row, _) -> new DriftAlert(
                        row.getString(1),
                        row.getInt(2),
                        Instant.ofEpochMilli(row.getLong(3)),
                        List.of(Json.read(row.getString(4), String[].class))))
                .list());
    }

    private static boolean drifted(ColumnDrift column) {
        return column.status() == DriftStatus.DRIFTED;
    }

    private boolean reported(ModelVersion version, Window window, Instant now) {
        return database.read(handle -> handle.select(
                        "SELECT 1 FROM drift_alerts WHERE model = ? AND version = ? AND reported_at >= ?",
                        version.model(),
                        version.version(),
                        window.start(now).toEpochMilli())
                .mapTo(int.class)
                .findOne()
                .isPresent());
    }
}
