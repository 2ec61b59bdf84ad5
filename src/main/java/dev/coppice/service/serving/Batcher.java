package dev.coppice.service.serving;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * One model's queue. A batch is whatever queued while the engine was busy, so a lone request waits for nothing, and
 * many small ones share a launch.
 */
final class Batcher {
    /**
     * A request above this size is scored alone. It keeps the engine busy by itself, so copying it into a batch would
     * only cost time.
     */
    private static final int BATCH_BYTES = 1 << 20;

    /** Scores rows into a new matrix. */
    interface Scorer {
        Matrix score(Matrix rows, Output output);
    }

    private final Scorer scorer;
    private final Executor threads;
    private final int concurrency;
    private final long maxBytes;
    private final Deque<PendingRequest> queue = new ArrayDeque<>();
    private long queuedBytes;
    private int running;

    /** {@code concurrency} is how many batches may be in the engine at once. */
    Batcher(Scorer scorer, Executor threads, int concurrency, long maxBytes) {
        this.scorer = scorer;
        this.threads = threads;
        this.concurrency = concurrency;
        this.maxBytes = maxBytes;
    }

    CompletableFuture<Matrix> submit(Matrix rows, Output output) {
        PendingRequest request = new PendingRequest(rows, output);
        synchronized (this) {
            if (!queue.isEmpty() && queuedBytes + rows.bytes() > maxBytes) {
                throw new CoppiceException(
                        ErrorCode.OVERLOADED,
                        "The model's queue is full. Try again shortly, or raise COPPICE_SERVING_QUEUE_SIZE.");
            }
            queue.add(request);
            queuedBytes += rows.bytes();
            if (running == concurrency) {
                return request.answer();
            }
            running++;
        }
        threads.execute(this::drain);
        return request.answer();
    }

    private void drain() {
        for (List<PendingRequest> batch = take(); !batch.isEmpty(); batch = take()) {
            try {
                PendingRequest.answer(
                        batch,
                        scorer.score(
                                PendingRequest.rowsOf(batch), batch.getFirst().output()));
            } catch (Throwable e) {
                PendingRequest.fail(batch, e);
            }
        }
    }

    /** The oldest request and those that can join it. With none left, this runner ends. */
    private synchronized List<PendingRequest> take() {
        List<PendingRequest> batch = new ArrayList<>();
        long bytes = 0;
        for (Iterator<PendingRequest> waiting = queue.iterator(); waiting.hasNext() && bytes < BATCH_BYTES; ) {
            PendingRequest next = waiting.next();
            if (batch.isEmpty()
                    || (next.joins(batch.getFirst()) && bytes + next.rows().bytes() <= BATCH_BYTES)) {
                waiting.remove();
                batch.add(next);
                bytes += next.rows().bytes();
            }
        }
        queuedBytes -= bytes;
        if (batch.isEmpty()) {
            running--;
        }
        return batch;
    }
}
