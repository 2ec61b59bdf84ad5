package dev.coppice.service.api.transport;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.CoppiceException;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Unpacks a body that came with {@code Content-Encoding: gzip}, or a compressed gRPC message. Damaged data is the client's error. */
final class CompressedBody extends InputStream {
    private static final int BUFFER_BYTES = 16 << 10;

    private final InputStream packed;
    private final Encoding encoding;
    private final LongConsumer progress;
    private @Nullable InputStream unpacked;
    private long total;

    /** {@code progress} is told how many bytes have come out so far, and may refuse them by throwing. */
    CompressedBody(InputStream packed, Encoding encoding, LongConsumer progress) {
        this.encoding = encoding;
        this.packed = packed;
        this.progress = progress;
    }

    static boolean isGzip(HttpServerRequest request) {
        String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        return "gzip".equalsIgnoreCase(encoding) || "x-gzip".equalsIgnoreCase(encoding);
    }

    static byte[] unpack(byte[] body, Encoding encoding, LongConsumer progress) {
        try (InputStream in = new CompressedBody(new ByteArrayInputStream(body), encoding, progress)) {
            return in.readAllBytes();
        } catch (IOException _) {
            throw damaged(encoding);
        }
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
        try {
            if (unpacked == null) {
                unpacked = encoding == Encoding.GZIP
                        ? new GZIPInputStream(packed, BUFFER_BYTES)
                        : new InflaterInputStream(packed);
            }
            int count = unpacked.read(buffer, offset, length);
            total += Math.max(0, count);
            progress.accept(total);
            return count;
        } catch (IOException _) {
            throw damaged(encoding);
        }
    }

    private static CoppiceException damaged(Encoding encoding) {
        return invalidRequest("Cannot read the body: its encoding is %s, but it is cut short or is not %s."
                .formatted(encoding, encoding));
    }

    @Override
    public void close() throws IOException {
        (unpacked == null ? packed : unpacked).close();
    }
}
