package dev.coppice.service.api.grpc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.coppice.service.serving.ModelDirectory;
import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** gRPC's standard health check, for load balancers. Whatever service it names, it agrees with {@code /q/health/ready}. */
@Singleton
final class GrpcHealth {
    private static final int SERVING = 1;
    private static final int NOT_SERVING = 2;

    private volatile boolean stopping;

    void install(@Observes Router router, GrpcRoutes routes, ModelDirectory directory) {
        routes.unary(
                router,
                "/grpc.health.v1.Health/Check",
                (_, _) -> completedFuture(
                        new ProtoWriter().integer(1, directory.ready() && !stopping ? SERVING : NOT_SERVING)));
    }

    void stop(@Observes ShutdownDelayInitiatedEvent event) {
        stopping = true;
    }
}
