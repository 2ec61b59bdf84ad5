package dev.coppice.service.serving;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Model;
import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A warm model with its engine and its queue. It still answers, on the CPU, after the cache has let it go. */
public final class LoadedModel {
    /**
     * How many batches may be in the engine at once. At least two, so that one is copied to the GPU while the other is
     * computed.
     */
    private static final int CONCURRENT_BATCHES =
            Math.max(2, Runtime.getRuntime().availableProcessors() / 4);

    private static final long STAMP_NANOS = 1_000_000;

    /** A request of more rows than this is a batch already. */
    private static final int MAX_GROUPED_ROWS = 8;

    private final Model model;
    private final Engine engine;
    private final Batcher batcher;
    private final boolean groups;
    private final Map<Thread, EventLoopBatcher> loops = new ConcurrentHashMap<>();

    /** The model's meters. They are set by its first request, since a model is loaded before it has a name. */
    private volatile @Nullable ModelMeters meters;

    private volatile long lastUsed = System.nanoTime();

    LoadedModel(Model model, Engine engine, Executor threads, ServingSettings settings) {
        this.model = model;
        this.engine = engine;
        this.batcher = new Batcher(
                this::score, threads, CONCURRENT_BATCHES, settings.queueSize().asLongValue());
        this.groups = settings.groupRequests() && engine.gainsFromGrouping();
    }

    public Model model() {
        return model;
    }

    /** Where large batches run now. */
    public Device device() {
        return engine.device() == Placement.CUDA ? Device.CUDA : Device.CPU;
    }

    /** Scores features: a few on the calling thread, and more through the queue. It never blocks. */
    CompletableFuture<Matrix> predict(Matrix features, Output output, ModelMeters named) {
        model.checkOffsets(features);
        if (meters == null) {
            meters = named;
        }
        if (groups
                && features.rows() <= MAX_GROUPED_ROWS
                && Context.isOnEventLoopThread()
                && Vertx.currentContext() != null) {
            return loops.computeIfAbsent(
                            Thread.currentThread(),
                            _ -> new EventLoopBatcher(currentLoop(), (rows, kind) -> predictNow(rows, kind, named)))
                    .submit(features, output);
        }
        return predictNow(features, output, named);
    }

    /** The calling thread's event loop, without the context of the request that it is serving. */
    private static Executor currentLoop() {
        Context loop = VertxContext.getRootContext(Vertx.currentContext());
        return task -> loop.runOnContext(_ -> task.run());
    }

    private CompletableFuture<Matrix> predictNow(Matrix features, Output output, ModelMeters named) {
        int rows = features.rows();
        if (engine.runsInline(rows)) {
            return CompletableFuture.completedFuture(score(features, output));
        }
        CompletableFuture<Matrix> scored = batcher.submit(features, output);
        named.queued(rows);
        return scored.whenComplete((_, _) -> named.queued(-rows));
    }

    /** SHAP values by row, then output, then feature with the bias last. It takes long, on the calling thread. */
    public Matrix explain(Matrix features) {
        if (!(engine instanceof ForestEngine trees)) {
            throw invalidRequest(
                    "Cannot explain a k-means model: SHAP values are for trees. Predict with ?output=margin for the distance from each centre.");
        }
        int width = features.columns() + 1;
        long lines = (long) features.rows() * model.width(Output.MARGIN);
        // Each becomes some twenty bytes of JSON.
        Limit.VALUES.check(4 * lines * width, "The explanation, with each contribution counted four times,");
        model.checkOffsets(features);
        return Matrix.of(model.outputStage().explain(trees, features), (int) lines, width);
    }

    /** Scores features on the calling thread, past the queue and the meters. */
    void scoreHere(Matrix features, Output output, Matrix out) {
        model.outputStage().predict(engine, features, output, out);
    }

    private Matrix score(Matrix features, Output output) {
        Matrix out = Matrix.allocate(model.precision(), features.rows(), model.width(output));
        scoreHere(features, output, out);
        ModelMeters known = meters;
        if (known != null) {
            known.scored(features.rows());
        }
        return out;
    }

    public long bytes() {
        return engine.hostBytes() + engine.deviceBytes() + model.vocabularyBytes();
    }

    /** Every request calls it, so it writes the shared field seldom. */
    void touch() {
        long now = System.nanoTime();
        if (now - lastUsed > STAMP_NANOS) {
            lastUsed = now;
        }
    }

    long lastUsed() {
        return lastUsed;
    }

    void unload() {
        engine.close();
    }
}
