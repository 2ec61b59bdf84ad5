package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;

/**
 * Joins the small requests for one model that an event loop reads in one pass over its connections. They are scored when the pass
 * ends, so none waits for a request that has not arrived. Only that loop's thread uses it.
 */
final class EventLoopBatcher {
    private final Executor loop;
    private final BiFunction<Matrix, Output, CompletableFuture<Matrix>> scorer;
    private List<PendingRequest> pending = new ArrayList<>();

    /** {@code scorer} must not block. */
    EventLoopBatcher(Executor loop, BiFunction<Matrix, Output, CompletableFuture<Matrix>> scorer) {
        this.loop = loop;
        this.scorer = scorer;
    }

    CompletableFuture<Matrix> submit(Matrix rows, Output output) {
        PendingRequest request = new PendingRequest(rows, output);
        if (pending.isEmpty()) {
            loop.execute(this::flush);
        }
        pending.add(request);
        return request.answer();
    }

    private void flush() {
        List<PendingRequest> rest = pending;
        pending = new ArrayList<>();
        while (!rest.isEmpty()) {
            List<PendingRequest> batch = new ArrayList<>();
            List<PendingRequest> others = new ArrayList<>();
            for (PendingRequest request : rest) {
                (request.joins(rest.getFirst()) ? batch : others).add(request);
            }
            score(batch);
            rest = others;
        }
    }

    private void score(List<PendingRequest> batch) {
        try {
            CompletableFuture<Matrix> scored =
                    scorer.apply(PendingRequest.rowsOf(batch), batch.getFirst().output());
            // The answers are written on the loop, so they go back to it in one step.
            var _ = scored.whenCompleteAsync(
                    (predictions, failure) -> {
                        if (failure == null) {
                            PendingRequest.answer(batch, predictions);
                        } else {
                            PendingRequest.fail(batch, failure);
                        }
                    },
                    scored.isDone() ? Runnable::run : loop);
        } catch (Throwable e) {
            PendingRequest.fail(batch, e);
        }
    }
}
