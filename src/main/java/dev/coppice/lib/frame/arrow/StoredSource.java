package dev.coppice.lib.frame.arrow;

import dev.coppice.lib.arrow.ArrowSource;
import dev.coppice.lib.dataset.Compression;
import dev.coppice.lib.frame.text.FileBytes;
import dev.coppice.lib.frame.text.TextStreams;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A stored file for an Arrow reader. Each read brings some of what follows it. For one thread at a time. */
final class StoredSource implements ArrowSource {
    private static final int NEAR_BYTES = 32 << 10;
    /** A channel reads into the heap through a native buffer of the same size. */
    private static final int BYTES_AT_ONCE = 1 << 20;

    private final Storage storage;
    private final StoredFile file;
    private int aheadBytes = NEAR_BYTES;
    private byte[] window = new byte[0];
    private long windowStart;
    private boolean verified;

    StoredSource(Storage storage, StoredFile file) {
        this.storage = storage;
        this.file = file;
    }

    /** From now on values are read. Of a cloud file the other columns come too, which beats a request for each buffer. */
    void expectValues() {
        aheadBytes = storage.isRemote(file.location()) ? FileBytes.PART_BYTES : NEAR_BYTES;
    }

    @Override
    public long size() {
        return file.bytes();
    }

    @Override
    public ByteBuffer read(long offset, int length) {
        if (length == 0) {
            return ByteBuffer.allocate(0);
        }
        if (offset < windowStart || offset + length > windowStart + window.length) {
            window = fetch(offset, (int) Math.min(Math.max(length, aheadBytes), size() - offset));
            windowStart = offset;
        }
        return ByteBuffer.wrap(window).slice((int) (offset - windowStart), length);
    }

    private byte[] fetch(long offset, int length) {
        byte[] bytes = new byte[length];
        try (InputStream in = new FileBytes(storage, file, offset, offset + length, verified)) {
            for (int at = 0; at < length; ) {
                at += in.read(bytes, at, Math.min(BYTES_AT_ONCE, length - at));
            }
        } catch (IOException e) {
            throw TextStreams.failure(file.location().label(), Compression.NONE, e);
        }
        verified = true;
        return bytes;
    }
}
