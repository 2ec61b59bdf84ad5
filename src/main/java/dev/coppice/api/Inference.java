package dev.coppice.api;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.serving.ModelDirectory;
import dev.coppice.serving.Served;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** What every scoring route does first: it finds the model, reads the body, and chooses the thread that decodes it. */
@Singleton
public final class Inference {
    private static final int WAITING_TASKS = 1024;

    /** Decodes a body, scores it and encodes the answer. It must not block. */
    public interface Handler {
        CompletableFuture<Response> handle(Served served, byte[] body);
    }

    private final ModelDirectory directory;
    private final Bodies bodies;
    private final Executor codecs = pool("codec-");

    /** Apart from the codecs, so that slow explanations never hold up predictions. */
    private final Executor explainers = pool("explainer-");

    Inference(ModelDirectory directory, Bodies bodies) {
        this.directory = directory;
        this.bodies = bodies;
    }

    public CompletableFuture<Response> run(HttpServerRequest request, String reference, Handler handler) {
        return bodies.read(
                request,
                body -> directory
                        .serve(directory.resolve(reference))
                        .thenCompose(served -> timed(served, body, handler)));
    }

    private CompletableFuture<Response> timed(Served served, byte[] body, Handler handler) {
        long start = System.nanoTime();
        Executor thread = body.length <= Bodies.SMALL ? Runnable::run : codecs;
        return CompletableFuture.completedFuture(body)
                .thenComposeAsync(bytes -> handler.handle(served, bytes), thread)
                .whenComplete((_, failure) -> served.meters().answered(System.nanoTime() - start, failure));
    }

    /** Scores features, and encodes the answer where that holds up neither an event loop nor the model's queue. */
    public CompletableFuture<Response> predict(
            Served served, Matrix features, Output output, Function<Matrix, Response> encode) {
        CompletableFuture<Matrix> scored = served.predict(features, output);
        long values = (long) features.rows() * served.model().width(output);
        return values <= 1024 ? scored.thenApply(encode) : scored.thenApplyAsync(encode, codecs);
    }

    /** SHAP values, as {@link LoadedModel#explain} lays them out. */
    public CompletableFuture<Matrix> explain(Served served, Matrix features) {
        return CompletableFuture.supplyAsync(() -> served.loaded().explain(features), explainers);
    }

    private static Executor pool(String name) {
        int threads = Runtime.getRuntime().availableProcessors();
        return new ThreadPoolExecutor(
                threads,
                threads,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(WAITING_TASKS),
                Thread.ofPlatform().name(name, 0).daemon().factory(),
                (_, _) -> {
                    throw new CoppiceException(
                            ErrorCode.OVERLOADED, "Too many requests are waiting. Try again shortly.");
                });
    }
}
