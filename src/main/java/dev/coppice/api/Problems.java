package dev.coppice.api;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.spec.Json;
import dev.coppice.spec.Problem;
import io.vertx.core.http.HttpServerRequest;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Answers every failure as {@code application/problem+json}. */
public final class Problems {
    static final String MEDIA_TYPE = "application/problem+json";

    private static final Logger LOG = Logger.getLogger(Problems.class);

    @ServerExceptionMapper
    public Response map(Throwable failure, HttpServerRequest request) {
        Problem problem = describe(failure, request);
        // The Open Inference Protocol has an error form of its own.
        Response.ResponseBuilder response = request.uri().startsWith("/v2")
                ? Response.status(problem.status())
                        .type(MediaType.APPLICATION_JSON)
                        .entity(Json.write(Map.of("error", problem.detail())))
                : Response.status(problem.status()).type(MEDIA_TYPE).entity(Json.write(problem));
        if (problem.status() == ErrorCode.OVERLOADED.status()) {
            response.header(HttpHeaders.RETRY_AFTER, 1);
        }
        return response.build();
    }

    private static Problem describe(Throwable failure, HttpServerRequest request) {
        String route = request.method() + " " + request.path();
        if (failure instanceof WebApplicationException web && !(web.getCause() instanceof CoppiceException)) {
            return switch (web.getResponse().getStatus()) {
                case 404 -> Problem.of(ErrorCode.NOT_FOUND, "No route " + route + ". /q/swagger-ui lists them.");
                case 405 -> Problem.of(ErrorCode.METHOD_NOT_ALLOWED, "No route " + route + ". Check the method.");
                case 406 -> Problem.of(ErrorCode.NOT_ACCEPTABLE, route + " cannot answer as the Accept header asks.");
                case 415 -> Problem.of(ErrorCode.UNSUPPORTED_MEDIA_TYPE, route + " does not take this Content-Type.");
                default -> Problem.of(ErrorCode.INVALID_REQUEST, "Cannot read the request: " + web.getMessage());
            };
        }
        CoppiceException known = CoppiceException.from(failure);
        if (known.code() == ErrorCode.INTERNAL) {
            LOG.error(route + " failed", failure);
        }
        return Problem.of(known);
    }
}
