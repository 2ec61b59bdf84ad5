package dev.coppice.service.api;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.lib.json.Json;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.HashMap;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Answers every failure as {@code application/problem+json}, or under {@code /v2} in that protocol's own form. */
public final class Problems {
    public static final String MEDIA_TYPE = "application/problem+json";

    private static final Logger LOG = Logger.getLogger(Problems.class);

    private record Answer(int status, Map<String, String> headers, String body) {}

    @ServerExceptionMapper
    public Response map(Throwable failure, RoutingContext context) {
        Answer answer = answer(placed(describe(failure, context.request()), context), context.request());
        Response.ResponseBuilder response = Response.status(answer.status()).entity(answer.body());
        answer.headers().forEach(response::header);
        return response.build();
    }

    /** Answers a request that has not reached JAX-RS. Its body is read and dropped, since its client may be sending. */
    public static void send(HttpServerRequest request, Throwable failure) {
        Answer answer = answer(describe(failure, request), request);
        HttpServerResponse response = request.response().setStatusCode(answer.status());
        answer.headers().forEach(response::putHeader);
        var _ = response.end(answer.body());
        request.resume();
    }

    /** Adds the field or the query parameter that is at fault, unless the failure named its own. */
    private static Problem placed(Problem problem, RoutingContext context) {
        if (problem.pointer() != null) {
            return problem;
        }
        return JsonBodies.of(context)
                .flatMap(body -> FieldPointers.of(problem, body))
                .map(pointer -> problem.atPointer(pointer.toString()))
                .or(() -> FieldPointers.of(problem, query(context))
                        .map(pointer -> problem.atParameter(pointer.getMatchingProperty())))
                .orElse(problem);
    }

    private static ObjectNode query(RoutingContext context) {
        ObjectNode parameters = JsonNodeFactory.instance.objectNode();
        try {
            context.queryParams().forEach(parameter -> parameters.put(parameter.getKey(), parameter.getValue()));
            return parameters;
        } catch (HttpException undecodable) {
            return parameters.removeAll();
        }
    }

    private static Answer answer(Problem problem, HttpServerRequest request) {
        boolean protocol = request.uri().startsWith("/v2");
        Map<String, String> headers = new HashMap<>();
        headers.put(HttpHeaders.CONTENT_TYPE, protocol ? MediaType.APPLICATION_JSON : MEDIA_TYPE);
        if (problem.status() == ErrorCode.OVERLOADED.status()) {
            headers.put(HttpHeaders.RETRY_AFTER, "1");
        } else if (problem.status() == ErrorCode.UNAUTHENTICATED.status()) {
            headers.put(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        }
        return new Answer(
                problem.status(), headers, Json.write(protocol ? Map.of("error", problem.detail()) : problem));
    }

    /** What the caller is told. A fault of the service is logged. */
    public static Problem describe(Throwable failure, HttpServerRequest request) {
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
            LOG.error("Request " + RequestIds.of(request) + " failed: " + route, failure);
        }
        return Problem.of(known);
    }
}
