package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.HostColumnVector;
import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.frame.ByteBudget;
import dev.coppice.lib.frame.HostBlocks;
import dev.coppice.lib.pipeline.SideColumn;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encoded rows on the device and, past a budget, on the host. They lie outside cuDF's pool, so that the pool stays
 * small and closing them gives their memory straight back to XGBoost.
 */
final class DeviceBlocks implements Blocks, AutoCloseable {
    private final int width;
    private final List<SideColumn> lanes;
    private final ByteBudget budget;
    private final HostBlocks spilled;
    private final List<Block> resident = new ArrayList<>();
    private final CloseableGroup owned = new CloseableGroup();
    private boolean spilling;
    private long taken;
    private long rows;

    /** {@code budget} is of the device's memory. This closes {@code spilled}. */
    DeviceBlocks(int width, List<SideColumn> lanes, ByteBudget budget, HostBlocks spilled) {
        this.lanes = lanes;
        this.width = width;
        this.budget = budget;
        this.spilled = owned.add(spilled);
    }

    /** Copies float32 columns without nulls: the features, row-major, and each lane. */
    void append(ColumnVector features, List<ColumnVector> targets) {
        int count = (int) targets.getFirst().getRowCount();
        BlockLayout layout = new BlockLayout(width, lanes, count);
        rows += count;
        DeviceMemory memory = spilling ? null : reserve(layout.bytes());
        if (memory == null) {
            spilling = true;
            try (CloseableGroup copies = new CloseableGroup()) {
                spilled.append(
                        onHost(features, copies),
                        targets.stream().map(target -> onHost(target, copies)).toList(),
                        count);
            }
            return;
        }
        long address = owned.add(memory).address();
        resident.add(layout.at(address, count, () -> {}));
        List<ColumnVector> parts =
                Stream.concat(Stream.of(features), targets.stream()).toList();
        Cuda.multiBufferCopyAsync(
                IntStream.range(0, parts.size())
                        .mapToLong(i -> address + (i == 0 ? 0 : layout.offset(i - 1)))
                        .toArray(),
                parts.stream().mapToLong(part -> part.getData().getAddress()).toArray(),
                parts.stream()
                        .mapToLong(part -> part.getRowCount() * Float.BYTES)
                        .toArray(),
                Cuda.DEFAULT_STREAM);
        Cuda.DEFAULT_STREAM.sync();
    }

    private static MemorySegment onHost(ColumnVector column, CloseableGroup copies) {
        HostColumnVector copy = copies.add(column.copyToHost());
        return floats(copy.getData().getAddress(), copy.getRowCount());
    }

    /** Allocates device memory, or gives null if the budget is used up or others have filled the GPU. */
    private @Nullable DeviceMemory reserve(long bytes) {
        if (!budget.take(bytes)) {
            return null;
        }
        taken += bytes;
        try {
            return Gpu.get().allocate(bytes);
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.OUT_OF_MEMORY) {
                throw e;
            }
            return null;
        }
    }

    void finish() {
        spilled.finish();
    }

    long rows() {
        return rows;
    }

    @Override
    public int size() {
        return resident.size() + spilled.size();
    }

    @Override
    public boolean spilled() {
        return spilling;
    }

    @Override
    public Block open(int index) {
        if (index < resident.size()) {
            return resident.get(index);
        }
        try (Block host = spilled.open(index - resident.size())) {
            BlockLayout layout = new BlockLayout(width, lanes, host.rows());
            DeviceMemory memory = Gpu.get().allocate(layout.bytes());
            Block block = layout.at(memory.address(), host.rows(), memory::close);
            try {
                Gpu.get().copyToDevice(floats(host.features(), (long) host.rows() * width), block.features());
                for (int lane = 0; lane < lanes.size(); lane++) {
                    Gpu.get().copyToDevice(floats(host.addresses()[lane], host.rows()), block.addresses()[lane]);
                }
                // A copy from pageable memory may return before its last bytes have landed.
                Cuda.deviceSynchronize();
                return block;
            } catch (RuntimeException e) {
                block.close();
                throw e;
            }
        }
    }

    @SuppressWarnings("restricted") // each caller holds the memory open, and knows its size
    private static MemorySegment floats(long address, long count) {
        return MemorySegment.ofAddress(address).reinterpret(count * Float.BYTES);
    }

    @Override
    public void close() {
        resident.clear();
        budget.giveBack(taken);
        taken = 0;
        owned.close();
    }
}
