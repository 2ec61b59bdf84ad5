package dev.coppice.lib.cuda;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Page-locked host memory, held until closed. The GPU copies it at full speed, and kernels reach it at its address. */
public final class PinnedMemory implements AutoCloseable {
    /** Every GPU of the process can reach it. */
    private static final int PORTABLE_AND_MAPPED = 3;

    /** The ends of the open allocations, by their starts. */
    private static final NavigableMap<Long, Long> OPEN = new ConcurrentSkipListMap<>();

    private final Gpu gpu;
    private final MemorySegment segment;
    private final AtomicBoolean closed = new AtomicBoolean();

    PinnedMemory(Gpu gpu, long bytes) {
        this.gpu = gpu;
        gpu.bind();
        long address = gpu.driver.result(gpu.driver.allocateHost, Math.max(1, bytes), PORTABLE_AND_MAPPED);
        segment = MemorySegment.ofAddress(address).reinterpret(bytes);
        gpu.held.addAndGet(bytes);
        OPEN.put(address, address + bytes);
    }

    /** Whether native memory lies in one that is open. This is much quicker than asking the driver. */
    static boolean holds(MemorySegment memory) {
        Map.Entry<Long, Long> nearest = OPEN.floorEntry(memory.address());
        return nearest != null && memory.address() + memory.byteSize() <= nearest.getValue();
    }

    /** Must not be touched after {@link #close}. */
    public MemorySegment segment() {
        return segment;
    }

    public long address() {
        return segment.address();
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            OPEN.remove(segment.address());
            gpu.release(gpu.driver.freeHost, segment.address());
            gpu.held.addAndGet(-segment.byteSize());
        }
    }
}
