package dev.coppice.frame.duckdb;

import dev.coppice.frame.Scan;
import dev.coppice.pipeline.Expr;
import dev.coppice.pipeline.Plan;
import dev.coppice.pipeline.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/** Writes a scan's held-out rows to one Parquet file. */
final class HeldOutWriter {
    private HeldOutWriter() {}

    static long write(DuckDb db, PlanRunner runner, Scan scan, Path file) {
        Plan plan = scan.compile();
        List<Expr> columns = plan.rawColumns();
        try (StagedRows rows = new StagedRows(db, runner, columns, plan.keptAndHeldOut(), UnaryOperator.identity())) {
            return ParquetCopy.write(db, rows.relation(), Program.of(columns).inputs(), file);
        }
    }
}
