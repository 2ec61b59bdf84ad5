package dev.coppice.service.api.transport;

import dev.coppice.lib.error.CoppiceException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.CompletableFuture;

/** Gathers one request's body in memory, on its event loop. */
final class BodyReader {
    private final CompletableFuture<byte[]> whole = new CompletableFuture<>();
    private final HttpServerRequest request;
    private final BodyBuffer body;
    private long receivedAtLastCheck;

    BodyReader(HttpServerRequest request, BodyBuffer body) {
        this.request = request;
        this.body = body;
    }

    CompletableFuture<byte[]> whole() {
        return whole;
    }

    void start(Vertx vertx, ClientTimeout timeout) {
        if (request.isEnded() || request.response().closed()) {
            end();
            return;
        }
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        body.expect(length == null ? 0 : Long.parseLong(length));
        long timer = vertx.setPeriodic(timeout.time().toMillis(), _ -> {
            if (body.received() - receivedAtLastCheck < ClientTimeout.STEP_BYTES) {
                fail(timeout.expire(vertx, request));
            }
            receivedAtLastCheck = body.received();
        });
        var _ = whole.whenComplete((_, _) -> vertx.cancelTimer(timer));
        request.handler(this::append)
                .exceptionHandler(e -> fail(Bodies.cutShort(e)))
                .endHandler(_ -> end())
                .resume();
    }

    /** A refused body is read on, and dropped, since many clients read no answer while they are sending. */
    private void append(Buffer chunk) {
        body.append(chunk, 0, chunk.length());
        if (body.isFarPastLimit()) {
            end();
        }
    }

    private void fail(CoppiceException reason) {
        if (!whole.isDone()) {
            body.refuse(reason);
            end();
        }
    }

    private void end() {
        try {
            whole.complete(body.bytes());
        } catch (CoppiceException refusal) {
            whole.completeExceptionally(refusal);
        }
    }

    /** Call it once the body has been used. */
    void release() {
        body.release();
    }
}
