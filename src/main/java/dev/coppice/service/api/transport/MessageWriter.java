package dev.coppice.service.api.transport;

import dev.coppice.lib.error.CoppiceException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.TimeUnit;

/** Writes gRPC's messages to a response, on its event loop, with the budget and the deadline of a prediction's answer. */
public final class MessageWriter {
    private final Bodies bodies;
    private final HttpServerRequest request;

    public MessageWriter(Bodies bodies, HttpServerRequest request) {
        this.bodies = bodies;
        this.request = request;
    }

    /**
     * Completes when the next message may be written. It fails if the client has left or has stopped reading, and the
     * call has then been reset.
     *
     * @throws CoppiceException with nothing written, if the message is large and too many others wait to be read
     */
    public Future<Void> write(Buffer message) {
        int length = message.length();
        boolean large = length > Answers.LARGE_BYTES;
        Buffer head = Buffer.buffer(MessageReader.PREFIX_BYTES + (large ? 0 : length))
                .appendByte((byte) 0)
                .appendInt(length);
        if (!large) {
            boolean behind = request.response().writeQueueFull();
            Future<Void> written = request.response().write(head.appendBuffer(message));
            return behind ? inTime(written) : Future.succeededFuture();
        }
        BodyMemory budget = bodies.budget(request);
        BodyMemory.Share share = budget.new Share();
        if (!share.tryResize(length)) {
            throw budget.full();
        }
        Promise<Void> done = Promise.promise();
        request.response().write(head);
        writeFrom(message, 0, done);
        return done.future().andThen(_ -> share.close());
    }

    private void writeFrom(Buffer message, int start, Promise<Void> done) {
        if (start == message.length()) {
            done.complete();
        } else if (request.response().closed()) {
            done.fail("The client has left");
        } else {
            int end = Math.min(message.length(), start + AnswerStream.CHUNK_BYTES);
            inTime(request.response().write(message.slice(start, end)))
                    .onComplete(_ -> writeFrom(message, end, done), done::fail);
        }
    }

    private Future<Void> inTime(Future<Void> write) {
        return write.timeout(bodies.timeout().time().toMillis(), TimeUnit.MILLISECONDS)
                .onFailure(_ -> ClientTimeout.hangUp(request));
    }
}
