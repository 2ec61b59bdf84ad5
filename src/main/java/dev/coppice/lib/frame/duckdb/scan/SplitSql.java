package dev.coppice.lib.frame.duckdb.scan;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.binding.TempTable;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.function.Supplier;

/**
 * A split of Parquet, or several of text or Arrow, as a SQL relation for queries on the connection that opened it. Its columns
 * are {@link #column} 0, 1, ... in the snapshot's types, with NULL for every missing value, {@link #ROW} and
 * {@link #PLACE}.
 */
public final class SplitSql implements AutoCloseable {
    /** The row's number in its file, from 0. */
    public static final String ROW = "file_row";

    /** The position of the row's split among {@link #splits}. */
    public static final String PLACE = "split_place";

    /** How many queries will read a relation. Text or Arrow is streamed to one, and staged in a table, which spills, for more. */
    public enum Reads {
        ONCE,
        MANY
    }

    private final List<Split> splits;
    private final String relation;
    private final Supplier<WrittenRows> read;
    private final Runnable closer;

    private SplitSql(List<Split> splits, String relation, Supplier<WrittenRows> read, Runnable closer) {
        this.splits = splits;
        this.relation = relation;
        this.read = read;
        this.closer = closer;
    }

    public static SplitSql parquet(DuckDb db, SplitFiles files, Split split, List<String> columns) {
        Selection selection = Selection.of(files.snapshot(), split, columns);
        db.expectColumns(columns.size());
        ParquetScan scan = new ParquetScan(db, files, selection);
        try {
            String relation = "(SELECT *, 0 AS %s FROM (%s))".formatted(PLACE, scan.query());
            db.reading(selection.fileName());
            return new SplitSql(
                    List.of(split), relation, () -> new WrittenRows(scan.rows(), 0, ReadReport.NONE), () -> {
                        db.reading(null);
                        scan.close();
                    });
        } catch (RuntimeException e) {
            scan.close();
            throw e;
        }
    }

    /** Text and Arrow are decoded and checked outside DuckDB, so no filter on the relation can hide a bad value. */
    public static SplitSql streamed(
            DuckDb db, SplitFiles files, List<Split> splits, List<String> columns, Reads reads) {
        Schema schema = files.snapshot().select(columns);
        db.expectColumns(columns.size());
        StreamedView view = new StreamedView(db, files, splits, schema);
        if (reads == Reads.ONCE) {
            return new SplitSql(splits, view.name(), view::finish, view::close);
        }
        String table = TempTable.freshName();
        try (view) {
            db.execute("CREATE TEMP TABLE " + table + " AS FROM " + view.name());
            WrittenRows read = view.finish();
            return new SplitSql(splits, table, () -> read, () -> db.dropTable(table));
        }
    }

    public static String column(int index) {
        return "c" + index;
    }

    public List<Split> splits() {
        return splits;
    }

    /** What to put after FROM. */
    public String relation() {
        return relation;
    }

    /** The exact number of rows in the relation, and the bad ones. Of streamed text, ask only after the query. */
    public WrittenRows read() {
        return read.get();
    }

    @Override
    public void close() {
        closer.run();
    }
}
