package dev.coppice.forest.engine;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.forest.Forest;

/** What a process's forests share. */
public final class ForestRuntime implements AutoCloseable {
    public void warmUp() {}

    public ForestEngine load(Forest forest, Placement placement) {
        if (placement == Placement.CUDA) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE,
                    "Cannot use the GPU: " + gpuStatus().detail());
        }
        return new ForestEngine(forest);
    }

    public GpuStatus gpuStatus() {
        return new GpuStatus(GpuStatus.State.ABSENT, "this build has no GPU kernels");
    }

    @Override
    public void close() {}
}
