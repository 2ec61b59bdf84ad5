package dev.coppice.driver.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.executor.Cancellation;
import dev.coppice.executor.ShuffleTask;
import dev.coppice.executor.Task;
import dev.coppice.executor.runtime.Shuffle;
import dev.coppice.executor.runtime.TaskBody;
import dev.coppice.executor.runtime.TaskDescription;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.Placement;
import dev.coppice.messages.PoolSettings;
import dev.coppice.messages.PoolStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/** Runs the stages of one attempt at a job, on the workers that the service has reserved for it. */
public final class SparkStages implements Stages {
    private static final ClassTag<String> TEXT = ClassTag.apply(String.class);
    private static final Duration POLL = Duration.ofMillis(50);

    /** How long tasks have to leave a failed stage. A thread of the driver gets longer, since it costs more to end. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration LOCAL_GRACE = Duration.ofSeconds(15);

    private final Cluster cluster;
    private final int attempt;
    private final Placement placement;
    private final Cancellation cancellation;
    private final Consumer<JobEvent> progress;
    private final Yielding.Job yielding;

    /** Workers that share a process each get one part in so many, even in a stage that uses fewer. */
    private int acquired;

    /** {@code attempt} is counted from 1. */
    public SparkStages(
            Cluster cluster, int attempt, Placement placement, Cancellation cancellation, Consumer<JobEvent> progress) {
        this(
                cluster,
                attempt,
                placement,
                cancellation,
                progress,
                cluster.yielding().start(placement.workers()));
    }

    private SparkStages(
            Cluster cluster,
            int attempt,
            Placement placement,
            Cancellation cancellation,
            Consumer<JobEvent> progress,
            Yielding.Job yielding) {
        this.yielding = yielding;
        this.cluster = cluster;
        this.attempt = attempt;
        this.placement = placement;
        this.cancellation = cancellation;
        this.progress = progress;
    }

    private static void pause() {
        LockSupport.parkNanos(POLL.toNanos());
    }

    @Override
    public WorkerAllocation acquire(Device device, int wanted) {
        cluster.topology().check(device, wanted, cluster.settings().pool());
        List<PoolStatus.Worker> own = cluster.workers().ready().stream()
                .filter(worker -> placement.workers().contains(worker.id()))
                .toList();
        if (own.size() < readyWorkers()) {
            throw lost("it has left the pool");
        }
        acquired = local() ? wanted : Math.min(wanted, own.size());
        return WorkerAllocation.of(device, wanted, acquired, own);
    }

    @Override
    public int readyWorkers() {
        return placement.shares().size();
    }

    private boolean local() {
        return cluster.topology().kind() == Topology.Kind.LOCAL;
    }

    @Override
    public Stages quiet() {
        SparkStages quiet = new SparkStages(cluster, attempt, placement, cancellation, _ -> {}, yielding);
        quiet.acquired = acquired;
        return quiet;
    }

    @Override
    public void report(JobEvent event) {
        progress.accept(event);
    }

    @Override
    @Nullable
    public Tracker tracker(int workers) {
        return workers == 1 ? null : new Tracker(cluster.address(), workers, (long) times().collective());
    }

    @Override
    public PoolSettings.Times times() {
        return cluster.settings().pool().times();
    }

    @Override
    public <I, O> List<O> run(Task<I, O> task, List<I> inputs, Function<String, Object> answerer) {
        return collect(
                task.outputType(),
                (spark, description) -> new JavaRDD<>(
                        description
                                .spread(spark, inputs)
                                .rdd()
                                .barrier()
                                .mapPartitions(new TaskBody<>(task, description), false, TEXT),
                        TEXT),
                inputs.size(),
                answerer);
    }

    @Override
    public <I, O> List<O> shuffle(ShuffleTask<I, O> exchange, List<I> inputs) {
        if (inputs.size() == 1) {
            return run(Shuffle.alone(exchange), inputs);
        }
        Shuffle<I, O> shuffle = new Shuffle<>(exchange, inputs.size());
        List<JavaPairRDD<Integer, Shuffle.Parcel>> started = new ArrayList<>();
        try {
            return collect(
                    exchange.outputType(),
                    (spark, description) -> {
                        started.add(shuffle.sending(spark, description, inputs));
                        return shuffle.receiving(started.getFirst(), description);
                    },
                    inputs.size(),
                    NO_ANSWERS);
        } finally {
            // Spark would keep the shuffle's files until the driver next collected its garbage.
            started.forEach(parcels -> parcels.rdd().cleanShuffleDependencies(false));
        }
    }

    /**
     * Runs any Spark job whose tasks open the {@link TaskDescription} and give JSON. The first failure stops the other tasks, and
     * is thrown when they have left their slots.
     */
    private <O> List<O> collect(
            Class<O> type,
            BiFunction<JavaSparkContext, TaskDescription, JavaRDD<String>> job,
            int workers,
            Function<String, Object> answerer) {
        cancellation.throwIfCancelled();
        try (StageMonitor monitor = new StageMonitor(progress, answerer, yielding::pauses)) {
            TaskDescription description = describeTasks(monitor.id(), Math.max(workers, acquired));
            JavaFutureAction<List<String>> outputs =
                    job.apply(cluster.spark(), description).collectAsync();
            cancellation.whenCancelled(() -> monitor.fail(Cancellation.error()));
            List<String> done = await(outputs, monitor, workers);
            if (monitor.failure() != null) {
                clear(monitor);
                outputs.cancel(false);
                CoppiceException failure = requireNonNull(monitor.failure());
                if (failure.code() == ErrorCode.DEVICE_FAULT) {
                    // After a fault, CUDA fails every call of that process.
                    cluster.workers()
                            .replace(monitor.everyWorker().stream()
                                    .filter(cluster.workers()::has)
                                    .collect(Collectors.toSet()));
                }
                throw failure;
            }
            return done.stream().map(output -> Json.read(output, type)).toList();
        }
    }

    private TaskDescription describeTasks(long stage, int workers) {
        int sharers = local() ? workers : 1;
        return new TaskDescription(Json.write(new TaskDescription.Terms(
                stage, cluster.settings().storage(), placement, sharers, attempt, cluster.marker())));
    }

    /** Waits for the outputs, or for a failure, which the watch then has. */
    private List<String> await(JavaFutureAction<List<String>> outputs, StageMonitor monitor, int workers) {
        while (monitor.failure() == null) {
            try {
                return outputs.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                // Spark would wait for ever to start a barrier stage that has lost an executor.
                if (!placement.workers().stream().limit(workers).allMatch(cluster.workers()::has)) {
                    monitor.fail(lost("it has left the pool"));
                }
            } catch (ExecutionException e) {
                monitor.fail(
                        lost(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage())));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                monitor.fail(Cancellation.error());
            }
        }
        return List.of();
    }

    private static CoppiceException lost(String report) {
        String reason = report.replaceAll("(?s)\\n\\s+at .*", "").replaceAll("\\s+", " ");
        return report.contains("OOMKilled")
                ? new CoppiceException(
                        ErrorCode.OUT_OF_MEMORY,
                        "A worker's pod ran out of memory. Lower COPPICE_WORKER_MEMORY, raise COPPICE_CLUSTER_POD_MEMORY, or use more workers.")
                : new CoppiceException(ErrorCode.WORKER_LOST, "A worker was lost: " + reason);
    }

    /** Waits for the tasks to leave, and ends the processes of those that stay. Other jobs there would have to start again. */
    private void clear(StageMonitor monitor) {
        Workers workers = cluster.workers();
        long start = System.nanoTime();
        while (true) {
            Set<String> busy =
                    monitor.busyWorkers().stream().filter(workers::has).collect(Collectors.toSet());
            if (busy.isEmpty()) {
                return;
            }
            boolean shared = busy.stream().anyMatch(worker -> workers.jobsOn(worker) > 1);
            Duration grace = shared ? Placement.SHARED_GRACE : local() ? LOCAL_GRACE : GRACE;
            if (System.nanoTime() - start > grace.toNanos()) {
                workers.replace(busy);
                return;
            }
            pause();
        }
    }
}
