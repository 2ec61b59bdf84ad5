package dev.coppice.messages;

import dev.coppice.lib.error.Checks;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a driver's workers come from, and how long it bears with them. Times are in seconds.
 *
 * @param master {@code auto}, {@code local}, {@code host}, or a {@code spark://} or {@code k8s://} URL
 * @param startsMaster whether the driver runs a {@code spark://} master itself, if its address is free on this machine
 * @param minWorkers null for a pool that keeps its size when idle
 * @param workerEnvironment the settings that the driver gives the workers that it starts itself
 * @param spark more of Spark's own settings, by their full names
 */
public record PoolSettings(
        String master,
        boolean startsMaster,
        @Nullable String secret,
        @Nullable String networkInterface,
        @Nullable Integer minWorkers,
        int maxWorkers,
        long heapBytes,
        Times times,
        Pods pods,
        Map<String, String> workerEnvironment,
        Map<String, String> spark) {

    public record Times(double idle, double waitForWorkers, double silence, double collective, double checkpoint) {}

    /** The executor pods of a {@code k8s://} pool. {@code owner} names the service's own pod, with which they go. */
    public record Pods(
            @Nullable String image,
            String namespace,
            @Nullable String template,
            @Nullable String owner,
            boolean gpu,
            int cores,
            long memoryBytes) {}

    public PoolSettings {
        Checks.that(
                master.matches("auto|local|host|spark://[^/,]+:\\d{1,5}|k8s://.+"),
                "COPPICE_CLUSTER_MASTER must be auto, local, host, spark://HOST:PORT, k8s://URL,"
                        + " azure://SUBSCRIPTION/RESOURCE-GROUP/SCALE-SET, slurm:///SCRIPT or sge:///SCRIPT, not '"
                        + master + "'.");
        Checks.that(
                maxWorkers >= 1 && (minWorkers == null || (minWorkers >= 0 && minWorkers <= maxWorkers)),
                "COPPICE_CLUSTER_MAX_WORKERS must be at least 1, and COPPICE_CLUSTER_MIN_WORKERS from 0 to that.");
        Checks.that(
                !master.startsWith("k8s://") || pods.image() != null,
                "A k8s:// pool needs COPPICE_CLUSTER_POD_IMAGE, the image of its workers.");
    }

    /** Whether workers may be on other machines. */
    public boolean remote() {
        return master.contains("://");
    }

    @Override
    public String toString() {
        return master;
    }
}
