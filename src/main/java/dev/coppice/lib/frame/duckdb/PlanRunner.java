package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.frame.duckdb.sql.ExpressionSql;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Opens the splits of one scan, and turns nodes of its plan into relations over them. */
final class PlanRunner {
    private final Session session;
    private final DuckDb db;

    private final Scan scan;
    private final SplitFiles files;
    private final ExpressionSql expressions;

    PlanRunner(Session session, Scan scan) {
        this.session = session;
        this.db = session.db();
        files = new SplitFiles(session.storage(), scan, db::throwIfCancelled);
        this.scan = scan;
        expressions = new ExpressionSql(session);
    }

    /** Gives {@code work} the relation that {@code ProgramSql.select} describes, for one query. */
    void run(List<Split> splits, List<Expr> results, Expr condition, BiConsumer<OpenRun, String> work) {
        try (OpenRun run = open(db, splits, results, condition, SplitSql.Reads.ONCE)) {
            work.accept(run, run.select(results, condition));
        }
    }

    /** Opens splits on a connection to this runner's database. The caller closes them. */
    OpenRun open(DuckDb connection, List<Split> splits, List<Expr> results, Expr condition, SplitSql.Reads reads) {
        return new OpenRun(
                connection,
                session.functions(),
                files,
                splits,
                expressions,
                inputs(results, condition),
                condition,
                reads);
    }

    /** The scan's splits, for {@link #run}: Parquet one at a time, and others many, so that files are unpacked side by side. */
    List<List<Split>> streams() {
        return scan.splits().stream()
                .gather(Gatherers.windowFixed(
                        scan.snapshot().format() == FileFormat.PARQUET ? 1 : Runs.MAX_STREAMED_SPLITS))
                .toList();
    }

    /** The raw columns that some nodes need, once their vocabularies are ready. */
    private Schema inputs(List<Expr> results, Expr condition) {
        Program program =
                Program.of(Stream.concat(results.stream(), Stream.of(condition)).toList());
        session.prepare(scan, program);
        return program.inputs();
    }

    /** The scan's splits, in the fewest runs; one that is empty if it has none. */
    List<List<Split>> runs() {
        return scan.splits().isEmpty() ? List.of(List.of()) : Runs.of(scan.snapshot(), scan.splits(), Long.MAX_VALUE);
    }
}
