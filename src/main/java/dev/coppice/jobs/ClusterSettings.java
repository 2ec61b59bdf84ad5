package dev.coppice.jobs;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Where jobs run. */
@ConfigMapping(prefix = "coppice.cluster")
public interface ClusterSettings {
    @WithDefault("auto")
    String master();

    /** Shared by the service, the master and the workers of a standalone pool. */
    Optional<String> secret();

    /** The network interface of Spark, XGBoost's tracker and NCCL. By default, the one that leads to the master. */
    @io.smallrye.config.WithName("interface")
    Optional<String> networkInterface();

    /** What an idle pool shrinks to. By default 0 on Kubernetes; a standalone pool keeps its workers. */
    OptionalInt minWorkers();

    @WithDefault("64")
    int maxWorkers();

    @WithDefault("10m")
    Duration idleTimeout();

    /** How long a job waits for its workers. */
    @WithDefault("10m")
    Duration waitTimeout();

    /** How long a worker may give no sign of life. */
    @WithDefault("60s")
    Duration silenceTimeout();

    /** How long a worker waits for the others in one of XGBoost's exchanges. */
    @WithDefault("2h")
    Duration collectiveTimeout();

    @WithDefault("30s")
    Duration checkpointInterval();

    Pod pod();

    /** Spark's own settings, without their first word. */
    Map<String, String> spark();

    /** The workers of a {@code k8s://} pool. */
    interface Pod {
        Optional<String> image();

        @WithDefault("default")
        String namespace();

        /** A file that holds a pod, for tolerations, volumes and identity. */
        Optional<String> template();

        /** The service's own pod. */
        Optional<String> owner();

        @WithDefault("true")
        boolean gpu();

        @WithDefault("4")
        int cores();

        @WithDefault("24G")
        MemorySize memory();
    }
}
