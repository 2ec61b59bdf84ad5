package dev.coppice.service.api.transport;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.lib.error.Limit;
import dev.coppice.service.serving.ServingSettings;
import io.quarkus.runtime.configuration.MemorySize;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Reads requests' bodies. Predictions have a budget of their own, so that no other route can take it from them. */
@Singleton
public final class Bodies {
    /** A body this small takes less time to decode than to hand to another thread, and is always let in. */
    public static final int SMALL = 16 << 10;

    /** How many times the limits on bodies their decoded columns may take. */
    static final int DECODED_TIMES = 4;

    private final Vertx vertx;
    private final ClientTimeout timeout;
    private final int maxPredictionBytes;
    private final BodyMemory predictions;
    private final BodyMemory decoded;
    private final BodyMemory others = new BodyMemory(Runtime.getRuntime().maxMemory() / 8, ".");

    Bodies(Vertx vertx, ServingSettings settings, ClientSettings clients) {
        this.vertx = vertx;
        timeout = new ClientTimeout(clients.clientTimeout());
        long sixteenth = Runtime.getRuntime().maxMemory() / 16;
        maxPredictionBytes = (int) Math.min(
                settings.maxBodySize().map(MemorySize::asLongValue).orElse(Math.min(128 << 20, sixteenth)), 1 << 30);
        long bodyMemory = settings.bodyMemory().map(MemorySize::asLongValue).orElse(sixteenth);
        String advice = ", or raise COPPICE_SERVING_BODY_MEMORY.";
        predictions = new BodyMemory(bodyMemory, advice);
        decoded = new BodyMemory(DECODED_TIMES * bodyMemory, advice);
    }

    public static boolean hasType(HttpServerRequest request, String mediaType) {
        String given = request.getHeader(HttpHeaders.CONTENT_TYPE);
        return given != null && given.regionMatches(true, 0, mediaType, 0, mediaType.length());
    }

    /**
     * On the event loop: reads a prediction's body and gives it to {@code use}. Its memory counts until that has
     * finished. A compressed one is unpacked, and then used, by {@code unpacker}.
     */
    public <T> CompletableFuture<T> readPrediction(
            HttpServerRequest request, Executor unpacker, Function<byte[], CompletableFuture<T>> use) {
        String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        boolean gzip = encoding != null && CompressedBody.isGzip(request);
        if (encoding != null && !gzip && !encoding.equalsIgnoreCase("identity")) {
            throw new CoppiceException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                    "Cannot read Content-Encoding " + encoding + ". Use gzip, or send the body uncompressed.");
        }
        BodyBuffer buffer = predictionBuffer();
        BodyReader reader = new BodyReader(request, buffer);
        CompletableFuture<byte[]> body =
                gzip ? reader.whole().thenApplyAsync(_ -> buffer.unpack(Encoding.GZIP), unpacker) : reader.whole();
        CompletableFuture<T> answer = body.thenCompose(use).whenComplete((_, _) -> reader.release());
        reader.start(vertx, timeout);
        // Quarkus cancels what it is given when the client leaves, which would skip the release.
        return answer.copy();
    }

    /** Room for a prediction's body or message. The caller releases it. */
    BodyBuffer predictionBuffer() {
        return new BodyBuffer(maxPredictionBytes, this::predictionTooLarge, predictions);
    }

    /** For decoding one prediction's body. The caller closes it. */
    public DecodingMemory decodingMemory() {
        return new DecodingMemory(decoded, (long) DECODED_TIMES * maxPredictionBytes);
    }

    private CoppiceException predictionTooLarge() {
        return new CoppiceException(
                ErrorCode.TOO_LARGE,
                "The body is larger than the " + maxPredictionBytes
                        + " bytes of COPPICE_SERVING_MAX_BODY_SIZE. Send the rows in parts.");
    }

    /** On a virtual thread: what {@code use} makes of the whole body. */
    public <T> T read(HttpServerRequest request, Limit limit, Function<byte[], T> use) {
        BodyBuffer buffer = new BodyBuffer(limit.intValue(), () -> limit.exceeded("The body"), others);
        BodyReader reader = new BodyReader(request, buffer);
        vertx.getOrCreateContext().runOnContext(_ -> reader.start(vertx, timeout));
        try {
            byte[] body = Futures.await(reader.whole());
            return use.apply(CompressedBody.isGzip(request) ? buffer.unpack(Encoding.GZIP) : body);
        } finally {
            reader.release();
        }
    }

    /**
     * On a virtual thread: the body as it comes, unpacked. The caller limits its length, and closes it.
     *
     * @param readerBytes how much of it the caller keeps in memory, at most
     */
    public InputStream stream(HttpServerRequest request, long readerBytes) {
        BodyStream body = new BodyStream(request, vertx.getOrCreateContext(), timeout, others, readerBytes);
        return CompressedBody.isGzip(request) ? new CompressedBody(body, Encoding.GZIP, body::hold) : body;
    }

    /** The budget that the answer to this request counts against. */
    BodyMemory budget(HttpServerRequest request) {
        return isPrediction(request) ? predictions : others;
    }

    /** The names of the gRPC methods that predict end in "Infer". */
    static boolean isPrediction(HttpServerRequest request) {
        String path = String.valueOf(request.path());
        return request.method().equals(HttpMethod.POST)
                && (path.endsWith("/predict")
                        || path.endsWith("/infer")
                        || path.endsWith("/explain")
                        || path.endsWith("Infer"));
    }

    ClientTimeout timeout() {
        return timeout;
    }

    static CoppiceException cutShort(Throwable cause) {
        return invalidRequest("The body was cut short: " + cause);
    }
}
