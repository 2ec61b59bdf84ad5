package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.Forest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.stream.Stream;

/** The GPU with the kernels loaded, and the buffers that all its forests share: 128 MiB pinned, and as much on the device. */
public final class CudaAccelerator implements Accelerator {
    /** A batch whose rows and predictions each fit in this is read by the kernel straight from pinned memory. */
    static final int SMALL_BYTES = 512 << 10;

    private static final int SMALL_SLOTS = 8;
    private static final int PIPELINES = 2;

    final Gpu gpu;
    final ForestKernels kernels;
    /** Small batches have slots of their own, so they never wait for a large one. */
    final ResourcePool<TransferBuffer> slots;

    final ResourcePool<TransferPipeline> pipelines;

    private final Deque<Runnable> releases = new ArrayDeque<>();

    /** Compiles the kernels, the first time. Throws DEVICE_UNAVAILABLE without NVRTC. */
    public CudaAccelerator(Gpu gpu) {
        this.gpu = gpu;
        try {
            kernels = new ForestKernels(gpu, releases);
            slots = new ResourcePool<>(Stream.generate(
                            () -> TransferBuffer.allocate(gpu, GpuStream::urgent, SMALL_BYTES, SMALL_BYTES, releases))
                    .limit(SMALL_SLOTS)
                    .toList());
            pipelines = new ResourcePool<>(Stream.generate(() -> new TransferPipeline(gpu, releases))
                    .limit(PIPELINES)
                    .toList());
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public String name() {
        return gpu.name();
    }

    @Override
    public Resident load(Forest forest) {
        return new CudaForest(this, forest);
    }

    @Override
    public Resident load(Function<Gpu, Resident> upload) {
        return upload.apply(gpu);
    }

    @Override
    public synchronized void close() {
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }
}
