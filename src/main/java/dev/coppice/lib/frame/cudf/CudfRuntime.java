package dev.coppice.lib.frame.cudf;

import static java.util.Objects.requireNonNullElse;

import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaException;
import ai.rapids.cudf.NativeDepsLoader;
import ai.rapids.cudf.PinnedMemoryPool;
import ai.rapids.cudf.Rmm;
import ai.rapids.cudf.RmmCudaAsyncMemoryResource;
import ai.rapids.cudf.RmmLimitingResourceAdaptor;
import ai.rapids.cudf.RmmTrackingResourceAdaptor;
import dev.coppice.lib.cuda.Gpu;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** cuDF's state for the whole process: its libraries and its memory pools, which outlive executors to stay warm. */
public final class CudfRuntime {
    private static final long ALIGNMENT = 256;
    private static final long INITIAL_POOL_BYTES = 16 << 20;

    private static @Nullable DeviceBudget installed;
    private static @Nullable DeviceBudget ofTheProcess;
    private static int users;

    private CudfRuntime() {}

    static Optional<String> whyUnavailable() {
        return Gpu.whyUnavailable().or(() -> {
            // They compile while cuDF's libraries load.
            var _ = TextKernels.load();
            if (!NativeDepsLoader.libraryLoaded()) {
                return Optional.of("cuDF's native libraries did not load; the log has the cause");
            }
            try {
                return Cuda.getDeviceCount() > 0 ? Optional.empty() : Optional.of("cuDF finds no GPU");
            } catch (CudaException e) {
                return Optional.of("cuDF cannot use the GPU: " + e.getMessage());
            }
        });
    }

    /**
     * Sets the part of the GPU that all executors of this process may hold together. cuDF has one allocator for a process,
     * so each executor keeps within its own share by the sizes of its {@link DeviceBudget}.
     */
    public static synchronized void limitTo(double gpuMemoryShare) {
        ofTheProcess = new DeviceBudget((long) (Gpu.get().totalBytes() * gpuMemoryShare));
    }

    /** Without {@link #limitTo}, the limit is that of an executor which opens while no other is open. */
    static synchronized void acquire(DeviceBudget own) {
        DeviceBudget budget = requireNonNullElse(ofTheProcess, own);
        if (users == 0 && !budget.equals(installed)) {
            if (installed != null) {
                installed = null;
                Rmm.shutdown();
            }
            var pool = new RmmCudaAsyncMemoryResource(INITIAL_POOL_BYTES, budget.retained());
            var limited = new RmmLimitingResourceAdaptor<>(pool, budget.working(), ALIGNMENT);
            Rmm.setCurrentDeviceResource(new RmmTrackingResourceAdaptor<>(limited, ALIGNMENT), null, false);
            installed = budget;
        }
        if (!PinnedMemoryPool.isInitialized()) {
            PinnedMemoryPool.initialize(
                    Upload.PINNED_BYTES + DeviceTextScan.PINNED_BYTES + ParallelWrites.PINNED_BYTES,
                    Cuda.getDevice(),
                    false);
        }
        users++;
    }

    static synchronized void release() {
        users--;
    }
}
