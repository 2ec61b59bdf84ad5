package dev.coppice.spec;

import dev.coppice.storage.StorageSettings;

/**
 * The first line that a driver reads. It comes over the pipe, so that no secret stands on a command line.
 *
 * @param memoryBytes what the ETL of all workers together may hold in memory
 */
public record DriverSettings(
        StorageSettings storage, String scratchDir, int cores, long memoryBytes, double gpuMemoryShare) {}
