package dev.coppice.lib.xgboost;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.model.Device;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Boosts the folds side by side, each always on a thread of its own, so that the models do not depend on the cores. A small table's
 * round is too short to share among threads. Several workers take the folds in turn, since XGBoost's all-reduce belongs to the calling
 * thread. So does a GPU, where threads gained nothing.
 */
final class FoldThreads implements AutoCloseable {
    /** With less to do, XGBoost's threads mostly wait for each other, and on a busy machine they wait for long. */
    private static final int VALUES_A_THREAD = 50_000;

    private final int folds;
    private final int threadsEach;
    private final Semaphore running;
    private final List<ExecutorService> threads;

    /** {@code values} are the features of all this worker's rows. Every worker calls this together. */
    FoldThreads(int folds, long values, int cores, Device device, Collective workers) {
        this.folds = folds;
        boolean inTurn = workers.sum(1)[0] > 1 || folds == 1 || device == Device.CUDA;
        int atOnce = inTurn ? 1 : Math.min(folds, cores);
        running = new Semaphore(atOnce);
        threadsEach = Math.clamp(values / VALUES_A_THREAD, 1, Math.max(1, cores / atOnce));
        threads = Stream.generate(() -> Executors.newSingleThreadExecutor(
                        Thread.ofPlatform().name("fold").daemon().factory()))
                .limit(inTurn ? 0 : folds)
                .toList();
        threads.forEach(thread -> thread.execute(() -> XgboostCApi.useThreads(threadsEach)));
    }

    /** How many threads XGBoost may use for one fold. */
    int threadsEach() {
        return threadsEach;
    }

    /** The work's result for each fold. None is still running when this returns or throws. */
    <T> List<T> map(IntFunction<T> work) {
        if (threads.isEmpty()) {
            return IntStream.range(0, folds).mapToObj(work).toList();
        }
        List<CompletableFuture<T>> results = IntStream.range(0, folds)
                .mapToObj(fold -> CompletableFuture.supplyAsync(() -> inSlot(work, fold), threads.get(fold)))
                .toList();
        try {
            CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw CoppiceException.from(e);
        }
        return results.stream().map(CompletableFuture::join).toList();
    }

    private <T> T inSlot(IntFunction<T> work, int fold) {
        running.acquireUninterruptibly();
        try {
            return work.apply(fold);
        } finally {
            running.release();
        }
    }

    @Override
    public void close() {
        threads.forEach(ExecutorService::close);
    }
}
