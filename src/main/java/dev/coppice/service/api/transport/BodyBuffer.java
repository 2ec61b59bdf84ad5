package dev.coppice.service.api.transport;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import io.vertx.core.buffer.Buffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The bytes of one body or gRPC message as they come, within a limit and a budget. For one thread at a time. */
public final class BodyBuffer {
    /** A client that has sent one part in so many of what it announced is given room for all of it. */
    private static final int EARNEST_PART = 8;

    private final int maxBytes;
    private final Supplier<CoppiceException> tooLarge;
    private final BodyMemory budget;
    private final BodyMemory.Share share;
    private byte[] bytes = new byte[0];
    private long announced;
    private long received;
    private @Nullable CoppiceException refusal;

    BodyBuffer(int maxBytes, Supplier<CoppiceException> tooLarge, BodyMemory budget) {
        this.maxBytes = maxBytes;
        this.tooLarge = tooLarge;
        this.budget = budget;
        share = budget.new Share();
    }

    /** Notes the length that the client says will come. */
    void expect(long length) {
        announced = length;
        if (announced <= Bodies.SMALL || announced > maxBytes || budget.hasAmpleRoom(announced)) {
            reserve(announced);
        }
    }

    private void reserve(long capacity) {
        if (capacity > maxBytes) {
            refuse(tooLarge.get());
        } else if (capacity > Bodies.SMALL && !share.tryResize(capacity)) {
            refuse(budget.full());
        } else {
            bytes = Arrays.copyOf(bytes, (int) capacity);
        }
    }

    /** Adds a part of a chunk. Once the body has been refused, that is only counted. */
    void append(Buffer chunk, int start, int end) {
        long needed = received + end - start;
        if (refusal == null && needed > bytes.length) {
            reserve(Math.max(
                    needed,
                    announced > 0 && needed * EARNEST_PART >= announced
                            ? announced
                            : Math.min(maxBytes, 2L * bytes.length)));
        }
        if (refusal == null) {
            chunk.getBytes(start, end, bytes, (int) received);
        }
        received = needed;
    }

    void refuse(CoppiceException reason) {
        refusal = requireNonNullElse(refusal, reason);
        bytes = new byte[0];
        share.close();
    }

    public boolean isRefused() {
        return refusal != null;
    }

    long received() {
        return received;
    }

    /** Whether so much of a refused body has come that the rest is not worth waiting for. */
    boolean isFarPastLimit() {
        return received > 2L * maxBytes;
    }

    /** All that has come. If the body was refused, it throws the reason. */
    public byte[] bytes() {
        if (refusal != null) {
            throw refusal;
        }
        if (received != bytes.length) {
            bytes = Arrays.copyOf(bytes, (int) received);
        }
        return bytes;
    }

    /** The {@link #bytes} unpacked, under the same limit and in the same budget. Not for an event loop. */
    public byte[] unpack(Encoding encoding) {
        bytes = CompressedBody.unpack(bytes(), encoding, length -> {
            if (length > maxBytes) {
                throw tooLarge.get();
            } else if (length > Bodies.SMALL && !share.tryResize(received + length)) {
                throw budget.full();
            }
        });
        received = bytes.length;
        return bytes;
    }

    /** Call it once the bytes have been used. */
    public void release() {
        share.close();
    }
}
