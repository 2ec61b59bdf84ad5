package dev.coppice.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.HostColumnVector;
import dev.coppice.cuda.DeviceMemory;
import dev.coppice.cuda.Gpu;
import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.Block;
import dev.coppice.frame.Blocks;
import dev.coppice.frame.HostBlocks;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Encoded rows on the device and, past a budget, on the host. They lie outside cuDF's pool, so that the pool stays
 * small and closing them gives their memory straight back to XGBoost.
 */
final class DeviceBlocks implements Blocks, AutoCloseable {
    /** Features and then labels, in memory that closing frees only if the block is a copy from the host. */
    private record Placed(int rows, long labelOffset, DeviceMemory memory, boolean copy) implements Block {
        @Override
        public long features() {
            return memory.address();
        }

        @Override
        public long labels() {
            return memory.address() + labelOffset;
        }

        @Override
        public void close() {
            if (copy) {
                memory.close();
            }
        }
    }

    private final long rowBytes;
    private final AtomicLong budget;
    private final HostBlocks spilled;
    private final List<Placed> resident = new ArrayList<>();
    private final Owned owned = new Owned();
    private boolean spilling;
    private long rows;

    /** {@code budget} is the device bytes that may still be taken. This closes {@code spilled}. */
    DeviceBlocks(int width, AtomicLong budget, HostBlocks spilled) {
        rowBytes = (long) width * Float.BYTES;
        this.budget = budget;
        this.spilled = owned.add(spilled);
    }

    /** Copies float32 columns without nulls: the features, row-major, and the labels. */
    void append(ColumnVector features, ColumnVector labels) {
        int count = (int) labels.getRowCount();
        long featureBytes = count * rowBytes;
        long labelBytes = (long) count * Float.BYTES;
        rows += count;
        DeviceMemory memory = spilling ? null : reserve(featureBytes + labelBytes);
        if (memory == null) {
            spilling = true;
            try (HostColumnVector hostFeatures = features.copyToHost();
                    HostColumnVector hostLabels = labels.copyToHost()) {
                spilled.append(
                        segment(hostFeatures.getData().getAddress(), featureBytes),
                        segment(hostLabels.getData().getAddress(), labelBytes),
                        count);
            }
            return;
        }
        Placed block = new Placed(count, featureBytes, owned.add(memory), false);
        resident.add(block);
        Cuda.multiBufferCopyAsync(
                new long[] {block.features(), block.labels()},
                new long[] {features.getData().getAddress(), labels.getData().getAddress()},
                new long[] {featureBytes, labelBytes},
                Cuda.DEFAULT_STREAM);
        Cuda.DEFAULT_STREAM.sync();
    }

    /** Nothing if the budget is spent, or if others have filled the card. */
    private @Nullable DeviceMemory reserve(long bytes) {
        try {
            return budget.addAndGet(-bytes) < 0 ? null : Gpu.get().allocate(bytes);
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
    public Block open(int index) {
        if (index < resident.size()) {
            return resident.get(index);
        }
        try (Block host = spilled.open(index - resident.size())) {
            long featureBytes = host.rows() * rowBytes;
            long labelBytes = (long) host.rows() * Float.BYTES;
            Placed block = new Placed(host.rows(), featureBytes, Gpu.get().allocate(featureBytes + labelBytes), true);
            try {
                Gpu.get().copyToDevice(segment(host.features(), featureBytes), block.features());
                Gpu.get().copyToDevice(segment(host.labels(), labelBytes), block.labels());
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
    private static MemorySegment segment(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    @Override
    public void close() {
        resident.clear();
        owned.close();
    }
}
