package dev.coppice.lib.frame.window;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.coppice.lib.frame.ScratchFiles;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/** Scratch files that are filled and then mapped, so that the system keeps in memory only what it has room for. */
final class MappedFiles implements AutoCloseable {
    private static final int BLOCK_BYTES = 1 << 16;

    private final ScratchFiles scratch;
    private final Arena arena = Arena.ofShared();
    private final List<FileChannel> channels = new ArrayList<>();

    /** One file, while it is filled. */
    final class Appender {
        private final FileChannel channel;

        private Appender(FileChannel channel) {
            this.channel = channel;
        }

        void append(ByteBuffer bytes) {
            try {
                while (bytes.hasRemaining()) {
                    channel.write(bytes);
                }
            } catch (IOException e) {
                throw scratch.failure(e);
            }
        }

        MemorySegment map() {
            try {
                return channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), arena);
            } catch (IOException e) {
                throw scratch.failure(e);
            }
        }
    }

    MappedFiles(ScratchFiles scratch) {
        this.scratch = scratch;
    }

    Appender create() {
        try {
            channels.add(FileChannel.open(scratch.fresh(), CREATE_NEW, READ, WRITE));
            return new Appender(channels.getLast());
        } catch (IOException e) {
            throw scratch.failure(e);
        }
    }

    /** Room for so many longs. It is written out first, since a full disk under a sparse mapping is a crash and not an error. */
    MemorySegment longs(long count) {
        Appender file = create();
        ByteBuffer zeros = ByteBuffer.allocate(BLOCK_BYTES);
        for (long at = 0; at < count * Long.BYTES; at += BLOCK_BYTES) {
            file.append(zeros.clear());
        }
        return file.map();
    }

    @Override
    public void close() {
        arena.close();
        try {
            for (FileChannel channel : channels) {
                channel.close();
            }
        } catch (IOException e) {
            throw scratch.failure(e);
        }
    }
}
