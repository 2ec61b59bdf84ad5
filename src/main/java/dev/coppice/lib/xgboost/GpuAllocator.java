package dev.coppice.lib.xgboost;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.json.Json;
import java.util.Map;

/**
 * Where XGBoost gets a thread's GPU memory. Its own allocator waits for all work on the GPU whenever it frees, and so for
 * other jobs, and keeps a cache for each thread that no budget counts. CUDA's stream-ordered pool does neither.
 */
public final class GpuAllocator {
    /** What stays in the pool between tasks, which is all that a small job needs. */
    private static final long KEPT_BYTES = 256 << 20;

    private GpuAllocator() {}

    /** For the calling thread, from now on. Call {@link #trim} when its task ends. */
    public static void usePool() {
        Gpu.get().keepPooledMemory();
        XgboostCApi.call("XGBSetGlobalConfig", Json.write(Map.of("use_cuda_async_pool", true)));
    }

    public static void useDefault() {
        XgboostCApi.call("XGBSetGlobalConfig", Json.write(Map.of("use_cuda_async_pool", false)));
    }

    /** Gives most of what the pool holds unused back to the GPU, where the service's models may need it. */
    public static void trim() {
        Gpu.get().trimPooledMemory(KEPT_BYTES);
    }
}
