package dev.coppice.driver.cluster;

import dev.coppice.executor.Cancellation;
import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.runtime.TaskChannel;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.DriverSettings;
import dev.coppice.messages.Placement;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.UUID;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** The driver's Spark context, and its workers. */
public final class Cluster {
    private static final Location MARKERS = Location.stored("pool");

    private final DriverSettings settings;
    private final Topology topology;
    private final JavaSparkContext spark;
    private final Workers workers;
    private final @Nullable Location marker;
    private final Yielding yielding = new Yielding(id -> workers().jobsOn(id), () -> System.nanoTime() / 1e9);
    private volatile boolean unhealthy;

    public Cluster(DriverSettings settings, Topology topology, Storage storage) {
        this.settings = settings;
        this.topology = topology;
        marker = settings.pool().remote() ? mark(storage) : null;
        TaskChannel.receiveWith(StageMonitor::receive);
        spark = new JavaSparkContext(SparkSetup.of(settings, topology));
        if (topology.kind() == Topology.Kind.LOCAL) {
            workers = new LocalWorkers(topology.maxWorkers(), this::markUnhealthy);
            // The first stage loads much of Spark, which no job should wait for.
            Placement whole = new Placement(List.of(new Placement.Share(LocalWorkers.ID, Placement.PARTS)));
            new SparkStages(this, 1, whole, new Cancellation(), _ -> {}).run(new Idle(), List.of(0));
        } else {
            workers = new ExecutorPool(spark.sc(), settings.pool(), topology);
        }
    }

    /** Writes a file by which a worker can tell that it shares the storage root. */
    private static Location mark(Storage storage) {
        Location marker = MARKERS.child(UUID.randomUUID().toString());
        storage.delete(MARKERS);
        storage.write(marker, new ByteArrayInputStream(new byte[1]));
        return marker;
    }

    DriverSettings settings() {
        return settings;
    }

    Topology topology() {
        return topology;
    }

    JavaSparkContext spark() {
        return spark;
    }

    public Workers workers() {
        return workers;
    }

    Yielding yielding() {
        return yielding;
    }

    @Nullable
    Location marker() {
        return marker;
    }

    /** Where the workers reach the driver. */
    String address() {
        return spark.getConf().get("spark.driver.host");
    }

    /** Notes that only a new driver can be trusted with another job. */
    void markUnhealthy() {
        unhealthy = true;
    }

    public boolean unhealthy() {
        return unhealthy;
    }

    private record Idle() implements Task<Integer, Integer> {
        @Override
        public Integer run(Integer input, TaskContext context) {
            return input;
        }
    }
}
