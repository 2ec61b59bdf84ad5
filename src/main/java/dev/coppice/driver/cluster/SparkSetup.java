package dev.coppice.driver.cluster;

import static java.util.Objects.requireNonNull;

import dev.coppice.executor.runtime.GpuDiscovery;
import dev.coppice.executor.runtime.Network;
import dev.coppice.executor.runtime.Standalone;
import dev.coppice.executor.runtime.TaskChannel;
import dev.coppice.lib.error.Limit;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;

/** Spark's settings for each kind of pool. */
final class SparkSetup {
    /** An executor's temporary files go to its working folder, which is swept after it. */
    private static final String EXECUTOR_FLAGS = "--add-modules=jdk.incubator.vector --enable-native-access=ALL-UNNAMED"
            + " --sun-misc-unsafe-memory-access=allow -Djava.io.tmpdir=. -Dlog4j2.configurationFile=driver-log4j2.properties";

    private SparkSetup() {}

    /** For a pool on this host, it also starts that pool. */
    static SparkConf of(DriverSettings settings, Topology topology) {
        PoolSettings pool = settings.pool();
        SparkConf spark = new SparkConf(false)
                .setAppName("coppice")
                .set("spark.ui.enabled", "false")
                .set("spark.plugins", TaskChannel.class.getName())
                .set("spark.driver.maxResultSize", "0")
                .set("spark.rpc.message.maxSize", "2047")
                // A task runs on the worker that is reserved for it, or nowhere.
                .set("spark.locality.wait", "1d")
                // By default there is one for each slot.
                .set("spark.rpc.netty.dispatcher.numThreads", "4")
                // A job starts again as a whole, from its checkpoint.
                .set("spark.task.maxFailures", "1")
                .set("spark.scheduler.barrier.maxConcurrentTasksCheck.interval", "1s");
        switch (topology.kind()) {
            case LOCAL ->
                listen(spark, Network.LOOPBACK).setMaster("local[" + topology.maxWorkers() * Placement.PARTS + "]");
            case HOST -> {
                String secret = UUID.randomUUID().toString();
                String master =
                        Standalone.master(Network.LOOPBACK, 0, secret).address().toSparkURL();
                Standalone.worker(master, Network.LOOPBACK, secret);
                standalone(spark, pool, master, Network.LOOPBACK, secret);
                pool.workerEnvironment().forEach(spark::setExecutorEnv);
            }
            case STANDALONE -> {
                URI master = URI.create(pool.master());
                String address = Network.ownAddress(pool.networkInterface(), master);
                if (pool.startsMaster() && isFreeHere(master)) {
                    var _ = Standalone.master(master.getHost(), master.getPort(), pool.secret());
                }
                standalone(spark, pool, pool.master(), address, pool.secret());
            }
            case KUBERNETES -> kubernetes(spark, pool);
        }
        pool.spark().forEach(spark::set);
        return spark;
    }

    /** False for another machine's address, and for one on which a master listens already. */
    private static boolean isFreeHere(URI master) {
        try (ServerSocket _ = new ServerSocket(master.getPort(), 1, InetAddress.getByName(master.getHost()))) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static void standalone(
            SparkConf spark, PoolSettings pool, String master, String address, @Nullable String secret) {
        Network.protection(secret, address).forEach(spark::set);
        executors(listen(spark, address), pool)
                .setMaster(master)
                .set("spark.cores.max", Long.toString((long) pool.maxWorkers() * Placement.PARTS))
                .setExecutorEnv("SPARK_SCALA_VERSION", "2.13");
        oneGpuEach(spark);
    }

    private static void kubernetes(SparkConf spark, PoolSettings pool) {
        PoolSettings.Pods pods = pool.pods();
        String server = pool.master().substring("k8s://".length());
        URI url = URI.create(server.contains("://") ? server : "https://" + server);
        // Spark makes the secret itself here, and hands it to its pods.
        Network.ENCRYPTION.forEach(spark::set);
        executors(listen(spark, Network.ownAddress(pool.networkInterface(), url)), pool)
                .setMaster("k8s://" + url)
                .set("spark.executor.instances", "0")
                .set(
                        "spark.executor.memoryOverhead",
                        Math.max(384, (pods.memoryBytes() - pool.heapBytes()) >> 20) + "m")
                .set("spark.kubernetes.namespace", pods.namespace())
                .set("spark.kubernetes.container.image", requireNonNull(pods.image()))
                .set("spark.kubernetes.executor.request.cores", Integer.toString(pods.cores()))
                .set("spark.kubernetes.executor.label." + Pods.LABEL, Pods.owner(pods))
                .set("spark.kubernetes.executor.disableConfigMap", "true")
                .set("spark.kubernetes.driver.ownPersistentVolumeClaim", "false")
                .set("spark.kubernetes.driver.reusePersistentVolumeClaim", "false")
                .setExecutorEnv("COPPICE_WORKER_CORES", Integer.toString(pods.cores()));
        pool.workerEnvironment().forEach(spark::setExecutorEnv);
        Optional.ofNullable(pods.template())
                .ifPresent(file -> spark.set("spark.kubernetes.executor.podTemplateFile", file));
        Optional.ofNullable(pods.owner()).ifPresent(name -> spark.set("spark.kubernetes.driver.pod.name", name));
        if (pods.gpu()) {
            oneGpuEach(spark)
                    .set("spark.executor.resource.gpu.vendor", "nvidia.com")
                    .set("spark.resources.discoveryPlugin", GpuDiscovery.class.getName());
        }
        Pods.outliveLosses(spark);
        Pods.deleteLeftovers(url, pods);
    }

    /** To Spark an executor has a core for each part of its memory, so that every job that is placed there finds a slot. */
    private static SparkConf executors(SparkConf spark, PoolSettings pool) {
        long silence = (long) (pool.times().silence() * 1000);
        return spark.set("spark.executor.cores", Integer.toString(Placement.PARTS))
                .set("spark.executor.memory", (pool.heapBytes() >> 20) + "m")
                .set("spark.executor.extraJavaOptions", EXECUTOR_FLAGS + " " + String.join(" ", Limit.flags()))
                .set("spark.scheduler.minRegisteredResourcesRatio", "0")
                .set("spark.executor.heartbeatInterval", silence / 6 + "ms")
                .set("spark.network.timeoutInterval", silence / 6 + "ms")
                .set("spark.storage.blockManagerHeartbeatTimeoutMs", silence + "ms")
                .set("spark.network.timeout", Math.max(silence, 120_000) + "ms");
    }

    private static SparkConf oneGpuEach(SparkConf spark) {
        return spark.set("spark.executor.resource.gpu.amount", "1")
                .set("spark.task.resource.gpu.amount", Double.toString(1.0 / Placement.PARTS));
    }

    private static SparkConf listen(SparkConf spark, String address) {
        return spark.set("spark.driver.host", address).set("spark.driver.bindAddress", address);
    }
}
