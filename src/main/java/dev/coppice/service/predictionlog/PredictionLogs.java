package dev.coppice.service.predictionlog;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Names;
import dev.coppice.service.catalog.Change;
import dev.coppice.service.catalog.ChangeLog;
import dev.coppice.service.catalog.Database;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.LogSettings;
import dev.coppice.service.catalog.PredictionLog;
import dev.coppice.service.serving.LogWriter;
import dev.coppice.service.serving.ModelDirectory;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Starts, changes, describes and deletes the logs of aliases. */
@Singleton
public final class PredictionLogs {
    private static final double DEFAULT_RETENTION_DAYS = 30;
    private static final Duration FLUSH_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(25);

    /**
     * What an alias is to log. A field that is left out keeps its value.
     *
     * @param percent of the requests, and 100 at first; 0 pauses the log
     * @param retentionDays 30 at first
     * @param id the column of a request that holds its rows' ids
     * @param label the log's column for the labels, {@code label} at first. It cannot change
     * @param dataset the name of the log's dataset, {@code MODEL-ALIAS-log} at first. It cannot change
     */
    public record LogRequest(
            @Nullable Double percent,
            @Nullable Double retentionDays,
            @Nullable String id,
            @Nullable String label,
            @Nullable String dataset,
            @Nullable Boolean explanations) {}

    private final Database database;
    private final ChangeLog changes;
    private final LogCatalog catalog;
    private final LogFiles files;
    private final DatasetCatalog datasets;
    private final ModelDirectory directory;
    private final LogWriter writer;

    PredictionLogs(
            Database database,
            ChangeLog changes,
            LogCatalog catalog,
            LogFiles files,
            DatasetCatalog datasets,
            ModelDirectory directory,
            LogWriter writer) {
        this.database = database;
        this.changes = changes;
        this.catalog = catalog;
        this.files = files;
        this.datasets = datasets;
        this.directory = directory;
        this.writer = writer;
    }

    public PredictionLog get(String model, String alias) {
        return catalog.find(model, alias).orElseThrow(() -> {
            checkAlias(model, alias);
            return new CoppiceException(
                    ErrorCode.NOT_FOUND,
                    "%s@%s has no prediction log. Start one with PUT /api/v1/models/%1$s/aliases/%2$s/log."
                            .formatted(model, alias));
        });
    }

    public PredictionLog put(String model, String alias, LogRequest request) {
        PredictionLog log = database.atomically(() -> {
            checkAlias(model, alias);
            PredictionLog present = catalog.find(model, alias).orElse(null);
            if (present == null) {
                String label = requireNonNullElse(request.label(), "label");
                catalog.add(
                        model,
                        alias,
                        Names.checked(requireNonNullElse(request.dataset(), model + "-" + alias + "-log"), "dataset"),
                        changed(new LogSettings(100, DEFAULT_RETENTION_DAYS, request.id(), label, false), request));
            } else {
                checkKeeps("dataset", present.dataset(), request.dataset());
                checkKeeps("label", present.settings().label(), request.label());
                catalog.configure(present.id(), changed(present.settings(), request));
            }
            PredictionLog saved = get(model, alias);
            if (present == null || !present.settings().equals(saved.settings())) {
                changes.record(
                        Change.Action.LOG_SAVED,
                        model,
                        Map.of("alias", alias, "dataset", saved.dataset(), "settings", saved.settings()));
            }
            return saved;
        });
        writer.follow();
        return log;
    }

    private void checkAlias(String model, String alias) {
        var _ = directory.find(model).orElseGet(() -> directory.entry(model)).move(alias);
    }

    private static LogSettings changed(LogSettings present, LogRequest request) {
        return new LogSettings(
                requireNonNullElse(request.percent(), present.percent()),
                requireNonNullElse(request.retentionDays(), present.retentionDays()),
                request.id() != null ? request.id() : present.id(),
                present.label(),
                requireNonNullElse(request.explanations(), present.explanations()));
    }

    private static void checkKeeps(String field, String present, @Nullable String asked) {
        if (asked != null && !asked.equals(present)) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot change the log's '%s' from '%s'. Delete the log and start another."
                            .formatted(field, present));
        }
    }

    /** Deletes a log with its rows, labels and metrics, unless an unfinished job reads it. */
    public void delete(String model, String alias) {
        var _ = database.atomically(() -> {
            PredictionLog log = get(model, alias);
            files.retireAll(log.id());
            catalog.delete(log.id());
            changes.record(Change.Action.LOG_DELETED, model, Map.of("alias", alias));
            if (datasets.origin(log.dataset()).isPresent()) {
                datasets.delete(log.dataset());
            }
            return log;
        });
        writer.follow();
        datasets.dropUnusedSnapshots();
    }

    /** Returns once the dataset and the metrics have this replica's rows, and all rows and labels that were staged. */
    public PredictionLog flush(String model, String alias) {
        long id = get(model, alias).id();
        writer.flush();
        long asked = catalog.askFlush(id);
        Instant deadline = Instant.now().plus(FLUSH_TIMEOUT);
        while (true) {
            PredictionLog log = get(model, alias);
            if (log.id() != id || log.flushesDone() >= asked) {
                if (log.lastError() != null) {
                    throw new CoppiceException(ErrorCode.UNAVAILABLE, "Cannot compact the log. " + log.lastError());
                }
                return log;
            }
            if (Instant.now().isAfter(deadline)) {
                throw new CoppiceException(
                        ErrorCode.TIMED_OUT,
                        "The log has not been compacted within two minutes. It has much to take in, or no replica runs jobs. Nothing is lost.");
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }
}
