package dev.coppice.service.api.transport;

import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A request's body as a stream, for a virtual thread. The client is held back while the reader is behind. */
final class BodyStream extends InputStream {
    private static final int MAX_QUEUED_BYTES = 512 << 10;

    private sealed interface Event {}

    private record Chunk(Buffer bytes) implements Event {}

    private record End() implements Event {}

    private record Failure(Throwable cause) implements Event {}

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final HttpServerRequest request;
    private final Context context;
    private final ClientTimeout timeout;
    private final BodyMemory budget;
    private final BodyMemory.Share share;
    private final long readerBytes;
    private volatile boolean closed;
    private Buffer chunk = Buffer.buffer();
    private int position;
    private boolean ended;
    private long received;
    private long held;
    private long waitedNanos;

    /** {@code readerBytes} is the most of the body that the reader keeps in memory. */
    BodyStream(HttpServerRequest request, Context context, ClientTimeout timeout, BodyMemory budget, long readerBytes) {
        this.request = request;
        this.context = context;
        this.timeout = timeout;
        this.budget = budget;
        this.readerBytes = readerBytes;
        share = budget.new Share();
        context.runOnContext(_ -> start());
    }

    private void start() {
        if (request.response().closed()) {
            events.add(new Failure(new IOException("the client has left")));
        } else if (request.isEnded()) {
            events.add(new End());
        } else {
            request.handler(this::arrived)
                    .exceptionHandler(e -> events.add(new Failure(e)))
                    .endHandler(_ -> events.add(new End()))
                    .resume();
        }
    }

    private void arrived(Buffer bytes) {
        if (!closed) {
            if (queuedBytes.addAndGet(bytes.length()) > MAX_QUEUED_BYTES) {
                request.pause();
            }
            events.add(new Chunk(bytes));
        }
    }

    @Override
    public int read() {
        return fill() ? Byte.toUnsignedInt(chunk.getByte(position++)) : -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, chunk.length() - position);
        chunk.getBytes(position, position + count, buffer, offset);
        position += count;
        return count;
    }

    private boolean fill() {
        while (!ended && position == chunk.length()) {
            switch (next()) {
                case Chunk(Buffer bytes) -> take(bytes);
                case End _ -> ended = true;
                case Failure(Throwable cause) -> throw Bodies.cutShort(cause);
            }
        }
        return !ended;
    }

    private Event next() {
        long start = System.nanoTime();
        try {
            Event event = events.poll(timeout.time().toNanos() - waitedNanos, TimeUnit.NANOSECONDS);
            if (event == null) {
                throw timeout.expire(context.owner(), request);
            }
            waitedNanos += System.nanoTime() - start;
            return event;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Bodies.cutShort(e);
        }
    }

    private void take(Buffer bytes) {
        chunk = bytes;
        position = 0;
        if ((received + bytes.length()) / ClientTimeout.STEP_BYTES > received / ClientTimeout.STEP_BYTES) {
            waitedNanos = 0;
        }
        received += bytes.length();
        hold(received);
        if (queuedBytes.addAndGet(-bytes.length()) == 0) {
            resume();
        }
    }

    /** The reader has been given so many bytes in all. */
    void hold(long bytes) {
        long kept = Math.min(bytes, readerBytes);
        if (kept > held && !share.tryResize(kept)) {
            throw budget.full();
        }
        held = Math.max(held, kept);
    }

    private void resume() {
        context.runOnContext(_ -> {
            if (!request.isEnded()) {
                request.resume();
            }
        });
    }

    /** Whatever is still to come is dropped. */
    @Override
    public void close() {
        closed = true;
        share.close();
        resume();
    }
}
