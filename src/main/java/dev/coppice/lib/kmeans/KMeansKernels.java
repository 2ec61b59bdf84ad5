package dev.coppice.lib.kmeans;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.cuda.KernelSource;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The kernels of kmeans.cu. They depend on no model, so a process compiles and loads them once, and keeps them. */
final class KMeansKernels {
    /** The centres whose sums a thread of {@code nearest} holds in registers. */
    private static final int GROUP = 32;

    private static final int THREADS = 128;
    private static final int ROWS_A_THREAD = 2;

    /** The features of a block's rows that lie in shared memory at once. */
    private static final int SPAN = 32;

    static final KernelSource SOURCE = new KernelSource(
            KMeansKernels.class,
            List.of("kmeans.cu"),
            Map.of(
                    "GROUP",
                    GROUP,
                    "THREADS",
                    THREADS,
                    "ROWS",
                    ROWS_A_THREAD,
                    "SPAN",
                    SPAN,
                    "EXPONENTS",
                    ClusterSums.EXPONENTS));

    private static final Map<Gpu, KMeansKernels> LOADED = new ConcurrentHashMap<>();

    final GpuModule.Kernel extent;
    final GpuModule.Kernel count;
    final GpuModule.Kernel add;
    final GpuModule.Kernel offer;
    final GpuModule.Kernel keep;
    private final GpuModule.Kernel nearest;

    private KMeansKernels(GpuModule module) {
        extent = module.kernel("extent");
        count = module.kernel("count");
        add = module.kernel("add");
        offer = module.kernel("offer");
        keep = module.kernel("keep");
        nearest = module.kernel("nearest");
    }

    static KMeansKernels of(Gpu gpu) {
        return LOADED.computeIfAbsent(gpu, _ -> new KMeansKernels(SOURCE.load(gpu)));
    }

    /** The centres as {@link #nearest} reads them. The caller closes the result. */
    static DeviceMemory upload(Gpu gpu, Centres centres) {
        return gpu.upload(MemorySegment.ofArray(centres.inGroupsOf(GROUP)));
    }

    /** Where {@link #nearest} writes each row's centre, its squared distance, and its distances from all; 0 for nowhere. */
    record Targets(long nearest, long least, long distances) {}

    void nearest(GpuStream stream, long rows, int rowCount, Centres centres, DeviceMemory uploaded, Targets targets) {
        int blockRows = THREADS * ROWS_A_THREAD;
        stream.launch(
                nearest,
                Math.ceilDiv(rowCount, blockRows),
                THREADS,
                blockRows * (Math.min(centres.features(), SPAN) | 1) * Float.BYTES,
                rows,
                rowCount,
                centres.features(),
                uploaded.address(),
                centres.count(),
                targets.nearest(),
                targets.least(),
                targets.distances());
    }
}
