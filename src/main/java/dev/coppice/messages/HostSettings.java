package dev.coppice.messages;

import dev.coppice.lib.error.Checks;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What jobs may use of one machine.
 *
 * @param memoryBytes the host memory that they may hold before they spill
 * @param gpuMemoryShare the part of each GPU's memory that they may hold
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

    /** One of so many equal parts. Each worker has a GPU to itself, so that share stays. */
    public HostSettings divided(int workers) {
        return new HostSettings(
                scratchDir, Math.max(1, cores / workers), Math.ceilDiv(memoryBytes, workers), gpuMemoryShare);
    }

    /** So many of {@link Placement#PARTS} of the memory. The cores are shared, and not divided. */
    public HostSettings parts(int parts) {
        return new HostSettings(
                scratchDir,
                cores,
                Math.ceilDiv(memoryBytes * parts, Placement.PARTS),
                gpuMemoryShare * parts / Placement.PARTS);
    }

    /** The name of this machine's CPU. */
    public static String processor() {
        String architecture = System.getProperty("os.arch");
        try {
            return Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                    .filter(line -> line.startsWith("model name"))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst()
                    .orElse(architecture);
        } catch (IOException e) {
            return architecture; // not Linux
        }
    }
}
