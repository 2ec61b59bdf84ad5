package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.HashType;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.PartitionedTable;
import ai.rapids.cudf.Table;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.TableOperator;
import dev.coppice.lib.frame.TableStepOutcome;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs whole-table steps on the device. cuDF cannot spill, so the planner cuts partitions to fit; DuckDB runs one that
 * still does not, as when one key has most of the rows.
 */
final class DeviceTables implements TableOperator {
    /**
     * The hash seed. It differs from cuDF's own, so that a partition's keys do not crowd into one part of cuDF's hash
     * tables.
     */
    private static final int SEED = 0x2545_f491;

    private static final TableStepOutcome ON_HOST = new TableStepOutcome(List.of(), 0, 0, 0, 1);

    /** Lends {@code action} every row of a side, a table at a time. */
    private interface Source {
        void read(int side, Consumer<Table> action);
    }

    private final ProgramRunner passes;
    private final DeviceBudget budget;
    private final FrameSettings settings;
    private final Supplier<TableOperator> host;

    DeviceTables(ProgramRunner passes, FrameSettings settings, Supplier<TableOperator> host) {
        this.passes = passes;
        this.budget = passes.budget();
        this.settings = settings;
        this.host = host;
    }

    @Override
    public double partitionRows(TableOperation operation, double rowBytes, double textBytes) {
        return operation instanceof TableOperation.Window window
                ? DeviceWindow.capacity(window, budget, rowBytes, textBytes) * 0.9
                : budget.partition() / rowBytes;
    }

    @Override
    public void peek(Scan scan, List<Expr> results, Expr condition, Predicate<Batch> more) {
        var _ = download(scan, results, condition, more);
    }

    /** As {@link #peek}, and tells what was read. */
    WrittenRows download(Scan scan, List<Expr> results, Expr condition, Predicate<Batch> more) {
        Schema schema = Program.schema(results);
        return passes.select(scan, results, condition, rows -> Columns.download(rows, schema, more));
    }

    @Override
    public TableStepOutcome run(TableOperation operation, List<Scan> scans, FileSink sink) {
        WrittenRows[] read = new WrittenRows[scans.size()];
        try {
            TableStepOutcome outcome = combine(operation, sink, (index, action) -> {
                TableOperation.Side side = operation.sides().get(index);
                read[index] = passes.forEach(scans.get(index), side.columns(), side.kept(), action);
            });
            return outcome.plus(TableStepOutcome.ofInputs(List.of(read)));
        } catch (DeviceOverflowException _) {
            return host.get().run(operation, scans, sink).plus(ON_HOST);
        }
    }

    @Override
    public TableStepOutcome gather(TableOperation operation, List<List<Path>> blocks, FileSink sink) {
        try {
            return combine(operation, sink, (side, action) -> BlockReader.read(blocks.get(side), passes, action));
        } catch (DeviceOverflowException _) {
            return host.get().gather(operation, blocks, sink).plus(ON_HOST);
        }
    }

    /** The last side is held whole, before anything is written. */
    private TableStepOutcome combine(TableOperation operation, FileSink sink, Source source) {
        return passes.guarded(() -> {
            if (operation instanceof TableOperation.Window window) {
                return window(window, sink, source);
            }
            try (TableBuffer buffer = new TableBuffer(rows -> Groups.shrink(operation, rows));
                    PartWriter writer = new PartWriter(operation.output(), budget, settings, sink)) {
                source.read(
                        operation.sides().size() - 1,
                        rows -> DeviceOverflowException.unlessHeld(buffer, Groups.shrink(operation, rows), budget));
                TableStepOutcome matches = TableStepOutcome.NONE;
                if (operation instanceof TableOperation.Join join) {
                    try (DeviceJoin joiner = new DeviceJoin(join, buffer, budget, writer::write)) {
                        source.read(0, joiner::add);
                        matches = joiner.matches();
                    }
                } else if (!buffer.isEmpty()) {
                    try (Table rows = buffer.take()) {
                        finish(operation, rows, writer);
                    }
                }
                return matches.plus(TableStepOutcome.ofRows(writer.finish()));
            }
        });
    }

    private TableStepOutcome window(TableOperation.Window operation, FileSink sink, Source source) {
        try (DeviceWindow window = new DeviceWindow(operation, budget, passes::throwIfCancelled);
                PartWriter writer = new PartWriter(operation.output(), budget, settings, sink)) {
            source.read(0, window::add);
            window.finish(writer);
            return TableStepOutcome.ofRows(writer.finish());
        }
    }

    private void finish(TableOperation operation, Table rows, PartWriter writer) {
        TableOperation.Side side = operation.sides().getFirst();
        try (Table output = operation instanceof TableOperation.Aggregate aggregate
                ? Groups.finish(aggregate, rows)
                : Columns.pick(rows, side.outputs())) {
            if (!(operation instanceof TableOperation.Sort sort)) {
                writer.write(output);
                return;
            }
            // To cuDF a null is the largest value or the smallest, so to come last it must be the smallest in a
            // descent.
            OrderByArg[] by = IntStream.range(0, side.keys().size())
                    .mapToObj(i -> sort.descending().get(i)
                            ? OrderByArg.desc(side.keys().get(i), true)
                            : OrderByArg.asc(side.keys().get(i), false))
                    .toArray(OrderByArg[]::new);
            int most = Columns.rowsIn(output, budget.chunk() / 2);
            try (ColumnVector order = rows.sortOrder(by)) {
                for (long from = 0; from < order.getRowCount(); from += most) {
                    passes.throwIfCancelled();
                    try (ColumnVector some =
                                    order.subVector((int) from, (int) Math.min(order.getRowCount(), from + most));
                            Table sorted = output.gather(some)) {
                        writer.write(sorted);
                    }
                }
            }
        }
    }

    @Override
    public WrittenRows scatter(
            TableOperation operation, int index, Scan scan, int partitions, @Nullable Expr range, FileSink blocks) {
        TableOperation.Side side = operation.sides().get(index);
        List<Expr> results = range == null ? side.columns() : ProgramRunner.with(side.columns(), range);
        return passes.guarded(() -> {
            try (BlockWriter writer = new BlockWriter(budget, settings, blocks);
                    TableBuffer buffer = new TableBuffer(rows -> Groups.shrink(operation, rows))) {
                WrittenRows read = passes.forEach(scan, results, side.kept(), rows -> {
                    buffer.add(Groups.shrink(operation, rows));
                    TableBuffer.relieve(
                            List.of(buffer), budget.held(), (full, _) -> scatter(full, side, partitions, writer));
                });
                if (!buffer.isEmpty()) {
                    try (Table rest = buffer.take()) {
                        scatter(rest, side, partitions, writer);
                    }
                }
                writer.flush();
                return read;
            }
        });
    }

    /** A column after the side's own is each row's partition. */
    private void scatter(Table rows, TableOperation.Side side, int partitions, BlockWriter writer) {
        int width = side.columns().size();
        try (Table own = Columns.table(Columns.of(rows).subList(0, width));
                PartitionedTable parts = rows.getNumberOfColumns() > width
                        ? own.partition(rows.getColumn(width), partitions)
                        : own.onColumns(Columns.indices(side.keys()))
                                .hashPartition(HashType.MURMUR3, partitions, SEED)) {
            int[] starts = parts.getPartitions();
            for (int part = 0; part < partitions; part++) {
                passes.throwIfCancelled();
                int end = part + 1 < partitions ? starts[part + 1] : (int) rows.getRowCount();
                writer.write(parts.getTable(), starts[part], end, part);
            }
        }
    }
}
