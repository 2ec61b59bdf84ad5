package dev.coppice.service.supervisor;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;

/** How jobs run. */
@ConfigMapping(prefix = "coppice.driver")
public interface JobSettings {
    /** Coppice's classes and the worker's jars. The launcher sets it. */
    String classpath();

    /** The Java heap of the driver and of each executor. Rows are held outside it. */
    @WithDefault("2G")
    MemorySize heap();

    /** How often a job is started before the loss of its driver or of a worker fails it. */
    @WithDefault("3")
    int maxAttempts();

    /** How many jobs may share one worker, if its memory has room for them. With 1, each has its workers to itself. */
    @WithDefault("8")
    int jobsPerWorker();

    /**
     * How long a cancelled job may go on before its driver is restarted. While other jobs are running it gets a minute,
     * since they would have to start again.
     */
    @WithDefault("5s")
    Duration cancelGrace();
}
