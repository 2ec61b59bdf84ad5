package dev.coppice.api;

import static java.util.Objects.requireNonNull;

import dev.coppice.error.CoppiceException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/**
 * Takes the commonest request, a prediction with no query, straight from the router to {@link PredictResource}. In a
 * profile of one-row requests JAX-RS's dispatch cost as much as parsing, the pipeline and the trees together.
 */
@Singleton
final class PredictShortcut {
    private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");

    private final PredictResource resource;

    PredictShortcut(PredictResource resource) {
        this.resource = resource;
    }

    void install(@Observes Router router) {
        router.post("/api/v1/models/:ref/predict").handler(this::handle);
    }

    private void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        if (request.query() != null) {
            context.next();
            return;
        }
        try {
            var _ = resource.predict(requireNonNull(context.pathParam("ref")), null, request)
                    .whenComplete((answer, failure) -> {
                        if (failure != null) {
                            Problems.send(request, failure);
                        } else {
                            var _ = request.response()
                                    .putHeader(HttpHeaders.CONTENT_TYPE, JSON)
                                    .end(Buffer.buffer((byte[]) answer.getEntity()));
                        }
                    });
        } catch (CoppiceException e) {
            Problems.send(request, e);
        }
    }
}
