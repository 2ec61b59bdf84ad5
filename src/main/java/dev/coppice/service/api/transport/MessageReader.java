package dev.coppice.service.api.transport;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a request's body into gRPC's messages, on its event loop. Each has the limit, the budget and the deadline of a
 * prediction's body. The client is held back while a message is being answered.
 */
public final class MessageReader {
    /** A byte that says whether the message is compressed, and four of its length. */
    static final int PREFIX_BYTES = 5;

    /** A whole message, or one that has been refused. Whoever gets it releases its body. */
    public record Message(BodyBuffer body, boolean compressed) {}

    /** Is called on the event loop. */
    public interface Listener {
        /** Nothing more is reported until {@link MessageReader#next} has been called. */
        void message(Message message);

        /** The client has sent its last message. */
        void ended();

        void failed(CoppiceException reason);

        /** Whether the client may take its time between messages. */
        boolean allowsSilence();
    }

    private final Bodies bodies;
    private final Vertx vertx;
    private final HttpServerRequest request;
    private final Listener listener;
    private final Queue<Buffer> chunks = new ArrayDeque<>(2);
    private final ByteBuffer prefix = ByteBuffer.allocate(PREFIX_BYTES);

    /** In the first of the chunks. */
    private int position;

    /** The message on its way. It is null while the rest of a refused one is dropped. */
    private @Nullable BodyBuffer body;

    private long bytesLeft;
    private long timer = -1;
    private long receivedSinceCheck;
    private boolean awaitedAtCheck;
    private boolean held;
    private boolean reading;
    private boolean paused;
    private boolean ended;
    private boolean closed;

    public MessageReader(Bodies bodies, Vertx vertx, HttpServerRequest request, Listener listener) {
        this.bodies = bodies;
        this.vertx = vertx;
        this.request = request;
        this.listener = listener;
    }

    public void start() {
        if (request.isEnded()) {
            end();
            return;
        }
        awaitedAtCheck = !listener.allowsSilence();
        timer = vertx.setPeriodic(bodies.timeout().time().toMillis(), _ -> checkPace());
        request.handler(this::arrived)
                .exceptionHandler(e -> fail(Bodies.cutShort(e)))
                .endHandler(_ -> end())
                .resume();
    }

    /** Goes on to what follows the last message. */
    public void next() {
        held = false;
        read();
    }

    /** Whatever is still to come is dropped. */
    public void close() {
        closed = true;
        vertx.cancelTimer(timer);
        chunks.clear();
        if (body != null) {
            body.release();
            body = null;
        }
        setPaused(false);
    }

    private void arrived(Buffer chunk) {
        if (!closed && chunk.length() > 0) {
            receivedSinceCheck += chunk.length();
            chunks.add(chunk);
            read();
        }
    }

    private void end() {
        ended = true;
        read();
    }

    /** A listener that answers at once calls this again from within, which only lets the loop go on. */
    private void read() {
        if (reading || closed) {
            return;
        }
        reading = true;
        while (!held && !chunks.isEmpty()) {
            take(chunks.element());
        }
        reading = false;
        setPaused(!chunks.isEmpty());
        if (ended && !held && !closed) {
            if (prefix.position() > 0) {
                fail(invalidRequest("The call ended in the middle of a message."));
            } else {
                close();
                listener.ended();
            }
        }
    }

    private void take(Buffer chunk) {
        while (prefix.hasRemaining() && position < chunk.length()) {
            prefix.put(chunk.getByte(position++));
            if (!prefix.hasRemaining()) {
                bytesLeft = Integer.toUnsignedLong(prefix.getInt(1));
                body = bodies.predictionBuffer();
                body.expect(bytesLeft);
            }
        }
        int start = position;
        int end = start + (int) Math.min(bytesLeft, chunk.length() - start);
        bytesLeft -= end - start;
        position = end;
        if (position == chunk.length()) {
            chunks.remove();
            position = 0;
        }
        boolean compressed = prefix.get(0) != 0;
        if (!prefix.hasRemaining() && bytesLeft == 0) {
            prefix.clear();
        }
        BodyBuffer message = body;
        if (message != null) {
            message.append(chunk, start, end);
            if (bytesLeft == 0 || message.isRefused()) {
                body = null;
                held = true;
                awaitedAtCheck = false;
                listener.message(new Message(message, compressed));
            }
        }
    }

    private void setPaused(boolean wanted) {
        if (paused != wanted && !ended) {
            paused = wanted;
            var _ = wanted ? request.pause() : request.resume();
        }
    }

    private void checkPace() {
        boolean awaited = !held && (prefix.position() > 0 || !listener.allowsSilence());
        if (awaited && awaitedAtCheck && receivedSinceCheck < ClientTimeout.STEP_BYTES) {
            fail(bodies.timeout().expire(vertx, request));
        }
        awaitedAtCheck = awaited;
        receivedSinceCheck = 0;
    }

    private void fail(CoppiceException reason) {
        if (!closed) {
            close();
            listener.failed(reason);
        }
    }
}
