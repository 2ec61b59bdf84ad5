package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;

/** Repeats one request over HTTP/1.1, or sends those that it is given. */
final class HttpConnection extends LoadConnection {
    private static final String LENGTH = "content-length:";

    private final Supplier<ByteBuffer> requests;

    /** Bytes of the present answer that are still to come, or -1 until its head has been read. */
    private long left = -1;

    HttpConnection(URI server, ByteBuffer request) throws IOException {
        this(server, Suppliers.ofInstance(request.duplicate()));
    }

    HttpConnection(URI server, Supplier<ByteBuffer> requests) throws IOException {
        super(server);
        this.requests = requests;
    }

    /** The bytes of a POST. */
    static ByteBuffer post(String path, String headers, byte[] body) {
        byte[] head = "POST %s HTTP/1.1\r\nHost: localhost\r\n%s\r\nContent-Length: %d\r\n\r\n"
                .formatted(path, headers, body.length)
                .getBytes(UTF_8);
        return ByteBuffer.allocateDirect(head.length + body.length)
                .put(head)
                .put(body)
                .flip();
    }

    @Override
    void send() throws IOException {
        write(requests.get());
    }

    @Override
    boolean receive() throws IOException {
        int count = read();
        if (left >= 0) {
            left -= count;
        } else if (!readHead()) {
            return false;
        }
        buffer.clear();
        boolean whole = left == 0;
        left = whole ? -1 : left;
        return whole;
    }

    private boolean readHead() throws IOException {
        byte[] start = new byte[Math.min(buffer.position(), 512)];
        buffer.get(0, start);
        String text = new String(start, StandardCharsets.ISO_8859_1);
        int end = text.indexOf("\r\n\r\n");
        if (end < 0) {
            return false;
        }
        int length = text.indexOf(LENGTH);
        if (!text.startsWith("HTTP/1.1 200") || length < 0) {
            throw new IOException("Unexpected answer: " + text);
        }
        long body = Long.parseLong(text.substring(length + LENGTH.length(), text.indexOf('\r', length))
                .strip());
        left = end + 4 + body - buffer.position();
        return true;
    }
}
