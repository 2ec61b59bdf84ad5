package dev.coppice.service.api.grpc;

import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.CompletableFuture;

/** Answers one message with one. It must not block. A small message comes on the event loop, and a large one on a pool. */
public interface GrpcMethod {
    /** {@code request} has the call's metadata, as headers. */
    CompletableFuture<ProtoWriter> answer(HttpServerRequest request, byte[] message);
}
