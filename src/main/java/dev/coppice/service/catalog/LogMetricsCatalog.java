package dev.coppice.service.catalog;

import dev.coppice.lib.json.Json;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** The metrics of logs by period. They hold nobody's data, so they outlast the rows that they were measured on. */
@Singleton
public final class LogMetricsCatalog {
    private final Database database;

    LogMetricsCatalog(Database database) {
        this.database = database;
    }

    /** Replaces a period's metrics. One that has no labelled rows is removed. */
    public void put(long log, PeriodMetrics period) {
        String span = period.span().name();
        database.change(handle -> {
            handle.execute(
                    "DELETE FROM log_metrics WHERE log_id = ? AND span = ? AND period_key = ?",
                    log,
                    span,
                    period.key());
            if (!period.versions().isEmpty()) {
                handle.execute(
                        "INSERT INTO log_metrics (log_id, span, period_key, document) VALUES (?, ?, ?, ?)",
                        log,
                        span,
                        period.key(),
                        Json.write(period));
            }
        });
    }

    public Optional<PeriodMetrics> find(long log, Span span, long key) {
        return before(log, span, key + 1, 1).stream()
                .filter(period -> period.key() == key)
                .findAny();
    }

    /** The periods whose key is below this one, newest first. */
    public List<PeriodMetrics> before(long log, Span span, long key, int limit) {
        return database.read(handle -> handle.select(
                        "SELECT document FROM log_metrics WHERE log_id = ? AND span = ? AND period_key < ?"
                                + " ORDER BY period_key DESC LIMIT ?",
                        log,
                        span.name(),
                        key,
                        limit)
                .map((row, _) -> Json.read(row.getString(1), PeriodMetrics.class))
                .list());
    }
}
