package dev.coppice.service.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class EventLoopBatcherTest {
    private final Deque<Runnable> loop = new ArrayDeque<>();
    private final List<Matrix> batches = new ArrayList<>();
    private final List<CompletableFuture<Matrix>> scored = new ArrayList<>();
    private final EventLoopBatcher batcher = new EventLoopBatcher(loop::add, (rows, _) -> {
        batches.add(rows);
        scored.add(new CompletableFuture<>());
        return scored.getLast();
    });

    private static Matrix rows(float... values) {
        return Matrix.of(values, values.length, 1);
    }

    private void endPass() {
        while (!loop.isEmpty()) {
            loop.remove().run();
        }
    }

    @Test
    void requestsOfOnePassAreScoredTogetherAndEachGetsItsOwnRows() {
        CompletableFuture<Matrix> first = batcher.submit(rows(1), Output.VALUE);
        CompletableFuture<Matrix> margin = batcher.submit(rows(9), Output.MARGIN);
        CompletableFuture<Matrix> second = batcher.submit(rows(2, 3), Output.VALUE);
        endPass();
        assertThat(batches).extracting(Matrix::rows).containsExactly(3, 1);

        scored.getFirst().complete(batches.getFirst());
        assertThat(first).as("before the loop has taken the answers").isNotDone();
        endPass();

        assertThat(first.join().data().toArray(ValueLayout.JAVA_FLOAT)).containsExactly(1);
        assertThat(second.join().data().toArray(ValueLayout.JAVA_FLOAT)).containsExactly(2, 3);
        assertThat(margin).isNotDone();
    }

    @Test
    void aRefusalReachesEveryRequestOfThePass() {
        CoppiceException full = new CoppiceException(ErrorCode.OVERLOADED, "The queue is full.");
        EventLoopBatcher refusing = new EventLoopBatcher(loop::add, (_, _) -> {
            throw full;
        });
        List<CompletableFuture<Matrix>> answers =
                List.of(refusing.submit(rows(1), Output.VALUE), refusing.submit(rows(2), Output.VALUE));
        endPass();

        assertThat(answers).extracting(CompletableFuture::exceptionNow).containsExactly(full, full);
    }
}
