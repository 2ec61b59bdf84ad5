package dev.coppice.service.api.models;

import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.service.catalog.LogFiles;
import dev.coppice.service.catalog.LogFiles.Kind;
import dev.coppice.service.catalog.LogSettings;
import dev.coppice.service.catalog.PredictionLog;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An alias's prediction log, over all replicas.
 *
 * @param rows those that its dataset has, of which {@code labelledRows} have a label
 * @param labels the ids whose label it holds, whether or not a row has them
 * @param pendingRows stored, and waiting for its next pass, as are {@code pendingLabels}
 * @param loggedRows since it was started, as are {@code droppedRows}
 * @param lastError why its last pass failed, if it did
 */
public record LogView(
        String model,
        String alias,
        String dataset,
        double percent,
        double retentionDays,
        @Nullable String id,
        String label,
        boolean explanations,
        long rows,
        long labelledRows,
        long labels,
        long pendingRows,
        long pendingLabels,
        long loggedRows,
        long droppedRows,
        @Nullable String lastError,
        @Nullable List<String> warnings) {

    static LogView of(PredictionLog log, List<LogFiles.Entry> files, List<String> warnings) {
        ToLongFunction<Kind> rows = kind ->
                LogFiles.only(kind, files).stream().mapToLong(LogFile::rows).sum();
        LogSettings settings = log.settings();
        return new LogView(
                log.model(),
                log.alias(),
                log.dataset(),
                settings.percent(),
                settings.retentionDays(),
                settings.id(),
                settings.label(),
                settings.explanations(),
                rows.applyAsLong(Kind.ROWS),
                LogFiles.only(Kind.ROWS, files).stream()
                        .mapToLong(LogFile::labelled)
                        .sum(),
                rows.applyAsLong(Kind.LABELS),
                rows.applyAsLong(Kind.STAGED_ROWS),
                rows.applyAsLong(Kind.STAGED_LABELS),
                log.loggedRows(),
                log.droppedRows(),
                log.lastError(),
                warnings.isEmpty() ? null : warnings);
    }
}
