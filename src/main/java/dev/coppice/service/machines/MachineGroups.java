package dev.coppice.service.machines;

import static java.util.Objects.requireNonNull;

import dev.coppice.service.machines.azure.AzureScaleSet;
import dev.coppice.service.machines.batch.BatchJobs;
import java.nio.file.Path;

/** Opens the group that {@code COPPICE_CLUSTER_MASTER} names. */
public final class MachineGroups {
    private MachineGroups() {}

    public static MachineGroup open(String url, MachineSettings settings) {
        String[] parts = url.split("://", 2);
        return switch (parts[0]) {
            case "azure" -> AzureScaleSet.open(parts[1], requireNonNull(settings.azure()));
            case "slurm" -> BatchJobs.slurm(Path.of(parts[1]), settings.master());
            case "sge" -> BatchJobs.gridEngine(Path.of(parts[1]), settings.master());
            default -> throw new IllegalArgumentException(url);
        };
    }
}
