package dev.coppice.service.supervisor;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;

/** What jobs may use of this machine. A standalone worker reads the same names from its environment. */
@ConfigMapping(prefix = "coppice.worker")
public interface WorkerSettings {
    /** The cores of this machine that jobs use. By default all. */
    OptionalInt cores();

    /**
     * What all jobs together may hold in memory before they spill to disk. XGBoost's working memory comes on top. By default a
     * quarter of the machine's memory.
     */
    Optional<MemorySize> memory();

    /** The share of each GPU's memory that its jobs may take together. By default 0.5. */
    OptionalDouble gpuMemoryShare();
}
