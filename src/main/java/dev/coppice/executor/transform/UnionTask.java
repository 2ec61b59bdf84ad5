package dev.coppice.executor.transform;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.frame.Export;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.TableStepOutcome;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.UnionPlan;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Writes a worker's share of each table of a {@code union}. No row changes workers, and the parts' names keep the order. */
public record UnionTask() implements Task<UnionTask.Input, TableStepTask.Output> {
    public record Input(TableShare share, int workers, Location folder) {}

    @Override
    public TableStepTask.Output run(Input input, TaskContext context) {
        List<Scan> scans = input.share().scans();
        UnionPlan union = new UnionPlan(
                (Step.Union) input.share().step(),
                scans.stream().map(scan -> scan.compile().output()).toList(),
                "union");
        Export export = new Export(union.output().names(), null, Export.Parts.MANY);
        List<WrittenRows> written = new ArrayList<>();
        List<PartFiles.Part> parts = new ArrayList<>();
        try (FrameExecutor executor = context.executor(input.share().device())) {
            for (int table = 0; table < scans.size(); table++) {
                Scan scan = scans.get(table);
                for (String column : union.widened(table)) {
                    checkWidening(executor, scan, column, union.label(table));
                }
                List<Step> steps = Stream.concat(scan.steps().stream(), union.alignment(table).stream())
                        .toList();
                PartFiles files =
                        PartFiles.numbered(context.storage(), input.folder(), table * input.workers() + context.rank());
                written.add(executor.write(
                        new Scan(scan.snapshot(), scan.splits(), steps, scan.holdout(), scan.archives()),
                        export,
                        files));
                parts.addAll(files.parts());
            }
        }
        long rows = written.stream().mapToLong(WrittenRows::rows).sum();
        return new TableStepTask.Output(TableStepOutcome.ofInputs(written).plus(TableStepOutcome.ofRows(rows)), parts);
    }

    /** Refuses an integer that a double cannot hold. */
    private static void checkWidening(FrameExecutor executor, Scan scan, String column, String table) {
        Plan plan = scan.compile();
        Graph g = plan.graph();
        Expr value = plan.column(column);
        Expr back = Conversions.cast(g, Conversions.cast(g, value, DOUBLE), INTEGER);
        Expr changed = g.not(g.equal(value, g.coalesce(back, g.of(0))));
        executor.tables().peek(scan, List.of(value), g.and(plan.kept(), changed), batch -> {
            throw invalidData(
                    "Cannot unite the column '%s': it is a double elsewhere, which cannot hold the value %d in %s. Give it one type first."
                            .formatted(column, ((Values.Longs) batch.columns().getFirst()).values()[0], table));
        });
    }
}
