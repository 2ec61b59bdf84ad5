package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Table;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Parquet files that workers exchange, in the form that DuckDB can read too: columns r0, r1 and so on, and no timestamps. */
final class BlockFiles {
    private BlockFiles() {}

    static void write(Table table, int part, ScratchFiles scratch, FileSink sink) {
        // The writer takes each column's type from the table, and asks of the schema only whether it is a timestamp.
        Schema names = new Schema(IntStream.range(0, table.getNumberOfColumns())
                .mapToObj(i -> new Column("r" + i, ColumnType.INTEGER))
                .toList());
        Path file = scratch.fresh();
        try (ParquetOutput output = ParquetOutput.forBlock(names, file)) {
            output.write(Columns.of(table));
        }
        scratch.hand(sink, part, file, table.getRowCount());
    }

    /** Writes a table in blocks that can each be read back whole. */
    static void writeAll(
            Table table, int from, int to, int part, DeviceBudget budget, ScratchFiles scratch, FileSink sink) {
        int most = Columns.rowsIn(table, budget.chunk());
        for (long at = from; at < to; at += most) {
            try (Table block = Columns.slice(table, (int) at, (int) Math.min(most, to - at))) {
                write(block, part, scratch, sink);
            }
        }
    }

    /** Lends {@code action} each block. */
    static void read(List<Path> blocks, ProgramRunner passes, Consumer<Table> action) {
        for (Path block : blocks) {
            passes.throwIfCancelled();
            try (Table table = Table.readParquet(block.toFile())) {
                action.accept(table);
            }
        }
    }
}
