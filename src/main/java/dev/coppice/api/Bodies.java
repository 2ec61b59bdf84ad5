package dev.coppice.api;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.serving.ServingSettings;
import io.quarkus.runtime.configuration.MemorySize;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads prediction bodies on the event loop, within the limits on one body and on all of them together. */
@Singleton
public final class Bodies {
    /** A body this small takes less time to decode than to hand to another thread, and is always let in. */
    static final int SMALL = 16 << 10;

    private final int maxBody;
    private final long maxHeld;
    private final AtomicLong held = new AtomicLong();

    Bodies(ServingSettings settings) {
        maxBody = (int) Math.min(
                settings.maxBodySize()
                        .map(MemorySize::asLongValue)
                        .orElse(Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 16)),
                1 << 30);
        maxHeld = settings.bodyMemory()
                .map(MemorySize::asLongValue)
                .orElse(Runtime.getRuntime().maxMemory() / 16);
    }

    static boolean hasType(HttpServerRequest request, String mediaType) {
        String given = request.getHeader(HttpHeaders.CONTENT_TYPE);
        return given != null && given.regionMatches(true, 0, mediaType, 0, mediaType.length());
    }

    /** Reads the whole body and gives it to {@code use}. Its memory counts until that has finished. */
    <T> CompletableFuture<T> read(HttpServerRequest request, Function<byte[], CompletableFuture<T>> use) {
        String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new CoppiceException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                    "Cannot read Content-Encoding " + encoding + ". Send the body uncompressed.");
        }
        Reading reading = new Reading();
        CompletableFuture<T> answer = reading.whole.thenCompose(use).whenComplete((_, _) -> reading.release());
        reading.start(request);
        // Quarkus cancels what it is given when the client leaves, which would skip the release.
        return answer.copy();
    }

    private final class Reading {
        private final CompletableFuture<byte[]> whole = new CompletableFuture<>();
        private byte[] bytes = new byte[0];
        private int size;
        private long counted;

        /** A refused body is still read to its end, and dropped, since a client that is sending cannot be answered. */
        private @Nullable CoppiceException refusal;

        void start(HttpServerRequest request) {
            if (request.isEnded()) {
                end();
                return;
            }
            String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
            if (length != null) {
                reserve(Long.parseLong(length));
            }
            request.handler(this::append)
                    .exceptionHandler(
                            e -> whole.completeExceptionally(Requests.invalid("The body was cut short: " + e)))
                    .endHandler(_ -> end())
                    .resume();
        }

        private void reserve(long capacity) {
            if (capacity > maxBody) {
                refusal = new CoppiceException(
                        ErrorCode.TOO_LARGE,
                        "The body is larger than the " + maxBody
                                + " bytes of COPPICE_SERVING_MAX_BODY_SIZE. Send the rows in parts.");
                return;
            }
            if (capacity > SMALL) {
                long others = held.getAndAdd(capacity - counted) - counted;
                counted = capacity;
                if (others > 0 && others + capacity > maxHeld) {
                    release();
                    refusal = new CoppiceException(
                            ErrorCode.OVERLOADED,
                            "Too many large requests are under way. Try again shortly, or raise"
                                    + " COPPICE_SERVING_BODY_MEMORY.");
                    return;
                }
            }
            bytes = Arrays.copyOf(bytes, (int) capacity);
        }

        private void append(Buffer chunk) {
            long needed = (long) size + chunk.length();
            if (refusal == null && needed > bytes.length) {
                reserve(Math.max(needed, Math.min(maxBody, 2L * bytes.length)));
            }
            if (refusal == null) {
                chunk.getBytes(bytes, size);
                size += chunk.length();
            }
        }

        private void end() {
            if (refusal != null) {
                whole.completeExceptionally(refusal);
            } else {
                whole.complete(size == bytes.length ? bytes : Arrays.copyOf(bytes, size));
            }
        }

        void release() {
            if (counted > 0) {
                held.addAndGet(-counted);
                counted = 0;
            }
        }
    }
}
