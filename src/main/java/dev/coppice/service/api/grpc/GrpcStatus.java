package dev.coppice.service.api.grpc;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import dev.coppice.lib.error.Problem;
import dev.coppice.service.api.Problems;
import io.grpc.Status.Code;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;

/** Ends a gRPC call with its status. */
public final class GrpcStatus {
    static final CharSequence CONTENT_TYPE = HttpHeaders.createOptimized("application/grpc");

    private static final CharSequence STATUS = HttpHeaders.createOptimized("grpc-status");
    private static final CharSequence OK = HttpHeaders.createOptimized("0");
    private static final Escaper PERCENT = new PercentEscaper(" !\"#$&'()*+,-./:;<=>?@[\\]^_`{|}~", false);

    /** Clients refuse more than 8 KB of metadata. */
    private static final int MAX_MESSAGE_BYTES = 4 << 10;

    private GrpcStatus() {}

    /** Whether a request is a gRPC call with protobuf messages. */
    public static boolean isGrpc(HttpServerRequest request) {
        if (request.version() != HttpVersion.HTTP_2) {
            return false;
        }
        String type = request.getHeader(HttpHeaders.CONTENT_TYPE);
        return "application/grpc".equals(type) || "application/grpc+proto".equals(type);
    }

    static void succeed(HttpServerResponse response) {
        closingFields(response).set(STATUS, OK);
        response.end();
    }

    public static void fail(HttpServerRequest request, Throwable failure) {
        Problem problem = Problems.describe(failure, request);
        fail(request, codeOf(problem.status()), problem);
    }

    /** The rest of the request is read and dropped. The trailer {@code coppice-code} has the service's own code. */
    static void fail(HttpServerRequest request, Code code, Problem problem) {
        HttpServerResponse response = request.response();
        if (!response.closed() && !response.ended()) {
            closingFields(response)
                    .set(STATUS, Integer.toString(code.value()))
                    .set("grpc-message", escape(problem.detail()))
                    .set("coppice-code", problem.code());
            response.end();
        }
        if (!request.isEnded()) {
            request.resume();
        }
    }

    /** A call that has sent no message has its status in the headers. */
    private static MultiMap closingFields(HttpServerResponse response) {
        return response.headWritten()
                ? response.trailers()
                : response.headers().set(HttpHeaders.CONTENT_TYPE, CONTENT_TYPE);
    }

    /** Clients and proxies retry {@code UNAVAILABLE}, so a full queue is that, and a request that is too large is not. */
    private static Code codeOf(int httpStatus) {
        return switch (httpStatus) {
            case 400 -> Code.INVALID_ARGUMENT;
            case 401 -> Code.UNAUTHENTICATED;
            case 403 -> Code.PERMISSION_DENIED;
            case 404 -> Code.NOT_FOUND;
            case 405, 406, 415 -> Code.UNIMPLEMENTED;
            case 408, 504 -> Code.DEADLINE_EXCEEDED;
            case 409, 422 -> Code.FAILED_PRECONDITION;
            case 413, 507 -> Code.RESOURCE_EXHAUSTED;
            case 429, 503 -> Code.UNAVAILABLE;
            default -> Code.INTERNAL;
        };
    }

    private static String escape(String message) {
        StringBuilder escaped = new StringBuilder();
        message.codePoints()
                .takeWhile(_ -> escaped.length() < MAX_MESSAGE_BYTES)
                .map(point -> Character.getType(point) == Character.SURROGATE ? '?' : point)
                .forEach(point -> escaped.append(PERCENT.escape(Character.toString(point))));
        return escaped.toString().strip();
    }
}
