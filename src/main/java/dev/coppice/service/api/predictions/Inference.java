package dev.coppice.service.api.predictions;

import dev.coppice.lib.arrow.ArrowReader;
import dev.coppice.lib.csv.Unpacking;
import dev.coppice.lib.dataset.Compression;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.serving.ExplanationCall;
import dev.coppice.service.serving.PredictionCall;
import dev.coppice.service.serving.Router;
import dev.coppice.service.serving.ServedVersion;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What every scoring route does first: it finds the model, reads the body, and chooses the thread that decodes it. */
@Singleton
public final class Inference {
    public static final String ROUTING_KEY = "Routing-Key";

    private static final int WAITING_TASKS = 1024;

    /** Decodes a body, scores it and encodes the answer. It must not block. */
    public interface Handler<T> {
        CompletableFuture<Response> handle(T target, byte[] body);
    }

    private final Router router;
    private final Bodies bodies;
    private final Executor codecs = pool("codec-");

    /** Apart from the codecs, so that slow explanations never hold up predictions. */
    private final Executor explainers = pool("explainer-");

    Inference(Router router, Bodies bodies) {
        this.router = router;
        this.bodies = bodies;
    }

    /** Runs a request that predicts. */
    public CompletableFuture<Response> run(
            HttpServerRequest request, String reference, Handler<PredictionCall> handler) {
        return bodies.readPrediction(
                request, codecs, body -> run(request, reference, body, call -> handler.handle(call, body)));
    }

    /** Routes and counts a request that predicts, whose body or gRPC message has been read. */
    public <R> CompletableFuture<R> run(
            HttpServerRequest request,
            String reference,
            byte[] body,
            Function<PredictionCall, CompletableFuture<R>> handler) {
        return router.prediction(reference, routingKey(request), body.length).thenCompose(call -> {
            long start = System.nanoTime();
            return handle(call, body, handler)
                    .whenComplete((_, failure) -> call.ended(System.nanoTime() - start, failure));
        });
    }

    /** The threads that decode large bodies. It refuses a task when too many wait. */
    public Executor codecs() {
        return codecs;
    }

    /** Runs a request that only explains. It is not counted in a version's traffic. */
    CompletableFuture<Response> runExplanation(
            HttpServerRequest request, String reference, Handler<ExplanationCall> handler) {
        String key = routingKey(request);
        return bodies.readPrediction(
                request,
                codecs,
                body -> router.explanation(reference, key, body.length).thenCompose(call -> {
                    long start = System.nanoTime();
                    return handle(call, body, _ -> handler.handle(call, body))
                            .whenComplete((_, failure) ->
                                    call.served().meters().answered(System.nanoTime() - start, failure));
                }));
    }

    private static @Nullable String routingKey(HttpServerRequest request) {
        String key = request.getHeader(ROUTING_KEY);
        return key == null || key.isEmpty() ? null : key;
    }

    private <T, R> CompletableFuture<R> handle(T target, byte[] body, Function<T, CompletableFuture<R>> handler) {
        // A few bytes of Arrow, too, can stand for millions of rows.
        boolean quick =
                body.length <= Bodies.SMALL && Unpacking.of(body) == Compression.NONE && !ArrowReader.isArrow(body);
        Executor thread = quick ? Runnable::run : codecs;
        return CompletableFuture.completedFuture(target).thenComposeAsync(handler, thread);
    }

    /** Scores the features of some rows, and encodes the answer where that holds up neither an event loop nor the model's queue. */
    public <R> CompletableFuture<R> predict(
            PredictionCall call, PredictionCall.Rows rows, Matrix features, Output output, Function<Matrix, R> encode) {
        CompletableFuture<Matrix> scored = call.served().predict(features, output);
        long values = (long) features.rows() * call.served().model().width(output);
        Function<Matrix, R> finish = predictions -> {
            call.scored(rows, features, predictions, output);
            return encode.apply(predictions);
        };
        return values <= 1024 ? scored.thenApply(finish) : scored.thenApplyAsync(finish, codecs);
    }

    /** SHAP values, as {@link LoadedModel#explain} lays them out. */
    public CompletableFuture<Matrix> explain(ServedVersion served, Matrix features) {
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
