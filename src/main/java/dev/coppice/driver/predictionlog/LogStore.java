package dev.coppice.driver.predictionlog;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.binding.TempTable;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.ParquetCopy;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.predictionlog.LogColumns;
import dev.coppice.messages.predictionlog.LogFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Moves rows between a log's files and DuckDB's tables, which spill. For one thread at a time. */
final class LogStore {
    /** A table whose columns are named by their positions, so that no user's name is ever SQL. */
    record Table(String name, Schema schema) {
        String column(String column) {
            return name + "." + SplitSql.column(schema.indexOf(column));
        }

        String column(Column column) {
            return column(column.name());
        }
    }

    private final DuckDb db;
    private final Storage storage;
    private final Location folder;
    private final String label;
    private int written;

    LogStore(DuckDb db, Storage storage, Location folder, String label) {
        this.db = db;
        this.storage = storage;
        this.folder = folder;
        this.label = label;
    }

    Table create(Schema schema) {
        Table table = new Table(TempTable.freshName(), schema);
        db.execute("CREATE TEMP TABLE %s (%s)"
                .formatted(
                        table.name(), each(schema, (name, column) -> name + " " + LogFile.storedType(column.type()))));
        return table;
    }

    void drop(Table table) {
        db.dropTable(table.name());
    }

    /** Appends the rows of Arrow files that meet a condition, in order. The condition is on the table's columns. */
    void loadStaged(Table table, List<LogFile> files, String condition) {
        for (int from = 0, to = 0; from < files.size(); from = to) {
            Schema schema = files.get(from).schema();
            while (to < files.size() && files.get(to).schema().equals(schema)) {
                to++;
            }
            stream(table, files.subList(from, to), relation -> insert(table, relation, condition));
        }
    }

    /** Stores Arrow files of one schema, which have no labels, as one Parquet file. No table holds their rows meanwhile. */
    LogFile convert(List<LogFile> staged) {
        Table like = new Table("staged", staged.getFirst().schema());
        Path local = db.scratch().fresh();
        stream(like, staged, relation -> copy(like.schema(), relation, local));
        return store(
                local,
                like.schema(),
                staged.stream().mapToLong(LogFile::first).min().orElseThrow(),
                staged.stream().mapToLong(LogFile::last).max().orElseThrow(),
                0,
                List.of());
    }

    /** Only the table's columns are decoded. The files have one schema. */
    private void stream(Table like, List<LogFile> files, Consumer<String> use) {
        Snapshot snapshot = LogFile.snapshot(FileFormat.ARROW, files);
        List<Split> splits = Splits.wholeFiles(snapshot);
        Schema read = shared(like, files.getFirst());
        SplitFiles sources = new SplitFiles(storage, snapshot, splits, db::throwIfCancelled);
        try (SplitSql rows = SplitSql.streamed(db, sources, splits, read.names(), SplitSql.Reads.ONCE)) {
            use.accept(as(like, rows.relation(), read));
            var _ = rows.read();
        }
    }

    private static Schema shared(Table table, LogFile file) {
        return new Schema(file.schema().columns().stream()
                .filter(column -> table.schema().indexOf(column.name()) >= 0)
                .toList());
    }

    /** The same for a Parquet file. */
    void load(Table table, LogFile part, String condition) {
        var _ = query(table, part, relation -> insert(table, relation, condition));
    }

    /** Whether a Parquet file has a row that meets a condition on the table's columns. The table does not change. */
    boolean has(Table like, LogFile part, String condition) {
        UnaryOperator<String> count =
                relation -> "SELECT count(*) FROM (SELECT 1 FROM %s WHERE %s LIMIT 1)".formatted(relation, condition);
        return query(like, part, relation -> db.longs(count.apply(relation), 1)[0]) > 0;
    }

    private long insert(Table table, String relation, String condition) {
        return db.update("INSERT INTO %s SELECT * FROM %s WHERE %s".formatted(table.name(), relation, condition));
    }

    /** Only the table's columns are read, or fetched from a cloud. */
    private long query(Table like, LogFile part, ToLongFunction<String> use) {
        Snapshot snapshot = LogFile.snapshot(FileFormat.PARQUET, List.of(part));
        List<Split> whole = Splits.wholeFiles(snapshot);
        Schema read = shared(like, part);
        SplitFiles source = new SplitFiles(storage, snapshot, whole, db::throwIfCancelled);
        try (SplitSql rows = SplitSql.parquet(db, source, whole.getFirst(), read.names())) {
            return use.applyAsLong(as(like, rows.relation(), read));
        }
    }

    /** A relation under the table's name, with its columns and their types. */
    private static String as(Table table, String relation, Schema own) {
        String columns = each(table.schema(), (name, column) -> {
            int at = own.indexOf(column.name());
            String value = at < 0 ? "NULL" : "source." + SplitSql.column(at);
            if (at >= 0 && own.columns().get(at).type() == ColumnType.DOUBLE && column.type() == ColumnType.STRING) {
                // A version that takes text gets 7 as "7", and not as "7.0".
                value = "regexp_replace(CAST(" + value + " AS VARCHAR), '\\.0$', '')";
            }
            return "CAST(%s AS %s) AS %s".formatted(value, LogFile.storedType(column.type()), name);
        });
        return "(SELECT %s FROM %s AS source) AS %s".formatted(columns, relation, table.name());
    }

    /** Stores a table as Parquet files of at most so many rows, and drops it. */
    List<LogFile> write(Table table, long maxRows) {
        long end = db.longs("SELECT coalesce(max(rowid) + 1, 0) FROM " + table.name(), 1)[0];
        List<LogFile> files = new ArrayList<>();
        for (long from = 0; from < end; from += maxRows) {
            String rows = "%s WHERE rowid >= %d AND rowid < %d".formatted(table.name(), from, from + maxRows);
            Path local = db.scratch().fresh();
            if (copy(table.schema(), rows, local) > 0) {
                files.add(store(local, table, rows));
            }
        }
        drop(table);
        return files;
    }

    private long copy(Schema schema, String rows, Path file) {
        String results = IntStream.range(0, schema.size())
                .mapToObj(i -> (schema.columns().get(i).type() == ColumnType.TIMESTAMP ? "epoch_us(%s)" : "%s")
                                .formatted(SplitSql.column(i))
                        + " AS " + ProgramSql.result(i))
                .collect(Collectors.joining(", "));
        return ParquetCopy.write(db, "(SELECT " + results + " FROM " + rows + ")", schema, file);
    }

    private LogFile store(Path local, Table table, String rows) {
        long[] summary = db.longs(
                "SELECT epoch_us(min(%1$s)), epoch_us(max(%1$s)), count(%2$s) FROM %3$s"
                        .formatted(table.column(LogColumns.TIME), table.column(label), rows),
                3);
        List<Long> moves = table.schema().indexOf(LogColumns.MOVE.name()) < 0
                ? List.of()
                : db.list(
                        "SELECT DISTINCT %s FROM %s AND %s IS NOT NULL ORDER BY 1"
                                .formatted(table.column(LogColumns.MOVE), rows, table.column(label)),
                        row -> row.getLong(1));
        return store(local, table.schema(), summary[0], summary[1], summary[2], moves);
    }

    private LogFile store(Path local, Schema schema, long first, long last, long labelled, List<Long> moves) {
        List<Long> rowGroups = db.list(
                "SELECT row_group_num_rows FROM parquet_metadata(%s) WHERE column_id = 0 ORDER BY row_group_id"
                        .formatted(DuckDb.literal(local.toString())),
                row -> row.getLong(1));
        StoredFile file = storage.move(local, folder.child("part-%05d.parquet".formatted(written++)));
        return new LogFile(file, schema, rowGroups, first, last, labelled, moves);
    }

    private static String each(Schema schema, BiFunction<String, Column, String> sql) {
        return IntStream.range(0, schema.size())
                .mapToObj(i -> sql.apply(SplitSql.column(i), schema.columns().get(i)))
                .collect(Collectors.joining(", "));
    }
}
