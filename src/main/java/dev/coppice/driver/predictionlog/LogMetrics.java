package dev.coppice.driver.predictionlog;

import static java.util.Objects.requireNonNull;

import dev.coppice.driver.predictionlog.LogStore.Table;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.Scores;
import dev.coppice.messages.predictionlog.LogColumns;
import dev.coppice.messages.predictionlog.LogCompaction;
import dev.coppice.messages.predictionlog.LogFile;
import dev.coppice.messages.predictionlog.LoggedVersion;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Estimate;
import dev.coppice.messages.predictionlog.PeriodMetrics.Span;
import dev.coppice.messages.predictionlog.PeriodMetrics.VersionMetrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures a log's labelled rows with the metrics of training and of {@code evaluate}, one period at a time. */
final class LogMetrics {
    private static final List<String> ROLES = List.of("main", "canary", "shadow");

    private final LogCompaction plan;
    private final DuckDb db;
    private final LogStore store;

    LogMetrics(LogCompaction plan, DuckDb db, LogStore store) {
        this.plan = plan;
        this.db = db;
        this.store = store;
    }

    /** Every changed period, from all of its rows. One that has lost its last label has no versions. */
    List<PeriodMetrics> measure(List<LogFile> parts, ChangedPeriods changed) {
        if (changed.keys(Span.MOVE).isEmpty()) {
            return List.of();
        }
        Table rows = store.create(columns());
        String labelled = "%s IS NOT NULL AND %s <> '%s'"
                .formatted(rows.column(plan.label()), rows.column(LogColumns.ROLE), LogColumns.EXPLAINED);
        parts.stream().filter(changed::reach).forEach(part -> store.load(rows, part, labelled));
        List<Integer> present = db.list(
                "SELECT DISTINCT " + rows.column(LogColumns.VERSION) + " FROM " + rows.name(), row -> row.getInt(1));
        List<PeriodMetrics> periods = new ArrayList<>();
        for (Span span : Span.values()) {
            Map<Long, List<VersionMetrics>> found = new TreeMap<>();
            changed.keys(span).forEach(key -> found.put(key, new ArrayList<>()));
            plan.versions().stream()
                    .filter(version -> present.contains(version.version())
                            && !version.metrics().isEmpty())
                    .forEach(version -> measure(rows, version, span, found));
            found.forEach((key, versions) -> {
                versions.sort(Comparator.comparingInt((VersionMetrics each) -> ROLES.indexOf(each.role()))
                        .thenComparingInt(VersionMetrics::version));
                periods.add(new PeriodMetrics(span, key, versions, span == Span.MOVE ? compare(rows, key) : null));
            });
        }
        store.drop(rows);
        return periods;
    }

    /** The label is read as text, which each version then codes by its own classes. */
    private Schema columns() {
        return LogColumns.unite(Stream.concat(
                Stream.of(
                        new Schema(LogColumns.LEADING),
                        new Schema(List.of(new Column(plan.label(), ColumnType.STRING)))),
                plan.versions().stream().map(version -> new Schema(outputs(version)))));
    }

    private static List<Column> outputs(LoggedVersion version) {
        return version.outputs().stream()
                .map(name -> new Column(name, ColumnType.DOUBLE))
                .toList();
    }

    /** The rows come in order, so that one classifier's histogram is held at a time. */
    private void measure(Table rows, LoggedVersion version, Span span, Map<Long, List<VersionMetrics>> periods) {
        String period = span == Span.MOVE
                ? rows.column(LogColumns.MOVE)
                : "epoch_ms(date_trunc('%s', %s))".formatted(span, rows.column(LogColumns.TIME));
        String role =
                "list_position(['%s'], %s) - 1".formatted(String.join("', '", ROLES), rows.column(LogColumns.ROLE));
        String wanted = "%s IN (SELECT unnest(%s)) ORDER BY 1".formatted(period, periods.keySet());
        Runs runs = new Runs(version, periods);
        read(rows, version, "%s * %d + %s".formatted(period, ROLES.size(), role), wanted, (keys, batch) -> {
            for (int from = 0, to = 0; from < batch.rows(); from = to) {
                while (to < batch.rows() && keys[to] == keys[from]) {
                    to++;
                }
                runs.add(
                        keys[from],
                        predicted(version, batch, IntStream.range(from, to).toArray()));
            }
        });
        runs.end();
    }

    /** Adds up one version's rows, which come by their period and role. */
    private static final class Runs {
        private final LoggedVersion version;
        private final Map<Long, List<VersionMetrics>> periods;
        private @Nullable Scores scores;
        private long key;

        Runs(LoggedVersion version, Map<Long, List<VersionMetrics>> periods) {
            this.version = version;
            this.periods = periods;
        }

        void add(long next, Predicted rows) {
            if (scores == null || next != key) {
                end();
                key = next;
                scores = new Scores(measureOf(version));
            }
            scores.add(rows);
        }

        void end() {
            Scores.Sums sums = scores == null ? null : scores.sums();
            if (sums != null && sums.rows() > 0) {
                requireNonNull(periods.get(key / ROLES.size()))
                        .add(new VersionMetrics(
                                version.version(), ROLES.get((int) (key % ROLES.size())), sums.rows(), sums.metrics()));
            }
        }
    }

    private PeriodMetrics.@Nullable Comparison compare(Table rows, long move) {
        LogCompaction.Canary canary = plan.canary();
        return canary == null || canary.move() != move
                ? null
                : new PeriodMetrics.Comparison(
                        estimate(rows, canary, canary.main()), estimate(rows, canary, canary.canary()));
    }

    /**
     * An id that was predicted again is no new evidence, so it counts once. Rows that were routed together need not be
     * independent, so they fall into the same group of the jackknife.
     */
    private Estimate estimate(Table rows, LogCompaction.Canary canary, int number) {
        LoggedVersion version = plan.versions().stream()
                .filter(each -> each.version() == number)
                .findAny()
                .orElse(null);
        if (version == null) {
            return Estimate.NONE;
        }
        String group = rows.column(LogColumns.GROUP);
        String firsts = "%s = %d QUALIFY row_number() OVER (PARTITION BY %s ORDER BY %s, rowid) = 1 ORDER BY 1"
                .formatted(
                        rows.column(LogColumns.MOVE),
                        canary.move(),
                        rows.column(LogColumns.ID),
                        rows.column(LogColumns.TIME));
        MetricEstimator estimator = new MetricEstimator(
                measureOf(version).only(List.of(canary.metric())),
                version.outputs().size());
        read(rows, version, group, firsts, (groups, batch) -> {
            float[] labels =
                    labels(version, batch, IntStream.range(0, batch.rows()).toArray());
            int[] known = IntStream.range(0, labels.length)
                    .filter(row -> !Float.isNaN(labels[row]))
                    .toArray();
            estimator.add(
                    predicted(version, batch, known),
                    IntStream.of(known).mapToLong(row -> groups[row]).toArray());
        });
        return estimator.estimate();
    }

    /** Streams one version's rows as a whole number, the label and the values. {@code rest} starts with a condition. */
    private void read(Table rows, LoggedVersion version, String key, String rest, BiConsumer<long[], Batch> sink) {
        List<Column> columns = new ArrayList<>(List.of(LogColumns.GROUP, new Column(plan.label(), ColumnType.STRING)));
        columns.addAll(outputs(version));
        db.batches(
                "SELECT CAST(%s AS BIGINT), %s FROM %s WHERE %s = %d AND %s"
                        .formatted(
                                key,
                                columns.stream().skip(1).map(rows::column).collect(Collectors.joining(", ")),
                                rows.name(),
                                rows.column(LogColumns.VERSION),
                                version.version(),
                                rest),
                new Schema(columns),
                batch -> {
                    sink.accept(((Values.Longs) batch.columns().getFirst()).values(), batch);
                    return true;
                });
    }

    private static Predicted predicted(LoggedVersion version, Batch batch, int[] rows) {
        int outputs = version.outputs().size();
        float[] values = new float[rows.length * outputs];
        for (int output = 0; output < outputs; output++) {
            double[] column = ((Values.Doubles) batch.columns().get(2 + output)).values();
            for (int i = 0; i < rows.length; i++) {
                values[i * outputs + output] = (float) column[rows[i]];
            }
        }
        return new Predicted(values, labels(version, batch, rows), null);
    }

    private static float[] labels(LoggedVersion version, Batch batch, int[] rows) {
        Values.Strings texts = (Values.Strings) batch.columns().get(1);
        float[] labels = new float[rows.length];
        for (int i = 0; i < rows.length; i++) {
            labels[i] = (float) version.code(requireNonNull(texts.values()[rows[i]]));
        }
        return labels;
    }

    private static Measure measureOf(LoggedVersion version) {
        return new Measure(version.kind(), version.threshold(), version.metrics(), version.params());
    }
}
