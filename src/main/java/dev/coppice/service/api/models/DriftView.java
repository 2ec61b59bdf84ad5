package dev.coppice.service.api.models;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.drift.ColumnDrift;
import dev.coppice.lib.drift.Counts;
import dev.coppice.lib.drift.DriftStatus;
import dev.coppice.lib.drift.Window;
import dev.coppice.service.catalog.DatasetBaseline;
import dev.coppice.service.serving.ServedVersion;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A version's recent traffic, on all replicas, beside its baseline.
 *
 * @param sampledRows how many of the {@code rows} the histograms rest on, of which a verdict needs {@code minRows}
 * @param drifted the names of the features that have
 * @param baseline where it came from, unless that is the version's bundle
 */
public record DriftView(
        String model,
        int version,
        DriftStatus status,
        String detail,
        Window window,
        Instant since,
        long rows,
        long sampledRows,
        int minRows,
        List<String> drifted,
        List<ColumnDrift> features,
        @Nullable ColumnDrift prediction,
        @Nullable BaselineSource baseline) {
    public record BaselineSource(String job, String dataset) {}

    static DriftView of(
            ServedVersion served, @Nullable DatasetBaseline given, Window window, Instant now, Counts counts) {
        Baseline baseline = given == null ? served.model().baseline() : given.baseline();
        List<ColumnDrift> columns = baseline == null ? List.of() : ColumnDrift.all(baseline, counts);
        List<ColumnDrift> features = columns.subList(0, Math.max(0, columns.size() - 1));
        DriftStatus status = status(columns);
        return new DriftView(
                served.version().model(),
                served.version().version(),
                status,
                detail(status, columns, counts, window, given == null ? null : "the dataset '" + given.dataset() + "'"),
                window,
                window.start(now),
                counts.rows(),
                counts.sampledRows(),
                ColumnDrift.MIN_ROWS,
                names(features, DriftStatus.DRIFTED),
                features,
                columns.isEmpty() ? null : columns.getLast(),
                given == null ? null : new BaselineSource(Long.toString(given.job()), given.dataset()));
    }

    /** A version is stable only if all of it is known to be. */
    private static DriftStatus status(List<ColumnDrift> columns) {
        return Stream.of(DriftStatus.DRIFTED, DriftStatus.TOO_FEW_ROWS, DriftStatus.STABLE)
                .filter(status -> !names(columns, status).isEmpty())
                .findFirst()
                .orElse(DriftStatus.NO_BASELINE);
    }

    private static String detail(
            DriftStatus status, List<ColumnDrift> columns, Counts counts, Window window, @Nullable String dataset) {
        List<String> names = names(columns, status);
        String some = String.join(", ", names.subList(0, Math.min(5, names.size())))
                + (names.size() > 5 ? " and " + (names.size() - 5) + " more" : "");
        return switch (status) {
            case NO_BASELINE ->
                "This version has no baseline: it was imported from a library's file, or trained by an"
                        + " earlier release. A 'baseline' job gives it one from a dataset.";
            case DRIFTED ->
                "In the last %s, traffic differs from %s in: %s."
                        .formatted(window, requireNonNullElse(dataset, "training"), some);
            case STABLE ->
                "In the last %s, traffic is like %s."
                        .formatted(window, requireNonNullElse(dataset, "the training rows"));
            case TOO_FEW_ROWS ->
                counts.sampledRows() < ColumnDrift.MIN_ROWS
                        ? "Too few rows to tell: %d were sampled in the last %s, and it takes %d."
                                .formatted(counts.sampledRows(), window, ColumnDrift.MIN_ROWS)
                        : "Too few rows, of traffic or of training, to tell drift from chance in: " + some + ".";
        };
    }

    private static List<String> names(List<ColumnDrift> columns, DriftStatus status) {
        return columns.stream()
                .filter(column -> column.status() == status)
                .map(ColumnDrift::name)
                .toList();
    }
}
