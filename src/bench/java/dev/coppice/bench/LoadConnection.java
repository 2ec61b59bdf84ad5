package dev.coppice.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A kept-alive connection that repeats one request. It does as little as it can, since it shares the server's cores. */
abstract class LoadConnection implements AutoCloseable {
    /** What has been read and not yet used. */
    final ByteBuffer buffer = ByteBuffer.allocateDirect(256 << 10);

    /** When the request under way was due. */
    long due;

    private final SocketChannel channel;

    LoadConnection(URI server) throws IOException {
        channel = SocketChannel.open(new InetSocketAddress(server.getHost(), server.getPort()));
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    abstract void send() throws IOException;

    /** Reads what has come, and says whether the answer is now whole. An answer that is an error is thrown. */
    abstract boolean receive() throws IOException;

    final SocketChannel channel() {
        return channel;
    }

    final void write(ByteBuffer bytes) throws IOException {
        bytes.rewind();
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    /** Returns how many bytes it has added to the buffer. */
    final int read() throws IOException {
        int count = channel.read(buffer);
        if (count < 0) {
            throw new IOException("The server closed the connection");
        }
        return count;
    }

    @Override
    public final void close() throws IOException {
        channel.close();
    }
}
