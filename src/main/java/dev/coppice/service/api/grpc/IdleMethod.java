package dev.coppice.service.api.grpc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.coppice.service.serving.ServingSettings;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** The serving benchmark's baseline: a method that receives a message and does nothing. It is off unless asked for. */
@Singleton
public final class IdleMethod {
    /** It ends as an inference's does, so that the filters treat the two alike. */
    public static final String PATH = "/coppice.Bench/IdleInfer";

    void install(@Observes Router router, GrpcRoutes routes, ServingSettings settings) {
        if (settings.idleRoute()) {
            routes.unary(router, PATH, (_, _) -> completedFuture(new ProtoWriter()));
        }
    }
}
