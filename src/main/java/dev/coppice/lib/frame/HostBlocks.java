package dev.coppice.lib.frame;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.pipeline.SideColumn;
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
import org.jspecify.annotations.Nullable;

/** Encoded rows in host memory and, past a budget, in a scratch file. One thread appends, and then calls finish. */
public final class HostBlocks implements Blocks, AutoCloseable {
    private static final long MAX_BLOCK_BYTES = 32 << 20;
    private static final int MIN_BLOCK_ROWS = 1024;

    /** One block. If {@code memory} is null, it lies in the scratch file at {@code position}. */
    private record Stored(int rows, @Nullable MemorySegment memory, long position) {}

    @SuppressWarnings("MustBeClosedChecker") // closed with these blocks
    private final Arena arena = Arena.ofShared();

    private final List<Stored> blocks = new ArrayList<>();
    private final BlockLayout layout;
    private final ByteBudget budget;
    private final Path scratch;
    private @Nullable FileChannel file;
    private MemorySegment filling = MemorySegment.NULL;
    private int filled;
    private long taken;

    /**
     *  {@code expectedRows} is a guess that keeps small data from taking
     * a large block. {@code budget} is shared with other blocks, and one block more is held while writing.
     */
    public HostBlocks(int width, List<SideColumn> lanes, long expectedRows, ByteBudget budget, Path scratch) {
        this.budget = budget;
        this.scratch = scratch;
        long most = Math.min(MAX_BLOCK_BYTES, budget.total() / 8) / new BlockLayout(width, lanes, 1).bytes();
        layout = new BlockLayout(width, lanes, (int)
                Math.max(1, Math.min(most, Math.max(MIN_BLOCK_ROWS, expectedRows))));
    }

    /** Copies the first {@code rows} rows of the features, and of each lane. */
    public void append(MemorySegment features, List<MemorySegment> targets, int rows) {
        long rowBytes = (long) layout.width() * Float.BYTES;
        for (int done = 0; done < rows; ) {
            if (filling.byteSize() == 0) {
                filling = arena.allocate(layout.bytes(), Long.BYTES);
            }
            int count = Math.min(rows - done, layout.capacity() - filled);
            MemorySegment.copy(features, done * rowBytes, filling, filled * rowBytes, count * rowBytes);
            for (int i = 0; i < layout.lanes().size(); i++) {
                long at = layout.offset(i) + (long) filled * Float.BYTES;
                MemorySegment.copy(targets.get(i), (long) done * Float.BYTES, filling, at, (long) count * Float.BYTES);
            }
            done += count;
            filled += count;
            if (filled == layout.capacity()) {
                if (budget.take(layout.bytes())) {
                    taken += layout.bytes();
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
            blocks.add(new Stored(filled, filling, 0));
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
            blocks.add(new Stored(filled, null, file.position()));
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
    public boolean spilled() {
        return file != null;
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // the block closes its mapping
    public Block open(int index) {
        Stored block = blocks.get(index);
        if (block.memory != null) {
            return layout.at(block.memory.address(), block.rows, () -> {});
        }
        Arena mapping = Arena.ofShared();
        try {

            long address = requireNonNull(file)
                    .map(FileChannel.MapMode.READ_ONLY, block.position, layout.bytes(), mapping)
                    .address();
            return layout.at(address, block.rows, mapping::close);
        } catch (IOException e) {
            mapping.close();
            throw failed(e);
        }
    }

    @Override
    public void close() {
        blocks.clear();
        budget.giveBack(taken);
        taken = 0;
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
