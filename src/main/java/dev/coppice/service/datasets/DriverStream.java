package dev.coppice.service.datasets;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.Futures;
import dev.coppice.lib.storage.Folders;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a driver writes for one request, over a Unix socket in a private folder. They are complete only if the
 * driver then answers the request. Closing the stream ends the driver's work.
 */
public final class DriverStream implements AutoCloseable {
    public static final int BUFFER_BYTES = 128 << 10;

    private static final Logger LOG = Logger.getLogger(DriverStream.class);

    private final ByteBuffer buffer = ByteBuffer.wrap(new byte[BUFFER_BYTES]);
    private CompletableFuture<?> answer = new CompletableFuture<>();
    private volatile @Nullable SocketChannel socket;

    /** {@code request} sends the request, given the socket's path. It returns when the first bytes have come. */
    void start(Function<String, CompletableFuture<?>> request) throws IOException {
        // The data folder's path may be too long for a socket.
        Path folder = Files.createTempDirectory("coppice-");
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            Path path = folder.resolve("socket");
            server.bind(UnixDomainSocketAddress.of(path));
            answer = request.apply(path.toString());
            var _ = answer.whenComplete((_, failure) -> close(failure == null ? null : server));
            socket = server.accept();
        } catch (ClosedChannelException e) {
            var _ = Futures.await(answer);
            throw e;
        } finally {
            Folders.delete(folder);
        }
        var _ = fill();
    }

    /** Copies all of it, and throws the driver's failure if there is one. */
    public void transferTo(OutputStream out) throws IOException {
        do {
            out.write(buffer.array(), buffer.arrayOffset(), buffer.position());
        } while (fill());
    }

    private boolean fill() throws IOException {
        boolean more = requireNonNull(socket).read(buffer.clear()) >= 0;
        if (!more) {
            var _ = Futures.await(answer);
        }
        return more;
    }

    @Override
    public void close() {
        close(socket);
    }

    private static void close(@Nullable Channel channel) {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            LOG.debug("Cannot close a driver's socket", e);
        }
    }
}
