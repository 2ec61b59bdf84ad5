package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Encoded rows in a scratch file, from which blocks of any rows in any order can be taken. One thread appends, and then selects. */
public final class RowStore implements AutoCloseable {
    private static final int BLOCK_BYTES = 32 << 20;

    private final Arena arena = Arena.ofShared();
    private final TrainingSetup setup;
    private final Path scratch;
    private final int width;
    private final int recordSize;
    private final FileChannel file;
    private @Nullable MemorySegment mapped;
    private long bytes;

    private interface FileWork<T> {
        T run() throws IOException;
    }

    public RowStore(TrainingSetup setup, String scratchDir) {
        this.setup = setup;
        scratch = Path.of(scratchDir);
        width = setup.features().size();
        recordSize = width + setup.lanes().size();
        file = onFile(() -> FileChannel.open(
                Files.createDirectories(scratch).resolve("rows-" + UUID.randomUUID()),
                CREATE_NEW,
                READ,
                WRITE,
                DELETE_ON_CLOSE));
    }

    public void append(Blocks blocks) {
        for (int i = 0; i < blocks.size(); i++) {
            try (Block block = blocks.open(i)) {
                float[] records = Floats.records(block, width, setup.device());
                append(new ByteArrayInputStream(MemorySegment.ofArray(records).toArray(ValueLayout.JAVA_BYTE)));
            }
        }
    }

    /** Appends what another store has {@linkplain #write written}, and closes the stream. */
    public void append(InputStream records) {
        bytes += onFile(() -> {
            try (records) {
                return records.transferTo(Channels.newOutputStream(file));
            }
        });
    }

    /** Stores some of the rows, in the form that {@link #append(InputStream)} takes. */
    public void write(int[] rows, Storage storage, Location target) {
        var _ = onFile(() -> {
            Path copy = scratch.resolve("rows-" + UUID.randomUUID());
            try {
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy))) {
                    for (int row : rows) {
                        out.write(record(row).toArray(ValueLayout.JAVA_BYTE));
                    }
                }
                return storage.move(copy, target);
            } finally {
                Files.deleteIfExists(copy);
            }
        });
    }

    public int rows() {
        return Math.toIntExact(bytes / Float.BYTES / recordSize);
    }

    /** A row's value in the first lane of a side column. */
    public float value(int row, SideColumn side) {
        return record(row).getAtIndex(JAVA_FLOAT, width + (long) setup.lanes().indexOf(side));
    }

    public long group(int row) {
        long first = width + (long) setup.lanes().indexOf(SideColumn.GROUP);
        return Floats.key(record(row).asSlice(first * Float.BYTES).toArray(JAVA_FLOAT), 0);
    }

    /** These rows on the training device, gathered each time that a block is opened. No block ends within a ranker's group. */
    public Blocks select(int[] rows) {
        boolean grouped = setup.kind() == Objectives.Kind.RANKING;
        int most = Math.max(1, BLOCK_BYTES / Float.BYTES / recordSize);
        List<int[]> parts = new ArrayList<>();
        for (int from = 0; from < rows.length; from += parts.getLast().length) {
            int to = (int) Math.min(rows.length, (long) from + most);
            while (grouped && to < rows.length && group(rows[to]) == group(rows[to - 1])) {
                to++;
            }
            parts.add(Arrays.copyOfRange(rows, from, to));
        }
        return Blocks.of(parts.size(), index -> gather(parts.get(index)));
    }

    private Block gather(int[] rows) {
        BlockLayout layout = new BlockLayout(width, setup.lanes(), rows.length);
        float[] numbers = new float[Math.toIntExact(layout.bytes() / Float.BYTES)];
        for (int i = 0; i < rows.length; i++) {
            MemorySegment record = record(rows[i]);
            MemorySegment.copy(record, JAVA_FLOAT, 0, numbers, i * width, width);
            for (int place = width; place < recordSize; place++) {
                numbers[place * rows.length + i] = record.getAtIndex(JAVA_FLOAT, place);
            }
        }
        return place(layout, numbers, setup.device());
    }

    /** A block of these numbers on a device. The caller closes it. */
    @SuppressWarnings("MustBeClosedChecker") // the block closes its arena
    static Block place(BlockLayout layout, float[] numbers, Device device) {
        if (device == Device.CUDA) {
            DeviceMemory memory = Gpu.get().upload(MemorySegment.ofArray(numbers));
            // A copy from pageable memory may return before its last bytes have landed.
            Gpu.get().synchronize();
            return layout.at(memory.address(), layout.capacity(), memory::close);
        }
        Arena own = Arena.ofShared();
        return layout.at(own.allocateFrom(JAVA_FLOAT, numbers).address(), layout.capacity(), own::close);
    }

    private MemorySegment record(int row) {
        if (mapped == null) {
            mapped = onFile(() -> file.map(FileChannel.MapMode.READ_ONLY, 0, bytes, arena));
        }
        return mapped.asSlice((long) row * recordSize * Float.BYTES, (long) recordSize * Float.BYTES);
    }

    private static <T> T onFile(FileWork<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new CoppiceException(
                    ErrorCode.STORAGE_FAILED,
                    "Cannot keep the prepared rows in the scratch folder: " + e.getMessage()
                            + ". Free some disk there.",
                    e);
        }
    }

    @Override
    public void close() {
        arena.close();
        var _ = onFile(() -> {
            file.close();
            return file;
        });
    }
}
