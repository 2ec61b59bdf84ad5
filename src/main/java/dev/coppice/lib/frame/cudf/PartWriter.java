package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Table;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;

/** Writes tables as numbered Parquet files, several at once. */
final class PartWriter implements AutoCloseable {
    private final Schema schema;
    private final DeviceBudget budget;
    private final FileSink sink;
    private final ScratchFiles scratch;
    private final ParallelWrites writes;
    private final TableBuffer waiting = new TableBuffer();
    private int parts;
    private long rows;

    PartWriter(Schema schema, DeviceBudget budget, FrameSettings settings, FileSink sink) {
        this.schema = schema;
        this.budget = budget;
        this.sink = sink;
        scratch = new ScratchFiles(settings);
        writes = new ParallelWrites(budget.writing());
    }

    /** The table is lent. A large one is cut, since encoding takes a few times its memory, and a file has one thread. */
    void write(Table table) {
        rows += table.getRowCount();
        int most = Columns.rowsIn(table, budget.part());
        for (long from = 0; from < table.getRowCount(); from += most) {
            waiting.add(Columns.slice(table, (int) from, most));
            if (waiting.bytes() >= budget.part() / 4) {
                flush();
            }
        }
    }

    private void flush() {
        int part = parts++;
        writes.submit(waiting.bytes(), waiting::take, table -> write(part, table));
    }

    private void write(int part, Table table) {
        Path file = scratch.fresh();
        long count = table.getRowCount();
        try (ParquetOutput output = new ParquetOutput(schema, file)) {
            output.write(Columns.of(table));
        }
        scratch.hand(sink, part, file, count);
    }

    /** Waits for every part, and gives the rows written. With none, it writes one file of no rows. */
    long finish() {
        if (!waiting.isEmpty()) {
            flush();
        }
        writes.awaitAll();
        if (parts == 0) {
            Path file = scratch.fresh();
            try (ParquetOutput output = new ParquetOutput(schema, file)) {
                var _ = output.finish();
            }
            scratch.hand(sink, parts++, file, 0);
        }
        return rows;
    }

    @Override
    public void close() {
        try (scratch;
                waiting) {
            writes.close();
        }
    }
}
