package dev.coppice.frame.duckdb;

import dev.coppice.frame.SplitFiles;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.Split;
import dev.coppice.storage.LocalFile;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One split as a SQL relation, for queries on the connection that opened it. Its columns are {@link #column} 0, 1, ...
 * in the snapshot's types, with NULL for every missing value, and {@link #ROW}.
 */
public final class SplitSql implements AutoCloseable {
    /** The row's number in its file, from 0. */
    public static final String ROW = "file_row";

    private final DuckDb db;
    private final @Nullable String table;
    private final @Nullable LocalFile file;
    private final String query;
    private final long rows;
    private final BadRows badRows;

    private SplitSql(
            DuckDb db, @Nullable String table, @Nullable LocalFile file, String query, long rows, BadRows badRows) {
        this.db = db;
        this.table = table;
        this.file = file;
        this.query = query;
        this.rows = rows;
        this.badRows = badRows;
    }

    /** Text is decoded and checked here, so no filter on the relation can hide a bad value. */
    public static SplitSql open(DuckDb db, SplitFiles files, Split split, List<String> columns) {
        Selection selection = Selection.of(files.snapshot(), split, columns);
        db.expectColumns(columns.size());
        return switch (files.snapshot().format()) {
            case CSV -> stage(db, files, selection);
            case PARQUET -> {
                LocalFile file = files.open(split, columns);
                try {
                    String query = ParquetScan.query(db, file, selection);
                    db.reading(selection.fileName());
                    yield new SplitSql(db, null, file, query, split.rows(), BadRows.NONE);
                } catch (RuntimeException e) {
                    file.close();
                    throw e;
                }
            }
        };
    }

    /** DuckDB numbers the rows of a text file on one thread only, but fills a table, which spills, on all of them. */
    private static SplitSql stage(DuckDb db, SplitFiles files, Selection selection) {
        String table = "split_" + UUID.randomUUID().toString().replace("-", "");
        try (TextScan scan = new TextScan(db, files, selection)) {
            scan.run(Long.MAX_VALUE, query -> db.execute("CREATE TEMP TABLE " + table + " AS " + query));
            long[] counts = db.list("SELECT count(*), count(%s) FROM %s".formatted(TextQuery.FAULT, table), row ->
                            new long[] {row.getLong(1), row.getLong(2)})
                    .getFirst();
            String query = "SELECT * EXCLUDE (%s), rowid AS %s FROM %s".formatted(TextQuery.FAULT, ROW, table);
            if (counts[1] > 0) {
                var first = db.list(
                        "SELECT rowid, %1$s FROM %2$s WHERE %1$s IS NOT NULL ORDER BY rowid LIMIT %3$d"
                                .formatted(TextQuery.FAULT, table, BadRows.MAX_SAMPLES),
                        row -> Map.entry(row.getLong(1), row.getString(2)));
                first.forEach(fault -> scan.reportFault(fault.getKey(), fault.getValue()));
                scan.reportMoreFaults(counts[1] - first.size());
                query += " WHERE " + TextQuery.FAULT + " IS NULL";
            }
            return new SplitSql(db, table, null, query, counts[0] - counts[1], scan.badRows());
        } catch (RuntimeException e) {
            try {
                db.dropTable(table);
            } catch (RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    public static String column(int index) {
        return "c" + index;
    }

    /** What to put after FROM. */
    public String relation() {
        return "(" + query + ")";
    }

    /** The exact number of rows in the relation. */
    public long rows() {
        return rows;
    }

    public BadRows badRows() {
        return badRows;
    }

    @Override
    public void close() {
        db.reading(null);
        if (file != null) {
            file.close();
        }
        if (table != null) {
            db.dropTable(table);
        }
    }
}
