package dev.coppice.lib.frame.cudf;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import ai.rapids.cudf.HostBufferConsumer;
import ai.rapids.cudf.HostMemoryAllocator;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.PinnedMemoryPool;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Writes what cuDF encodes to a file, on the encoder's own thread. cuDF's own file sink has one queue for a whole
 * process, so it writes one file at a time.
 */
final class OutputFile implements HostBufferConsumer, HostMemoryAllocator, Closeable {
    static final int BUFFER_BYTES = 2 << 20;

    private final FileChannel channel;

    /** cuDF asks for a buffer only once it has handed the last one over, so this is all of them. */
    private final HostMemoryBuffer buffer;

    /** It is kept, since an exception would have to pass through native code. */
    private @Nullable IOException failure;

    OutputFile(Path file) throws IOException {
        channel = FileChannel.open(file, CREATE, TRUNCATE_EXISTING, WRITE);
        buffer = PinnedMemoryPool.allocate(BUFFER_BYTES);
    }

    @Override
    public HostMemoryBuffer allocate(long bytes, boolean preferPinned) {
        return buffer;
    }

    @Override
    public HostMemoryBuffer allocate(long bytes) {
        return buffer;
    }

    @Override
    public void handleBuffer(HostMemoryBuffer filled, long length) {
        ByteBuffer bytes = filled.asByteBuffer(0, (int) length);
        try {
            while (failure == null && bytes.hasRemaining()) {
                channel.write(bytes);
            }
        } catch (IOException e) {
            failure = e;
        }
    }

    void throwIfFailed() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        try (buffer;
                channel) {
            throwIfFailed();
        }
    }
}
