package dev.coppice.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;

/** Repeats one unary gRPC call over HTTP/2. The message must be small, since this ignores the server's flow control. */
final class GrpcConnection extends LoadConnection {
    private static final int FRAME_HEAD = 9;
    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RESET = 3;
    private static final int SETTINGS = 4;
    private static final int GO_AWAY = 7;
    private static final int WINDOW_UPDATE = 8;
    private static final int END_STREAM = 1;
    private static final int ACK = 1;
    private static final int END_HEADERS = 4;

    /** HPACK's indexes of POST and http, and of the four headers that the first call adds to the server's table. */
    private static final byte[] KNOWN_HEADERS = {
        (byte) 0x83, (byte) 0x86, (byte) (0x80 | 65), (byte) (0x80 | 64), (byte) (0x80 | 63), (byte) (0x80 | 62)
    };

    private final ByteBuffer first;
    private final ByteBuffer later;
    private int stream = 1;
    private boolean answered;

    GrpcConnection(URI server, String path, ByteBuffer message) throws IOException {
        super(server);
        ByteBuffer headers = ByteBuffer.allocate(512).put(KNOWN_HEADERS, 0, 2);
        String[] fields = {
            ":path", path, ":authority", "localhost", "content-type", "application/grpc", "te", "trailers"
        };
        for (int i = 0; i < fields.length; i++) {
            if (i % 2 == 0) {
                headers.put((byte) 0x40);
            }
            headers.put((byte) fields[i].length()).put(fields[i].getBytes(US_ASCII));
        }
        first = call(headers.flip(), message);
        later = call(ByteBuffer.wrap(KNOWN_HEADERS), message);
        ByteBuffer opening = ByteBuffer.allocate(64).put("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
        frame(frame(opening, 0, SETTINGS, 0), Integer.BYTES, WINDOW_UPDATE, 0).putInt(Integer.MAX_VALUE - 65_535);
        write(opening.flip());
    }

    private static ByteBuffer call(ByteBuffer headers, ByteBuffer message) {
        int length = message.remaining();
        ByteBuffer call = ByteBuffer.allocateDirect(2 * FRAME_HEAD + headers.remaining() + 5 + length);
        frame(call, headers.remaining(), HEADERS, END_HEADERS).put(headers);
        return frame(call, 5 + length, DATA, END_STREAM)
                .put((byte) 0)
                .putInt(length)
                .put(message.duplicate());
    }

    /** Starts a frame of stream 0. */
    private static ByteBuffer frame(ByteBuffer out, int length, int type, int flags) {
        return out.putInt(length << 8 | type).put((byte) flags).putInt(0);
    }

    @Override
    void send() throws IOException {
        ByteBuffer call = stream == 1 ? first : later;
        int data = FRAME_HEAD + (call.getInt(0) >>> 8);
        write(call.putInt(5, stream).putInt(data + 5, stream));
        stream += 2;
        answered = false;
    }

    /** A call that fails ends with no message. */
    @Override
    boolean receive() throws IOException {
        read();
        buffer.flip();
        boolean whole = false;
        while (buffer.remaining() >= FRAME_HEAD
                && buffer.remaining() >= FRAME_HEAD + (buffer.getInt(buffer.position()) >>> 8)) {
            int head = buffer.getInt();
            int flags = buffer.get();
            buffer.position(buffer.position() + Integer.BYTES + (head >>> 8));
            switch (head & 0xFF) {
                case DATA -> answered |= head >>> 8 > 0;
                case HEADERS -> whole |= (flags & END_STREAM) != 0;
                case SETTINGS -> {
                    if ((flags & ACK) == 0) {
                        write(frame(ByteBuffer.allocate(FRAME_HEAD), 0, SETTINGS, ACK));
                    }
                }
                case RESET, GO_AWAY -> throw new IOException("The server broke off the call");
                default -> {}
            }
        }
        buffer.compact();
        if (whole && !answered) {
            throw new IOException("The call failed");
        }
        return whole;
    }
}
