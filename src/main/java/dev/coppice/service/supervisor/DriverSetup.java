package dev.coppice.service.supervisor;

import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.PoolSettings;
import dev.coppice.service.catalog.DataFolder;
import dev.coppice.service.catalog.DataSettings;
import dev.coppice.service.machines.MachineSettings;
import dev.coppice.service.machines.OnDemandSettings;
import io.quarkus.runtime.configuration.MemorySize;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gathers the service's configuration into what its driver is told. */
@Singleton
final class DriverSetup {
    private static final Logger LOG = Logger.getLogger(DriverSetup.class);

    @Produces
    @Singleton
    DriverSettings settings(
            DataSettings data,
            DataFolder folder,
            JobSettings driver,
            WorkerSettings worker,
            ClusterSettings cluster,
            OnDemandSettings onDemand) {
        HostSettings host = new HostSettings(
                folder.scratch().toString(),
                worker.cores().orElseGet(Runtime.getRuntime()::availableProcessors),
                worker.memory().map(MemorySize::asLongValue).orElseGet(HostSettings::defaultMemoryBytes),
                worker.gpuMemoryShare().orElse(HostSettings.DEFAULT_GPU_MEMORY_SHARE));
        DriverSettings settings = new DriverSettings(
                data.storage(), host, pool(cluster, onDemand.forPool(cluster.master()), driver, worker), false);
        if (settings.pool().remote() && settings.storage().rootUri().matches("file:.*|[^:]*")) {
            LOG.warnf(
                    "Every worker of %s must see %s under that same path. If they do not, set COPPICE_STORAGE_URI to"
                            + " storage that they share.",
                    cluster.master(), settings.storage().rootUri());
        }
        return settings;
    }

    /** To the driver, machines on demand are a standalone pool whose every member it takes and keeps. */
    private static PoolSettings pool(
            ClusterSettings cluster, @Nullable MachineSettings machines, JobSettings driver, WorkerSettings worker) {
        ClusterSettings.Pod pod = cluster.pod();
        Map<String, String> spark = new HashMap<>();
        cluster.spark().forEach((name, value) -> spark.put("spark." + name, value));
        return new PoolSettings(
                machines == null ? cluster.master() : machines.master(),
                machines != null,
                cluster.secret().orElse(null),
                cluster.networkInterface().orElse(null),
                cluster.minWorkers().stream()
                        .boxed()
                        .filter(_ -> machines == null)
                        .findAny()
                        .orElse(null),
                cluster.maxWorkers(),
                driver.heap().asLongValue(),
                new PoolSettings.Times(
                        seconds(cluster.idleTimeout()),
                        seconds(cluster.waitTimeout()),
                        seconds(cluster.silenceTimeout()),
                        seconds(cluster.collectiveTimeout()),
                        seconds(cluster.checkpointInterval())),
                new PoolSettings.Pods(
                        pod.image().orElse(null),
                        pod.namespace(),
                        pod.template().orElse(null),
                        pod.owner().orElse(null),
                        pod.gpu(),
                        pod.cores(),
                        pod.memory().asLongValue()),
                environment(cluster, worker),
                spark);
    }

    private static Map<String, String> environment(ClusterSettings cluster, WorkerSettings worker) {
        Map<String, String> given = new HashMap<>();
        worker.cores().ifPresent(cores -> given.put("COPPICE_WORKER_CORES", Integer.toString(cores)));
        worker.memory().ifPresent(size -> given.put("COPPICE_WORKER_MEMORY", Long.toString(size.asLongValue())));
        worker.gpuMemoryShare()
                .ifPresent(share -> given.put("COPPICE_WORKER_GPU_MEMORY_SHARE", Double.toString(share)));
        cluster.networkInterface().ifPresent(name -> given.put("COPPICE_CLUSTER_INTERFACE", name));
        return given;
    }

    private static double seconds(Duration time) {
        return time.toMillis() / 1000.0;
    }
}
