package dev.coppice.service.api.transport;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.util.function.LongConsumer;

/** Counts what one request allocates while it decodes a body whose size does not bound that. For one thread at a time. */
public final class DecodingMemory implements LongConsumer, AutoCloseable {
    /** So little is always let in, as a small body is. */
    private static final long FREE_BYTES = 256 << 10;

    private final BodyMemory budget;
    private final BodyMemory.Share share;
    private final long maxBytes;
    private long total;

    DecodingMemory(BodyMemory budget, long maxBytes) {
        this.budget = budget;
        this.maxBytes = maxBytes;
        share = budget.new Share();
    }

    /** Reserves so many more bytes, or throws. */
    @Override
    public void accept(long bytes) {
        if (bytes > maxBytes - total) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Decoded, the body takes more than %d bytes, which is %d times COPPICE_SERVING_MAX_BODY_SIZE. Send the rows in parts."
                            .formatted(maxBytes, Bodies.DECODED_TIMES));
        }
        total += bytes;
        if (total > FREE_BYTES && !share.tryResize(total)) {
            throw budget.full();
        }
    }

    @Override
    public void close() {
        share.close();
    }
}
