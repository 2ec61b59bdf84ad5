package dev.coppice.service.api.grpc;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.api.transport.Encoding;
import dev.coppice.service.api.transport.MessageReader;
import dev.coppice.service.api.transport.MessageReader.Message;
import dev.coppice.service.api.transport.MessageWriter;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One call of a method. Its state belongs to the event loop of its connection. */
abstract sealed class GrpcCall implements MessageReader.Listener permits UnaryCall, StreamingCall {
    private static final CharSequence ACCEPT_ENCODING = HttpHeaders.createOptimized("grpc-accept-encoding");
    private static final CharSequence ENCODINGS = HttpHeaders.createOptimized("identity,deflate,gzip");

    final HttpServerRequest request;
    final MessageReader reader;

    private final RoutingContext routing;
    private final GrpcMethod method;
    private final Executor codecs;
    private final MessageWriter writer;
    private final Context context;
    private final Thread loop = Thread.currentThread();
    private boolean closed;

    GrpcCall(RoutingContext routing, GrpcMethod method, Bodies bodies, Executor codecs) {
        this.routing = routing;
        this.method = method;
        this.codecs = codecs;
        request = routing.request();
        context = routing.vertx().getOrCreateContext();
        reader = new MessageReader(bodies, routing.vertx(), request, this);
        writer = new MessageWriter(bodies, request);
    }

    final void start() {
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, GrpcStatus.CONTENT_TYPE)
                .putHeader(ACCEPT_ENCODING, ENCODINGS);
        routing.addEndHandler(_ -> close());
        reader.start();
    }

    /** The call has ended, or its client has left. It may be told more than once. */
    void close() {
        closed = true;
        reader.close();
    }

    @Override
    public final void failed(CoppiceException reason) {
        fail(reason);
    }

    final void fail(Throwable failure) {
        if (!closed) {
            close();
            GrpcStatus.fail(request, failure);
        }
    }

    final void succeed() {
        if (!closed) {
            close();
            GrpcStatus.succeed(request.response());
        }
    }

    /**
     * Has the method answer a message, which is then released, and writes the answer. One of the two is then called on
     * the event loop, unless the client has left.
     */
    final void answer(Message message, Runnable whenWritten, Consumer<Throwable> whenFailed) {
        var _ = run(message)
                .whenCompleteAsync(
                        (answer, failure) -> {
                            message.body().release();
                            if (failure == null) {
                                write(answer, whenWritten, whenFailed);
                            } else if (!closed) {
                                whenFailed.accept(failure);
                            }
                        },
                        this::onLoop);
    }

    final void write(ProtoWriter answer, Runnable whenWritten, Consumer<Throwable> whenRefused) {
        if (closed) {
            return;
        }
        Future<Void> written;
        try {
            written = writer.write(answer.buffer());
        } catch (CoppiceException e) {
            whenRefused.accept(e);
            return;
        }
        written.onComplete(_ -> whenWritten.run(), _ -> close());
    }

    final void onLoop(Runnable task) {
        if (Thread.currentThread().equals(loop)) {
            task.run();
        } else {
            context.runOnContext(_ -> task.run());
        }
    }

    private CompletableFuture<ProtoWriter> run(Message message) {
        try {
            byte[] bytes = message.body().bytes();
            if (!message.compressed() && bytes.length <= Bodies.SMALL) {
                return method.answer(request, bytes);
            }
            return CompletableFuture.completedFuture(message.body())
                    .thenComposeAsync(
                            body -> method.answer(request, message.compressed() ? body.unpack(encoding()) : bytes),
                            codecs);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private Encoding encoding() {
        return switch (String.valueOf(request.getHeader("grpc-encoding"))) {
            case "gzip" -> Encoding.GZIP;
            case "deflate" -> Encoding.DEFLATE;
            default ->
                throw new CoppiceException(
                        ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                        "A compressed message needs the grpc-encoding gzip or deflate.");
        };
    }
}
