package dev.coppice.jobs;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** How jobs run. */
@ConfigMapping(prefix = "coppice.driver")
public interface JobSettings {
    /** Coppice's classes and the worker's jars. The launcher sets it. */
    String classpath();

    /** The driver's Java heap. Rows are held outside it. */
    @WithDefault("2G")
    MemorySize heap();

    /** What a job's ETL may hold in memory before it spills to disk. By default, a quarter of the machine's memory. */
    Optional<MemorySize> memory();

    /** The cores that jobs use. By default, all. */
    OptionalInt cores();

    /** The share of a GPU's memory that a job's ETL may take. */
    @WithDefault("0.5")
    double gpuMemoryShare();

    /** How often a job is started before the loss of its driver fails it. */
    @WithDefault("3")
    int maxAttempts();

    /** How long a cancelled job may go on before its driver is restarted. */
    @WithDefault("5s")
    Duration cancelGrace();

    default int usableCores() {
        return cores().orElseGet(Runtime.getRuntime()::availableProcessors);
    }
}
