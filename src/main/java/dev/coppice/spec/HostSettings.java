package dev.coppice.spec;

import java.lang.management.ManagementFactory;

/**
 * What jobs may use of one machine.
 *
 * @param memoryBytes the host memory that they may hold before they spill
 * @param gpuMemoryShare the part of each card's memory that they may hold
 */
public record HostSettings(String scratchDir, int cores, long memoryBytes, double gpuMemoryShare) {
    public static final double DEFAULT_GPU_MEMORY_SHARE = 0.5;

    public HostSettings {
        Checks.that(cores > 0 && memoryBytes > 0, "COPPICE_WORKER_CORES and COPPICE_WORKER_MEMORY must be positive.");
        Checks.that(
                gpuMemoryShare > 0 && gpuMemoryShare <= 1,
                "COPPICE_WORKER_GPU_MEMORY_SHARE must be above 0 and at most 1.");
    }

    public static long machineBytes() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getTotalMemorySize();
    }

    public static long defaultMemoryBytes() {
        return machineBytes() / 4;
    }

    /** One of so many equal parts. Each worker has a card to itself, so that share stays. */
    public HostSettings divided(int workers) {
        return new HostSettings(
                scratchDir, Math.max(1, cores / workers), Math.ceilDiv(memoryBytes, workers), gpuMemoryShare);
    }
}
