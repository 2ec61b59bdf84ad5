package dev.coppice.lib.frame.text;

import dev.coppice.lib.storage.ConcurrentRequests;
import dev.coppice.lib.storage.LocalFile;
import dev.coppice.lib.storage.Range;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file. A cloud file comes through the cache in parts, each of which may be evicted once it has been read,
 * so the disk never needs room for all of it.
 */
public final class FileBytes extends InputStream {
    public static final int PART_BYTES = 8 << 20;

    private final Storage storage;
    private final StoredFile file;
    private final long end;
    private final boolean remote;
    private boolean verified;
    private long position;
    private long partEnd;
    private @Nullable LocalFile part;
    private @Nullable FileChannel channel;
    private @Nullable Future<?> nextPart;

    /**
     * {@code verified} says that another reader checks whether a cached file has changed, which saves this one a
     * request.
     */
    public FileBytes(Storage storage, StoredFile file, long start, long end, boolean verified) {
        this.storage = storage;
        this.file = file;
        this.position = start;
        this.end = end;
        this.verified = verified;
        remote = storage.isRemote(file.location());
    }

    boolean hasMore() {
        return position < end;
    }

    /** Reads straight into native memory. -1 is the end. */
    int read(ByteBuffer into) throws IOException {
        if (position >= end) {
            return -1;
        }
        FileChannel open = channel == null || position == partEnd ? openPart() : channel;
        int count =
                open.read(into.slice(into.position(), (int) Math.min(into.remaining(), partEnd - position)), position);
        if (count < 0) {
            throw new IOException("it has been cut short since the dataset was registered", new EOFException());
        }
        into.position(into.position() + count);
        position += count;
        return count;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        return length == 0 ? 0 : read(ByteBuffer.wrap(buffer, offset, length));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    private FileChannel openPart() throws IOException {
        closePart();
        partEnd = remote ? endOfPart(position) : end;
        part = load(position);
        if (!verified) {
            part.verify();
            verified = true;
        }
        if (partEnd < end) {
            long next = partEnd;
            nextPart = ConcurrentRequests.start(() -> load(next).close());
        }
        channel = FileChannel.open(part.path());
        return channel;
    }

    private long endOfPart(long start) {
        return Math.min(end, (start / PART_BYTES + 1) * PART_BYTES);
    }

    private LocalFile load(long start) {
        LocalFile local = storage.lease(file, start / PART_BYTES);
        try {
            local.load(List.of(new Range(start, endOfPart(start))), () -> {});
            return local;
        } catch (RuntimeException e) {
            local.close();
            throw e;
        }
    }

    private void closePart() throws IOException {
        try (var _ = part;
                var _ = channel) {
            part = null;
            channel = null;
        }
    }

    @Override
    public void close() throws IOException {
        if (nextPart != null) {
            nextPart.cancel(true);
        }
        closePart();
    }
}
