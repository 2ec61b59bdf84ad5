package dev.coppice.service.api.grpc;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.service.api.Problems;
import dev.coppice.service.api.predictions.Inference;
import dev.coppice.service.api.transport.Bodies;
import io.grpc.Status.Code;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Makes gRPC methods routes of the HTTP server. A method's path is {@code /PACKAGE.SERVICE/METHOD}. */
@Singleton
public final class GrpcRoutes {
    /** Before the other routes, and after the filters, which have negative orders. */
    private static final int ORDER = 0;

    private final Bodies bodies;
    private final Executor codecs;
    private final Set<StreamingCall> streams = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    GrpcRoutes(Bodies bodies, Inference inference) {
        this.bodies = bodies;
        codecs = inference.codecs();
    }

    public void unary(Router router, String path, GrpcMethod method) {
        route(router, path, routing -> new UnaryCall(routing, method, bodies, codecs).start());
    }

    /** {@code refusal} makes the answer to a message that has failed. */
    public void streaming(Router router, String path, GrpcMethod method, Function<Problem, ProtoWriter> refusal) {
        route(router, path, routing -> {
            StreamingCall call = new StreamingCall(routing, method, refusal, bodies, codecs);
            streams.add(call);
            routing.addEndHandler(_ -> streams.remove(call));
            call.start();
            if (stopping) {
                call.stop();
            }
        });
    }

    private static void route(Router router, String path, Handler<RoutingContext> start) {
        router.post(path).order(ORDER).handler(routing -> {
            HttpServerRequest request = routing.request();
            if (!GrpcStatus.isGrpc(request)) {
                Problems.send(
                        request,
                        new CoppiceException(
                                ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                                path + " is a gRPC method, which needs HTTP/2 and the Content-Type application/grpc."));
            } else if (!request.response().closed()) {
                start.handle(routing);
            }
        });
    }

    void refuseOtherMethods(@Observes Router router) {
        router.post("/:service/:method").order(ORDER + 1000).handler(routing -> {
            HttpServerRequest request = routing.request();
            if (GrpcStatus.isGrpc(request)) {
                String detail = "Coppice does not have the gRPC method " + request.path() + ".";
                GrpcStatus.fail(request, Code.UNIMPLEMENTED, Problem.of(ErrorCode.NOT_FOUND, detail));
            } else {
                routing.next();
            }
        });
    }

    /** A shutdown waits for the requests under way, and a stream would never end by itself. */
    void stopStreams(
            @Observes ShutdownDelayInitiatedEvent event,
            Vertx vertx,
            @ConfigProperty(name = "quarkus.shutdown.delay") Optional<Duration> delay) {
        vertx.setTimer(Math.max(1, delay.orElse(Duration.ZERO).toMillis()), _ -> {
            stopping = true;
            streams.forEach(StreamingCall::stop);
        });
    }
}
