package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.cuda.PinnedMemory;
import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.function.Function;

/** A stream, with room for one piece of a batch and its predictions, in pinned memory and on the device. */
record TransferBuffer(
        GpuStream stream,
        MemorySegment hostIn,
        MemorySegment hostOut,
        long deviceIn,
        long deviceOut,
        ResultPoller arrival) {
    /** Allocates a slot, and pushes onto {@code releases} what gives each part back. */
    static TransferBuffer allocate(
            Gpu gpu, Function<Gpu, GpuStream> streams, int inBytes, int outBytes, Deque<Runnable> releases) {
        PinnedMemory host = gpu.allocatePinned((long) inBytes + outBytes);
        releases.push(host::close);
        DeviceMemory device = gpu.allocate((long) inBytes + outBytes);
        releases.push(device::close);
        GpuStream stream = streams.apply(gpu);
        releases.push(stream::close);
        MemorySegment both = host.segment();
        return new TransferBuffer(
                stream,
                both.asSlice(0, inBytes),
                both.asSlice(inBytes),
                device.address(),
                device.address() + inBytes,
                new ResultPoller());
    }
}
