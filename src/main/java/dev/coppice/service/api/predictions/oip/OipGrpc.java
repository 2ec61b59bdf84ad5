package dev.coppice.service.api.predictions.oip;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.api.Problems;
import dev.coppice.service.api.grpc.GrpcMethod;
import dev.coppice.service.api.grpc.GrpcRoutes;
import dev.coppice.service.api.grpc.ProtoWriter;
import dev.coppice.service.api.predictions.Inference;
import dev.coppice.service.api.predictions.oip.GrpcRequests.Head;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** The protocol's gRPC methods, with Triton's streaming and configuration calls. */
@Singleton
public final class OipGrpc {
    /** A method's path starts with it. */
    public static final String SERVICE = "/inference.GRPCInferenceService/";

    private final OipService service;
    private final Inference inference;

    OipGrpc(OipService service, Inference inference) {
        this.service = service;
        this.inference = inference;
    }

    void install(@Observes Router router, GrpcRoutes routes) {
        BiConsumer<String, GrpcMethod> unary = (name, method) -> routes.unary(router, SERVICE + name, method);
        unary.accept("ModelInfer", (call, message) -> infer(call, Head.of(message), message));
        unary.accept("ServerLive", (_, _) -> completedFuture(GrpcResponses.flag(true)));
        unary.accept("ServerReady", (_, _) -> completedFuture(GrpcResponses.flag(service.serverReady())));
        unary.accept(
                "ServerMetadata", (_, _) -> completedFuture(GrpcResponses.serverMetadata(service.serverMetadata())));
        unary.accept("ModelReady", (_, message) -> modelReady(Head.of(message).reference()));
        unary.accept(
                "ModelMetadata",
                (_, message) ->
                        service.modelMetadata(Head.of(message).reference()).thenApply(GrpcResponses::modelMetadata));
        unary.accept(
                "ModelConfig",
                (_, message) ->
                        service.modelConfig(Head.of(message).reference()).thenApply(GrpcResponses::modelConfig));
        routes.streaming(
                router,
                SERVICE + "ModelStreamInfer",
                this::streamInfer,
                problem -> GrpcResponses.streamedError("", problem.detail()));
    }

    /** A model that does not exist is not ready, which clients that wait for one expect to be told without an error. */
    private CompletableFuture<ProtoWriter> modelReady(String reference) {
        return service.serve(reference).handle((_, failure) -> {
            if (failure != null && CoppiceException.from(failure).code() != ErrorCode.NOT_FOUND) {
                throw CoppiceException.from(failure);
            }
            return GrpcResponses.flag(failure == null);
        });
    }

    private CompletableFuture<ProtoWriter> infer(HttpServerRequest http, Head head, byte[] message) {
        return inference.run(http, head.reference(), message, call -> {
            InferRequest request = GrpcRequests.infer(head, message);
            return service.infer(
                    call,
                    request,
                    message,
                    outputs -> GrpcResponses.infer(call.served().version(), request, outputs));
        });
    }

    private CompletableFuture<ProtoWriter> streamInfer(HttpServerRequest http, byte[] message) {
        Head head = Head.of(message);
        return completedFuture(head)
                .thenCompose(_ -> infer(http, head, message))
                .thenApply(GrpcResponses::streamed)
                .exceptionally(failure -> GrpcResponses.streamedError(
                        head.id(), Problems.describe(failure, http).detail()));
    }
}
