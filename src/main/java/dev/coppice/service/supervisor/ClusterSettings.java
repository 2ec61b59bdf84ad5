package dev.coppice.service.supervisor;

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
    /**
     * Where workers come from: {@code auto}, {@code local}, {@code host}, {@code spark://HOST:PORT},
     * {@code k8s://https://API-SERVER}, {@code azure://SUBSCRIPTION/RESOURCE-GROUP/SCALE-SET}, {@code slurm:///SCRIPT}
     * or {@code sge:///SCRIPT}.
     */
    @WithDefault("auto")
    String master();

    /** The secret of a standalone pool, of 16 characters or more. The service, the master and the workers share it. */
    Optional<String> secret();

    /**
     * The network interface of Spark, XGBoost's tracker and NCCL, such as {@code ib0}. By default the one that leads
     * to the master.
     */
    @io.smallrye.config.WithName("interface")
    Optional<String> networkInterface();

    /**
     * The size that an idle pool shrinks to. By default 0 on Kubernetes and with machines on demand. With no minimum, a standalone pool takes
     * every member and keeps it.
     */
    OptionalInt minWorkers();

    /** The most workers that a job or a resize may ask for. */
    @WithDefault("64")
    int maxWorkers();

    /** How long the pool is idle before it shrinks. */
    @WithDefault("10m")
    Duration idleTimeout();

    /** How long a job waits for its workers. */
    @WithDefault("10m")
    Duration waitTimeout();

    /** How long a worker may send no heartbeat before it is replaced. */
    @WithDefault("60s")
    Duration silenceTimeout();

    /** How long a worker waits for the others during training, which must cover the slowest one's ETL. */
    @WithDefault("2h")
    Duration collectiveTimeout();

    /** How often training stores a checkpoint. */
    @WithDefault("30s")
    Duration checkpointInterval();

    Pod pod();

    /** Spark's own settings, without their first word. */
    Map<String, String> spark();

    /** The workers of a {@code k8s://} pool. */
    interface Pod {
        /** The image of the workers' pods. */
        Optional<String> image();

        /** The namespace of the workers' pods. */
        @WithDefault("default")
        String namespace();

        /** A file that holds a pod, for tolerations, volumes and identity. */
        Optional<String> template();

        /** The service's own pod. The workers' pods are deleted with it. */
        Optional<String> owner();

        /** Whether each pod asks for a GPU. */
        @WithDefault("true")
        boolean gpu();

        /** The cores that each pod asks for. */
        @WithDefault("4")
        int cores();

        /** The memory that each pod asks for. */
        @WithDefault("24G")
        MemorySize memory();
    }
}
