package dev.coppice.service.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Limit;
import dev.coppice.service.api.transport.Bodies;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Reads the JSON bodies of the routes that change something. They run on virtual threads. */
@Singleton
public final class JsonBodies {
    private static final String BODY = JsonBodies.class.getName();

    private final Bodies bodies;
    private final CurrentVertxRequest current;

    JsonBodies(Bodies bodies, CurrentVertxRequest current) {
        this.current = current;
        this.bodies = bodies;
    }

    public <T> T read(HttpServerRequest request, Class<T> type) {
        return bodies.read(request, Limit.JSON_SIZE, body -> {
            current.getCurrent().put(BODY, body);
            return RequestParser.parse(body, type);
        });
    }

    /** The body that was read for a request, if it is a JSON object. */
    static Optional<JsonNode> of(RoutingContext context) {
        try {
            return Optional.<byte[]>ofNullable(context.get(BODY))
                    .map(body -> RequestParser.parse(body, JsonNode.class));
        } catch (CoppiceException notJson) {
            return Optional.empty();
        }
    }
}
