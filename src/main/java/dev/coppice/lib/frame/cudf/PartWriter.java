package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Table;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Writes tables as numbered Parquet files. One writer keeps neither the bus nor a disk busy, so each part has a thread
 * while the caller computes the next, as far as the budget lets parts wait.
 */
final class PartWriter implements AutoCloseable {
    private static final int THREADS = 12;
    static final long PINNED_BYTES = (long) THREADS * OutputFile.BUFFER_BYTES;

    private static final ExecutorService WRITERS = Executors.newFixedThreadPool(
            THREADS, Thread.ofPlatform().daemon().name("cudf-write-", 0).factory());

    private record Pending(CompletableFuture<Void> done, long bytes) {}

    private final Schema schema;
    private final DeviceBudget budget;
    private final FileSink sink;
    private final ScratchFiles scratch;
    private final TableBuffer waiting = new TableBuffer();
    private final Deque<Pending> pending = new ArrayDeque<>();
    private int parts;
    private long rows;

    PartWriter(Schema schema, DeviceBudget budget, FrameSettings settings, FileSink sink) {
        this.schema = schema;
        this.budget = budget;
        this.sink = sink;
        scratch = new ScratchFiles(settings);
    }

    /** The table is lent. A large one is cut, since encoding takes a few times its memory, and a file has one thread. */
    void write(Table table) {
        int most = Columns.rowsIn(table, budget.part());
        for (long from = 0; from < table.getRowCount(); from += most) {
            waiting.add(Columns.slice(table, (int) from, most));
            if (waiting.bytes() >= budget.part() / 4) {
                flush();
            }
        }
    }

    private void flush() {
        while (!pending.isEmpty()
                && pending.stream().mapToLong(Pending::bytes).sum() + waiting.bytes() > budget.writing()) {
            await(pending.removeFirst());
        }
        long bytes = waiting.bytes();
        Table table = waiting.take();
        // The writer's thread may have a stream of its own.
        Cuda.DEFAULT_STREAM.sync();
        int part = parts++;
        rows += table.getRowCount();
        pending.add(new Pending(CompletableFuture.runAsync(() -> write(part, table), WRITERS), bytes));
    }

    private void write(int part, Table table) {
        Path file = scratch.fresh();
        long count = table.getRowCount();
        try (table;
                ParquetOutput output = new ParquetOutput(schema, file)) {
            output.write(Columns.of(table));
        }
        scratch.hand(sink, part, file, count);
    }

    /** Waits for every part, and gives the rows written. With none, it writes one file of no rows. */
    long finish() {
        if (!waiting.isEmpty()) {
            flush();
        }
        while (!pending.isEmpty()) {
            await(pending.removeFirst());
        }
        if (parts == 0) {
            Path file = scratch.fresh();
            try (ParquetOutput output = new ParquetOutput(schema, file)) {
                var _ = output.finish();
            }
            scratch.hand(sink, parts++, file, 0);
        }
        return rows;
    }

    private static void await(Pending part) {
        try {
            part.done.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        try (scratch;
                waiting) {
            pending.forEach(part -> part.done.exceptionally(_ -> null).join());
        }
    }
}
