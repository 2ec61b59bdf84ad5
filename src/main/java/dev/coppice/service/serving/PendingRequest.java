package dev.coppice.service.serving;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Rows that wait to be scored together with others. They must already fit the model, so that one caller's mistake cannot fail another's batch. */
record PendingRequest(Matrix rows, Output output, CompletableFuture<Matrix> answer) {
    PendingRequest(Matrix rows, Output output) {
        this(rows, output, new CompletableFuture<>());
    }

    boolean joins(PendingRequest other) {
        return output == other.output && rows.precision() == other.rows.precision();
    }

    /** The rows of requests that join each other, in one matrix. */
    static Matrix rowsOf(List<PendingRequest> batch) {
        Matrix first = batch.getFirst().rows();
        if (batch.size() == 1) {
            return first;
        }
        int total = batch.stream().mapToInt(request -> request.rows().rows()).sum();
        Matrix all = Matrix.allocate(first.precision(), total, first.columns());
        int row = 0;
        for (PendingRequest request : batch) {
            request.rows().copyTo(all.slice(row, request.rows().rows()));
            row += request.rows().rows();
        }
        return all;
    }

    /** Gives each request its part of the predictions. */
    static void answer(List<PendingRequest> batch, Matrix scored) {
        int row = 0;
        for (PendingRequest request : batch) {
            request.answer().complete(scored.slice(row, request.rows().rows()));
            row += request.rows().rows();
        }
    }

    static void fail(List<PendingRequest> batch, Throwable failure) {
        batch.forEach(request -> request.answer().completeExceptionally(failure));
    }
}
