package dev.coppice.service.api.grpc;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.api.transport.MessageReader.Message;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A call with one message each way. It is answered once the client has closed its side. */
final class UnaryCall extends GrpcCall {
    private @Nullable Message waiting;

    UnaryCall(RoutingContext routing, GrpcMethod method, Bodies bodies, Executor codecs) {
        super(routing, method, bodies, codecs);
    }

    @Override
    public void message(Message message) {
        if (waiting != null) {
            message.body().release();
            fail(invalidRequest("This method takes one message, and was sent more."));
        } else if (message.body().isRefused()) {
            answer(message, this::succeed, this::fail);
        } else {
            waiting = message;
            reader.next();
        }
    }

    @Override
    public void ended() {
        Message message = waiting;
        waiting = null;
        if (message == null) {
            fail(invalidRequest("This method takes one message, and was sent none."));
        } else {
            answer(message, this::succeed, this::fail);
        }
    }

    @Override
    public boolean allowsSilence() {
        return false;
    }

    @Override
    void close() {
        super.close();
        if (waiting != null) {
            waiting.body().release();
            waiting = null;
        }
    }
}
