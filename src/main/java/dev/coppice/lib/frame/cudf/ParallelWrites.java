package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Table;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tables that other threads write while the caller computes the next, since one writer keeps neither the bus nor a disk
 * busy. A write that fails is thrown by a later call.
 */
final class ParallelWrites implements AutoCloseable {
    private static final int THREADS = 12;
    static final long PINNED_BYTES = (long) THREADS * OutputFile.BUFFER_BYTES;

    private static final ExecutorService WRITERS = Executors.newFixedThreadPool(
            THREADS, Thread.ofPlatform().daemon().name("cudf-write-", 0).factory());

    private record Pending(CompletableFuture<Void> done, long bytes) {}

    private final long limitBytes;
    private final Deque<Pending> pending = new ArrayDeque<>();

    /** The tables under way stay within {@code limitBytes}, unless one alone is larger. */
    ParallelWrites(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Waits until there is room for so many bytes, and only then makes the table. {@code write} is lent it. */
    void submit(long bytes, Supplier<Table> maker, Consumer<Table> write) {
        while (!pending.isEmpty() && pending.stream().mapToLong(Pending::bytes).sum() + bytes > limitBytes) {
            await(pending.removeFirst());
        }
        Table table = maker.get();
        // The writer's thread may have a stream of its own.
        Cuda.DEFAULT_STREAM.sync();
        Runnable task = () -> {
            try (table) {
                write.accept(table);
            }
        };
        pending.add(new Pending(CompletableFuture.runAsync(task, WRITERS), bytes));
    }

    void awaitAll() {
        while (!pending.isEmpty()) {
            await(pending.removeFirst());
        }
    }

    private static void await(Pending write) {
        try {
            write.done.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Waits for the writes that are under way, whatever comes of them. */
    @Override
    public void close() {
        pending.forEach(write -> write.done.exceptionally(_ -> null).join());
    }
}
