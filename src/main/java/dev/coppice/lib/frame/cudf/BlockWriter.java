package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Table;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes the Parquet files that workers exchange, several at once. They have the form that DuckDB can read too: columns r0,
 * r1 and so on, and no timestamps. Each can be read back whole.
 */
final class BlockWriter implements AutoCloseable {
    private record Block(int part, Path file, long rows) {}

    private final DeviceBudget budget;
    private final FileSink sink;
    private final ScratchFiles scratch;
    private final ParallelWrites writes;
    private final List<Block> blocks = new ArrayList<>();

    BlockWriter(DeviceBudget budget, FrameSettings settings, FileSink sink) {
        this.budget = budget;
        this.sink = sink;
        scratch = new ScratchFiles(settings);
        writes = new ParallelWrites(budget.writingBlocks());
    }

    /** The table is lent. */
    void write(Table table, int part) {
        write(table, 0, (int) table.getRowCount(), part);
    }

    /** The rows from {@code from} up to but not including {@code to}. */
    void write(Table table, int from, int to, int part) {
        int most = Columns.rowsIn(table, budget.part());
        double rowBytes = (double) table.getDeviceMemorySize() / table.getRowCount();
        for (long at = from; at < to; at += most) {
            int first = (int) at;
            int rows = Math.min(most, to - first);
            Path file = scratch.fresh();
            blocks.add(new Block(part, file, rows));
            writes.submit(
                    (long) (rowBytes * rows), () -> Columns.slice(table, first, rows), block -> encode(block, file));
        }
    }

    private static void encode(Table block, Path file) {
        // The writer takes each column's type from the table, and asks of the schema only whether it is a timestamp.
        Schema names = new Schema(IntStream.range(0, block.getNumberOfColumns())
                .mapToObj(i -> new Column("r" + i, ColumnType.INTEGER))
                .toList());
        try (ParquetOutput output = ParquetOutput.forBlock(names, file)) {
            output.write(Columns.of(block));
        }
    }

    /** Gives the sink the blocks so far, in the order of their rows, so that no result depends on which thread was first. */
    void flush() {
        writes.awaitAll();
        blocks.forEach(block -> scratch.hand(sink, block.part, block.file, block.rows));
        blocks.clear();
    }

    @Override
    public void close() {
        try (scratch) {
            writes.close();
        }
    }
}
