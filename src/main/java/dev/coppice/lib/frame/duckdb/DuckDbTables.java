package dev.coppice.lib.frame.duckdb;

import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.TableOperator;
import dev.coppice.lib.frame.TableStepOutcome;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.sql.BlockSql;
import dev.coppice.lib.frame.duckdb.sql.OperationSql;
import dev.coppice.lib.frame.duckdb.sql.ParquetCopy;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs whole-table steps as queries, which spill what does not fit in the budget. */
final class DuckDbTables implements TableOperator {
    /** Spilling is cheaper than partitioning, but what DuckDB keeps in memory to manage it grows with the rows. */
    private static final int SPILL_RATIO = 8;

    private final Session session;
    private final DuckDb db;

    DuckDbTables(Session session) {
        this.session = session;
        db = session.db();
    }

    @Override
    public double partitionRows(TableOperation operation, double rowBytes, double textBytes) {
        return db.settings().memoryBytes() / rowBytes * SPILL_RATIO;
    }

    @Override
    public void peek(Scan scan, List<Expr> results, Expr condition, Predicate<Batch> more) {
        PlanRunner runner = new PlanRunner(session, scan);
        Schema schema = Program.schema(results);
        AtomicBoolean wanted = new AtomicBoolean(true);
        for (List<Split> splits : runner.streams()) {
            if (wanted.get()) {
                runner.run(
                        splits,
                        results,
                        condition,
                        (_, rows) -> db.batches("FROM " + rows, schema, batch -> {
                            wanted.set(more.test(batch));
                            return wanted.get();
                        }));
            }
        }
    }

    @Override
    public TableStepOutcome run(TableOperation operation, List<Scan> scans, FileSink sink) {
        try (StagedRows first = stage(operation, 0, scans);
                StagedRows second = scans.size() > 1 ? stage(operation, 1, scans) : null) {
            List<StagedRows> sides = second == null ? List.of(first) : List.of(first, second);
            return TableStepOutcome.ofInputs(
                            sides.stream().map(StagedRows::read).toList())
                    .plus(finish(
                            operation, sides.stream().map(StagedRows::relation).toList(), sink));
        }
    }

    private StagedRows stage(TableOperation operation, int index, List<Scan> scans) {
        TableOperation.Side side = operation.sides().get(index);
        return new StagedRows(
                db,
                new PlanRunner(session, scans.get(index)),
                side.columns(),
                side.kept(),
                rows -> OperationSql.shrink(operation, rows));
    }

    @Override
    public WrittenRows scatter(
            TableOperation operation, int index, Scan scan, int partitions, @Nullable Expr range, FileSink blocks) {
        TableOperation.Side side = operation.sides().get(index);
        int width = side.columns().size();
        List<Expr> results =
                Stream.concat(side.columns().stream(), Stream.ofNullable(range)).toList();
        String query = range == null
                ? "(SELECT *, " + OperationSql.partition(side, partitions) + " AS part FROM "
                : "(SELECT * RENAME (" + ProgramSql.result(width) + " AS part) FROM ";
        PlanRunner runner = new PlanRunner(session, scan);
        WrittenRows read = WrittenRows.NONE;
        for (List<Split> splits : runner.runs()) {
            try (OpenRun run = runner.open(db, splits, results, side.kept(), OpenRun.readsToCount(side.kept()))) {
                String rows = OperationSql.shrink(operation, run.select(results, side.kept()));
                BlockSql.scatter(db, query + rows + ")", width, partitions, blocks);
                read = read.plus(run.counted(db, side.kept()));
            }
        }
        return read;
    }

    @Override
    public TableStepOutcome gather(TableOperation operation, List<List<Path>> blocks, FileSink sink) {
        List<String> sides = IntStream.range(0, blocks.size())
                .mapToObj(i -> BlockSql.read(
                        db,
                        blocks.get(i),
                        operation.sides().get(i).columns().stream()
                                .map(Expr::type)
                                .toList()))
                .toList();
        return finish(operation, sides, sink);
    }

    private TableStepOutcome finish(TableOperation operation, List<String> sides, FileSink sink) {
        long[] matches = operation instanceof TableOperation.Join join
                ? db.longs(OperationSql.matches(join, sides), 2)
                : new long[2];
        try (ScratchFiles scratch = new ScratchFiles(db.settings())) {
            Path file = scratch.fresh();
            long rows = operation instanceof TableOperation.Window window
                    ? DuckDbWindows.write(db, window, sides.getFirst(), file)
                    : ParquetCopy.write(db, OperationSql.finish(db, operation, sides), operation.output(), file);
            scratch.hand(sink, 0, file, rows);
            return new TableStepOutcome(List.of(), rows, matches[0], matches[1], 0);
        }
    }
}
