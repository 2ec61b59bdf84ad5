package dev.coppice.frame;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Encoded rows in host memory and, past a budget, in a scratch file. One thread appends, and then calls finish. */
public final class HostBlocks implements Blocks, AutoCloseable {
    private static final long MAX_BLOCK_BYTES = 32 << 20;
    private static final int MIN_BLOCK_ROWS = 1024;

    /** A block is its features and then, at {@code labelOffset}, its labels. Without memory it lies in the file. */
    private record Stored(
            int rows, long labelOffset, @Nullable MemorySegment memory, long position) {}

    private record Opened(
            int rows, long features, long labels, @Nullable Arena mapping) implements Block {
        @Override
        public void close() {
            if (mapping != null) {
                mapping.close();
            }
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // closed with these blocks
    private final Arena arena = Arena.ofShared();

    private final List<Stored> blocks = new ArrayList<>();
    private final long rowBytes;
    private final int blockRows;
    private final AtomicLong budget;
    private final Path scratch;
    private @Nullable FileChannel file;
    private MemorySegment filling = MemorySegment.NULL;
    private int filled;

    /**
     * @param expectedRows a guess that keeps small data from taking a large block
     * @param budget the bytes that may still be kept in memory, shared with other blocks; one block more is held while writing
     */
    public HostBlocks(int width, long expectedRows, AtomicLong budget, Path scratch) {
        this.rowBytes = (long) width * Float.BYTES;
        this.budget = budget;
        this.scratch = scratch;
        long most = Math.min(MAX_BLOCK_BYTES, budget.get() / 8) / (rowBytes + Float.BYTES);
        blockRows = (int) Math.max(1, Math.min(most, Math.max(MIN_BLOCK_ROWS, expectedRows)));
    }

    /** Copies the first {@code rows} rows. */
    public void append(MemorySegment features, MemorySegment labels, int rows) {
        for (int done = 0; done < rows; ) {
            if (filling.byteSize() == 0) {
                filling = arena.allocate(blockRows * (rowBytes + Float.BYTES), Long.BYTES);
            }
            int count = Math.min(rows - done, blockRows - filled);
            MemorySegment.copy(features, done * rowBytes, filling, filled * rowBytes, count * rowBytes);
            long labelsAt = blockRows * rowBytes + (long) filled * Float.BYTES;
            MemorySegment.copy(labels, (long) done * Float.BYTES, filling, labelsAt, (long) count * Float.BYTES);
            done += count;
            filled += count;
            if (filled == blockRows) {
                if (budget.addAndGet(-filling.byteSize()) >= 0) {
                    finish();
                } else {
                    spill();
                }
            }
        }
    }

    /** Ends the block that is being filled. */
    public void finish() {
        if (filled > 0) {
            blocks.add(new Stored(filled, blockRows * rowBytes, filling, 0));
            filling = MemorySegment.NULL;
            filled = 0;
        }
    }

    private void spill() {
        try {
            if (file == null) {
                Path path = Files.createDirectories(scratch).resolve("rows-" + UUID.randomUUID());
                file = FileChannel.open(path, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
            }
            blocks.add(new Stored(filled, blockRows * rowBytes, null, file.position()));
            for (ByteBuffer bytes = filling.asByteBuffer(); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
            filled = 0;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    @Override
    public int size() {
        return blocks.size();
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // the block closes its mapping
    public Block open(int index) {
        Stored block = blocks.get(index);
        if (block.memory != null) {
            long address = block.memory.address();
            return new Opened(block.rows, address, address + block.labelOffset, null);
        }
        Arena mapping = Arena.ofShared();
        try {
            long bytes = block.labelOffset + (long) block.rows * Float.BYTES;
            long address = requireNonNull(file)
                    .map(FileChannel.MapMode.READ_ONLY, block.position, bytes, mapping)
                    .address();
            return new Opened(block.rows, address, address + block.labelOffset, mapping);
        } catch (IOException e) {
            mapping.close();
            throw failed(e);
        }
    }

    @Override
    public void close() {
        blocks.clear();
        if (arena.scope().isAlive()) {
            arena.close();
        }
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private CoppiceException failed(IOException cause) {
        return new CoppiceException(
                ErrorCode.STORAGE_FAILED,
                "Cannot keep the prepared rows in %s: %s. Free some disk there, or raise the memory budget."
                        .formatted(scratch, cause.getMessage()),
                cause);
    }
}
