package dev.coppice.frame.duckdb;

import dev.coppice.frame.Scan;
import dev.coppice.pipeline.Expr;
import dev.coppice.pipeline.Plan;
import dev.coppice.spec.Split;
import dev.coppice.storage.Storage;
import dev.coppice.table.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a scan's held-out rows to one Parquet file, by way of a table that spills. */
final class HeldOutWriter {
    private HeldOutWriter() {}

    static long write(DuckDb db, Storage storage, Scan scan, Path file) {
        Plan plan = scan.compile();
        List<Expr> columns = plan.rawColumns();
        String table = "held_out_" + UUID.randomUUID().toString().replace("-", "");
        String declared = join(
                columns,
                i -> quoted(columns.get(i).text()) + " "
                        + Selection.sqlType(columns.get(i).type()));
        String values = join(
                columns,
                i -> columns.get(i).type() == ColumnType.TIMESTAMP
                        ? "make_timestamp(" + ProgramSql.result(i) + ")"
                        : ProgramSql.result(i));
        db.execute("CREATE TEMP TABLE %s (%s)".formatted(table, declared));
        try {
            PlanRunner runner = new PlanRunner(db, storage, scan);
            for (Split split : scan.splits()) {
                runner.run(
                        split,
                        columns,
                        plan.keptAndHeldOut(),
                        (_, rows) -> db.execute("INSERT INTO %s SELECT %s FROM %s".formatted(table, values, rows)));
            }
            String path = DuckDb.literal(file.toAbsolutePath().toString());
            return db.update("COPY %s TO %s (FORMAT parquet)".formatted(table, path));
        } finally {
            db.dropTable(table);
        }
    }

    private static String join(List<Expr> columns, IntFunction<String> sql) {
        return IntStream.range(0, columns.size()).mapToObj(sql).collect(Collectors.joining(", "));
    }

    /** The file must bear the columns' own names, and DuckDB takes those only as identifiers. */
    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"").replace('\0', ' ') + '"';
    }
}
