package dev.coppice.driver.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.messages.PoolSettings;
import dev.coppice.messages.PoolStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** The executors of a pool: which are ready, and how many Spark is asked for as jobs come and go. */
final class ExecutorPool implements Workers {
    private static final Duration TICK = Duration.ofMillis(100);

    /** What each executor said once it was warm. Executors may come before the pool does. */
    private static final Map<String, PoolStatus.Worker> ARRIVALS = new ConcurrentHashMap<>();

    private final SparkContext spark;
    private final PoolSettings settings;
    private final @Nullable Integer min;
    private final int max;
    private final Set<String> leaving = ConcurrentHashMap.newKeySet();

    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    private int size;
    private int requested = -1;
    private int demand;
    private Map<String, Integer> jobsByWorker = Map.of();
    private long lastUsed = System.nanoTime();

    ExecutorPool(SparkContext spark, PoolSettings settings, Topology topology) {
        this.spark = spark;
        this.settings = settings;
        this.max = topology.maxWorkers();
        Integer given = settings.minWorkers();
        this.min = given != null
                ? Integer.valueOf(Math.min(given, max))
                : topology.kind() == Topology.Kind.KUBERNETES ? Integer.valueOf(0) : null;
        this.size = requireNonNullElse(min, max);
        Thread.ofPlatform().name("pool").daemon().start(this::keep);
    }

    static void arrived(PoolStatus.Worker worker) {
        ARRIVALS.put(worker.id(), worker);
    }

    @Override
    public List<PoolStatus.Worker> ready() {
        return executors().stream()
                .filter(ARRIVALS::containsKey)
                .map(ARRIVALS::get)
                .toList();
    }

    @Override
    public synchronized PoolStatus status() {
        return new PoolStatus(settings.remote() ? settings.master() : "host", size, min, max, ready());
    }

    @Override
    public synchronized void resize(int workers) {
        size = workers;
        lastUsed = System.nanoTime();
    }

    @Override
    public synchronized void hold(int workers, Map<String, Integer> jobsByWorker) {
        if (demand > 0) {
            lastUsed = System.nanoTime();
        }
        demand = workers;
        size = Math.max(size, workers);
        this.jobsByWorker = jobsByWorker;
    }

    @Override
    public synchronized int jobsOn(String id) {
        return jobsByWorker.getOrDefault(id, 0);
    }

    @Override
    public boolean has(String id) {
        return executors().contains(id);
    }

    @Override
    public long falseStarts() {
        List<String> alive = executors();
        return seen.stream()
                .filter(id -> !ARRIVALS.containsKey(id) && !leaving.contains(id) && !alive.contains(id))
                .count();
    }

    @Override
    public void replace(Set<String> ids) {
        leaving.addAll(ids);
        ids.forEach(spark::killAndReplaceExecutor);
    }

    /** The executors' ids, oldest first. */
    private List<String> executors() {
        return CollectionConverters.asJava(spark.getExecutorIds()).stream()
                .filter(id -> !leaving.contains(id))
                .sorted(Comparator.comparingLong(Long::parseLong))
                .toList();
    }

    private void keep() {
        while (!spark.isStopped()) {
            try {
                reconcile();
            } catch (Exception e) { // Scala throws checked exceptions undeclared.
                System.err.println("Cannot resize the pool: " + e);
            }
            LockSupport.parkNanos(TICK.toNanos());
        }
        System.err.println("The pool at " + settings.master() + " has dropped this driver.");
        Runtime.getRuntime().halt(1);
    }

    /** Asking Spark for fewer executors ends none, and ending one lowers what it is asked for. */
    private void reconcile() {
        seen.addAll(executors());
        int wanted;
        List<String> spare;
        synchronized (this) {
            if (demand == 0
                    && min != null
                    && (System.nanoTime() - lastUsed) / 1e9 > settings.times().idle()) {
                size = min;
            }
            wanted = demand > 0 ? Math.max(size, Math.max(0, requested)) : size;
            spare = demand > 0 ? List.of() : executors().stream().skip(wanted).toList();
            leaving.addAll(spare);
        }
        if (wanted != requested) {
            request(wanted);
        }
        if (!spare.isEmpty()) {
            spark.killExecutors(CollectionConverters.asScala(spare).toList());
            request(wanted);
        }
    }

    private void request(int executors) {
        boolean heard = spark.requestTotalExecutors(executors, 0, scala.collection.immutable.Map$.MODULE$.empty());
        requested = heard ? executors : -1;
    }
}
