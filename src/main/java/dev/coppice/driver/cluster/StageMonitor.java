package dev.coppice.driver.cluster;

import dev.coppice.executor.runtime.WorkerMessage;
import dev.coppice.executor.runtime.WorkerMessage.Order;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PoolStatus;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The driver's end of a running stage: it hears from the tasks, and tells them when to pause or stop. */
final class StageMonitor implements AutoCloseable {
    private static final Map<Long, StageMonitor> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final Consumer<JobEvent> progress;
    private final Function<String, Object> answerer;
    private final BooleanSupplier pauses;
    private final Map<Long, String> workerByTask = new ConcurrentHashMap<>();
    private final Set<String> everyWorker = ConcurrentHashMap.newKeySet();
    private @Nullable CoppiceException failure;

    /** {@code answerer} answers the tasks' questions, which are JSON. */
    StageMonitor(Consumer<JobEvent> progress, Function<String, Object> answerer, BooleanSupplier pauses) {
        this.pauses = pauses;
        this.answerer = answerer;
        this.progress = progress;
        OPEN.put(id, this);
    }

    /** Takes a message, and says what its task should do. A task that has outlived its stage should stop. */
    static Object receive(WorkerMessage message) {
        return switch (message) {
            case WorkerMessage.Warm(PoolStatus.Worker worker) -> {
                ExecutorPool.arrived(worker);
                yield Order.GO;
            }
            case WorkerMessage.Entered(long stage, long task, String worker) ->
                tell(stage, monitor -> {
                    monitor.workerByTask.put(task, worker);
                    monitor.everyWorker.add(worker);
                });
            case WorkerMessage.Left(long stage, long task) -> tell(stage, monitor -> monitor.workerByTask.remove(task));
            case WorkerMessage.Question(long stage, String json) -> {
                StageMonitor monitor = OPEN.get(stage);
                yield monitor == null || monitor.failure() != null
                        ? Order.STOP
                        : Json.write(monitor.answerer.apply(json));
            }
            case WorkerMessage.Report report -> tell(report.stage(), monitor -> monitor.hear(report));
        };
    }

    private static Order tell(long stage, Consumer<StageMonitor> news) {
        StageMonitor monitor = OPEN.get(stage);
        if (monitor == null) {
            return Order.STOP;
        }
        news.accept(monitor);
        return monitor.failure() != null ? Order.STOP : monitor.pauses.getAsBoolean() ? Order.PAUSE : Order.GO;
    }

    private void hear(WorkerMessage.Report report) {
        if (report.event() != null) {
            progress.accept(report.event());
        }
        if (report.failure() != null) {
            fail(report.failure().toException());
        }
    }

    long id() {
        return id;
    }

    Set<String> everyWorker() {
        return Set.copyOf(everyWorker);
    }

    Set<String> busyWorkers() {
        return Set.copyOf(workerByTask.values());
    }

    /** Keeps the cause, and not its echoes: the tasks that were told to stop, or that lost their peer. */
    synchronized void fail(CoppiceException cause) {
        if (failure == null || weight(cause) > weight(failure)) {
            failure = cause;
        }
    }

    private static int weight(CoppiceException failure) {
        return failure.code() == ErrorCode.CANCELLED ? 0 : failure.code() == ErrorCode.WORKER_LOST ? 1 : 2;
    }

    synchronized @Nullable CoppiceException failure() {
        return failure;
    }

    @Override
    public void close() {
        OPEN.remove(id);
    }
}
