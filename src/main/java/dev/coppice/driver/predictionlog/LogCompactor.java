package dev.coppice.driver.predictionlog;

import dev.coppice.driver.predictionlog.LogStore.Table;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.predictionlog.LogColumns;
import dev.coppice.messages.predictionlog.LogCompaction;
import dev.coppice.messages.predictionlog.LogFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One pass over a log. Files never change, so one with a row to relabel, widen or delete is written again. After it each
 * id stands once among the labels, and every row has its id's label.
 */
public final class LogCompactor {
    /** What one late label can cost: a file of so many values is written again. */
    private static final long PART_VALUES = 1 << 24;

    /** A last file below this size always takes in the new rows. */
    private static final long SMALL_PART_ROWS = 1 << 14;

    private final LogCompaction plan;
    private final DuckDb db;
    private final LogStore store;
    private final Schema labelSchema;
    private final Schema rowSchema;
    private final ChangedPeriods changed = new ChangedPeriods();

    private LogCompactor(LogCompaction plan, DuckDb db, Storage storage) {
        this.plan = plan;
        this.db = db;
        store = new LogStore(db, storage, plan.folder(), plan.label());
        rowSchema = LogColumns.unite(
                Stream.concat(plan.rows().all(), plan.labels().all()).map(LogFile::schema));
        labelSchema = LogColumns.labels(rowSchema.require(plan.label(), "the log"));
    }

    /** The plan has at least one file. */
    public static LogCompaction.Done run(LogCompaction plan, Storage storage, FrameSettings settings) {
        try (DuckDb db = DuckDb.open(settings, () -> {})) {
            return new LogCompactor(plan, db, storage).run();
        }
    }

    private LogCompaction.Done run() {
        Table sent = lastOfEachId();
        List<LogFile> labels = compactLabels(sent);
        List<LogFile> rows = compactRows(sent, labels);
        return new LogCompaction.Done(rows, labels, new LogMetrics(plan, db, store).measure(rows, changed));
    }

    /** The staged labels, with those that take one back. */
    private Table lastOfEachId() {
        Table all = store.create(labelSchema);
        store.loadStaged(all, plan.labels().staged(), "true");
        Table last = store.create(labelSchema);
        db.execute("INSERT INTO %1$s FROM %2$s WHERE rowid IN (SELECT max(rowid) FROM %2$s GROUP BY %3$s)"
                .formatted(last.name(), all.name(), all.column(LogColumns.ID)));
        store.drop(all);
        return last;
    }

    private List<LogFile> compactLabels(Table sent) {
        List<LogFile> parts = plan.labels().parts();
        int merged = firstMerged(plan.labels(), labelSchema);
        Function<Table, String> kept = table -> unexpired(table) + " AND NOT " + hasIdIn(table, sent);
        List<LogFile> result = new ArrayList<>();
        for (LogFile part : parts.subList(0, merged)) {
            Table like = new Table("part", labelSchema);
            if (isStale(part) || (hasLabels() && store.has(like, part, hasIdIn(like, sent)))) {
                Table table = store.create(labelSchema);
                store.load(table, part, kept.apply(table));
                result.addAll(write(table));
            } else {
                result.add(part);
            }
        }
        Table tail = store.create(labelSchema);
        parts.subList(merged, parts.size()).forEach(part -> store.load(tail, part, kept.apply(tail)));
        db.execute("INSERT INTO %s FROM %s WHERE %s IS NOT NULL AND %s"
                .formatted(tail.name(), sent.name(), sent.column(plan.label()), unexpired(sent)));
        result.addAll(write(tail));
        return result;
    }

    private List<LogFile> compactRows(Table sent, List<LogFile> labels) {
        List<LogFile> parts = plan.rows().parts();
        int merged = firstMerged(plan.rows(), rowSchema);
        List<LogFile> result = new ArrayList<>();
        for (LogFile part : parts.subList(0, merged)) {
            Table like = new Table("part", labelSchema);
            String differs = "EXISTS (SELECT 1 FROM %s WHERE %s)".formatted(sent.name(), getsOtherLabel(like, sent));
            if (isStale(part) || (hasLabels() && store.has(like, part, differs))) {
                Table table = store.create(columnsOf(Stream.of(part)));
                store.load(table, part, unexpired(table));
                relabel(table, sent);
                result.addAll(write(table));
            } else {
                result.add(part);
            }
        }
        if (!plan.rows().staged().isEmpty()) {
            result.addAll(takeIn(parts.subList(merged, parts.size()), sent, labels));
        }
        return result;
    }

    /** Writes the staged rows, behind those of the last files. */
    private List<LogFile> takeIn(List<LogFile> last, Table sent, List<LogFile> labels) {
        if (last.isEmpty() && needsNoChange(plan.rows().staged(), labels)) {
            return inParts(plan.rows().staged()).stream().map(store::convert).toList();
        }
        Table table = store.create(columnsOf(Stream.concat(last.stream(), plan.rows().staged().stream())));
        last.forEach(part -> store.load(table, part, unexpired(table)));
        store.loadStaged(table, plan.rows().staged(), unexpired(table));
        Table earlier = store.create(labelSchema);
        labels.forEach(part -> store.load(earlier, part, hasIdIn(earlier, table)));
        relabel(table, sent);
        relabel(table, earlier);
        store.drop(earlier);
        return write(table);
    }

    /** Labels come late, so this is the usual case in a busy log. */
    private boolean needsNoChange(List<LogFile> staged, List<LogFile> labels) {
        Schema schema = columnsOf(staged.stream());
        if (!staged.stream()
                .allMatch(file -> file.schema().equals(schema)
                        && file.first() >= plan.keepFrom()
                        && file.rows() <= partRows(schema))) {
            return false;
        }
        if (labels.isEmpty()) {
            return true;
        }
        Table ids = store.create(new Schema(List.of(LogColumns.ID)));
        store.loadStaged(ids, staged, "true");
        Table like = new Table("part", ids.schema());
        boolean labelled = labels.stream().anyMatch(part -> store.has(like, part, hasIdIn(like, ids)));
        store.drop(ids);
        return !labelled;
    }

    /** Runs of files that each make one part. */
    private static List<List<LogFile>> inParts(List<LogFile> staged) {
        List<List<LogFile>> parts = new ArrayList<>();
        long room = 0;
        for (LogFile file : staged) {
            if (file.rows() > room) {
                parts.add(new ArrayList<>());
                room = partRows(file.schema());
            }
            parts.getLast().add(file);
            room -= file.rows();
        }
        return parts;
    }

    private void relabel(Table rows, Table labels) {
        String matches = getsOtherLabel(rows, labels);
        List<Map.Entry<Long, Long>> periods = db.list(
                "SELECT DISTINCT epoch_ms(date_trunc('hour', %s)), %s FROM %s, %s WHERE %s"
                        .formatted(
                                rows.column(LogColumns.TIME),
                                rows.column(LogColumns.MOVE),
                                rows.name(),
                                labels.name(),
                                matches),
                row -> Map.entry(row.getLong(1), row.getLong(2)));
        periods.forEach(period -> changed.add(period.getKey(), period.getValue()));
        if (!periods.isEmpty()) {
            db.execute("UPDATE %s SET %s = %s FROM %s WHERE %s"
                    .formatted(
                            rows.name(),
                            SplitSql.column(rows.schema().indexOf(plan.label())),
                            labels.column(plan.label()),
                            labels.name(),
                            matches));
        }
    }

    /**
     * Where the files start that are merged with the staged rows. A file joins when it is at most twice as large as
     * what follows it, so small files halve in size, and a row is written again only a few times. One that is a quarter
     * full never joins, so a busy log writes each row once.
     */
    private static int firstMerged(LogCompaction.Table table, Schema schema) {
        long rows = table.staged().stream().mapToLong(LogFile::rows).sum();
        int first = table.parts().size();
        while (rows > 0 && first > 0) {
            long more = table.parts().get(first - 1).rows();
            if (more > Math.clamp(2 * rows, SMALL_PART_ROWS, Math.max(SMALL_PART_ROWS, partRows(schema) / 4))) {
                break;
            }
            rows += more;
            first--;
        }
        return first;
    }

    private static long partRows(Schema schema) {
        return Math.clamp(PART_VALUES / schema.size(), SMALL_PART_ROWS, 1 << 20);
    }

    private List<LogFile> write(Table table) {
        return store.write(table, partRows(table.schema()));
    }

    /** The columns that these files have, in the types of the whole log. */
    private Schema columnsOf(Stream<LogFile> files) {
        return new Schema(LogColumns.unite(files.map(LogFile::schema)).names().stream()
                .map(name -> rowSchema.require(name, "the log"))
                .toList());
    }

    private boolean isStale(LogFile part) {
        return part.first() < plan.rewriteBefore()
                || !columnsOf(Stream.of(part)).equals(part.schema());
    }

    private boolean hasLabels() {
        return !plan.labels().staged().isEmpty();
    }

    private String unexpired(Table table) {
        return "epoch_us(" + table.column(LogColumns.TIME) + ") >= " + plan.keepFrom();
    }

    private static String hasIdIn(Table table, Table others) {
        return "EXISTS (SELECT 1 FROM %s WHERE %s = %s)"
                .formatted(others.name(), others.column(LogColumns.ID), table.column(LogColumns.ID));
    }

    private String getsOtherLabel(Table rows, Table labels) {
        return "%s = %s AND %s IS DISTINCT FROM %s"
                .formatted(
                        rows.column(LogColumns.ID),
                        labels.column(LogColumns.ID),
                        rows.column(plan.label()),
                        labels.column(plan.label()));
    }
}
