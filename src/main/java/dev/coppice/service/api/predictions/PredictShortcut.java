package dev.coppice.service.api.predictions;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.service.api.Problems;
import dev.coppice.service.api.transport.Answers;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;

/**
 * Takes the commonest request, a prediction with no query, straight from the router to {@link PredictResource}. In a
 * profile of one-row requests JAX-RS's dispatch cost as much as parsing, the pipeline and the trees together.
 */
@Singleton
final class PredictShortcut {
    private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");

    private final PredictResource resource;

    private final Answers answers;

    PredictShortcut(PredictResource resource, Answers answers) {
        this.answers = answers;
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
            var _ = resource.predict(requireNonNull(context.pathParam("ref")), null, null, request)
                    .thenAccept(answer -> send(request, answer))
                    .exceptionally(failure -> {
                        Problems.send(request, failure);
                        return null;
                    });
        } catch (CoppiceException e) {
            Problems.send(request, e);
        }
    }

    private void send(HttpServerRequest request, Response response) {
        byte[] answer = (byte[]) response.getEntity();
        boolean json = MediaType.APPLICATION_JSON_TYPE.equals(response.getMediaType());
        request.response().putHeader(HttpHeaders.CONTENT_TYPE, json ? JSON : ArrowWriter.MEDIA_TYPE);
        answers.ifLarge(request, answer)
                .ifPresentOrElse(
                        download -> answers.send(request, download, () -> {}),
                        () -> request.response().end(Buffer.buffer(answer)));
    }
}
