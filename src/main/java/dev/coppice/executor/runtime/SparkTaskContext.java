package dev.coppice.executor.runtime;

import dev.coppice.executor.Cancellation;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.cudf.CudfExecutor;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.JobEvent;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** The context of a task that Spark runs, whose line to the driver is the plugin's channel. */
final class SparkTaskContext implements TaskContext {
    private static final long POLL_NANOS = Duration.ofMillis(50).toNanos();
    private static final long PAUSE_NANOS = Duration.ofMillis(10).toNanos();
    private static final Set<Location> MARKERS_SEEN = ConcurrentHashMap.newKeySet();

    private final TaskDescription.Terms terms;
    private final int rank;
    private final long task;
    private final Storage storage;
    private volatile long lastAsked = System.nanoTime();
    private volatile boolean stopped;
    private volatile boolean paused;

    SparkTaskContext(TaskDescription.Terms terms, int rank, long task) {
        this.terms = terms;
        this.rank = rank;
        this.task = task;
        this.storage = Storage.forTask(terms.storage());
    }

    void enter() {
        ask(new WorkerMessage.Entered(terms.stage(), task, TaskChannel.executorId()));
        if (!TaskChannel.executorId().equals(terms.placement().of(rank).worker())) {
            // Spark falls back on any executor, whose memory other jobs may hold.
            throw new CoppiceException(ErrorCode.WORKER_LOST, "A worker was lost: it has left the pool");
        }
        Location marker = terms.marker();
        if (marker != null && !MARKERS_SEEN.contains(marker)) {
            if (storage.find(marker).isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.STORAGE_FAILED,
                        "A worker does not see the service's files under "
                                + terms.storage().rootUri()
                                + ". Set COPPICE_STORAGE_URI to storage that every worker shares.");
            }
            MARKERS_SEEN.add(marker);
        }
    }

    void leave() {

        ask(new WorkerMessage.Left(terms.stage(), task));
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public FrameSettings share() {
        HostSettings host = ExecutorRuntime.current()
                .host()
                .parts(terms.placement().of(rank).parts())
                .divided(terms.sharers());
        long memory = Math.max(
                Math.min(host.memoryBytes(), 256 << 20), host.memoryBytes() >> Math.min(terms.attempt() - 1, 3));
        return new FrameSettings(memory, host.cores(), host.scratchDir(), host.gpuMemoryShare());
    }

    @Override
    public Storage storage() {
        return storage;
    }

    @Override
    public CudfExecutor gpuExecutor() {
        String problem = ExecutorRuntime.current().gpuProblem();
        if (problem != null) {
            throw Failures.noGpu(problem);
        }

        return new CudfExecutor(storage, share(), this::throwIfStopped);
    }

    @Override
    public void report(JobEvent event) {
        if (rank == 0) {
            ask(new WorkerMessage.Report(terms.stage(), event, null));
        }
    }

    @Override
    public void fail(Throwable failure) {
        Throwable cause = failure;
        try {
            storage.verifyLeased();
        } catch (CoppiceException changed) { // A file that changes under its reader fails it in arbitrary ways.
            cause = changed;
        }
        ask(new WorkerMessage.Report(terms.stage(), null, Failures.describe(cause)));
    }

    @Override
    public void throwIfStopped() {
        do {
            if (paused) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
            if (!stopped && System.nanoTime() - lastAsked > (paused ? 2 * PAUSE_NANOS : POLL_NANOS)) {
                lastAsked = System.nanoTime();
                ask(new WorkerMessage.Report(terms.stage(), null, null));
            }
        } while (paused && !stopped);
        if (stopped) {
            throw Cancellation.error();
        }
    }

    @Override
    public <A> A askDriver(Object question, Class<A> answerType) {
        if (TaskChannel.ask(new WorkerMessage.Question(terms.stage(), Json.write(question))) instanceof String answer) {
            return Json.read(answer, answerType);
        }
        throw Cancellation.error();
    }

    private void ask(WorkerMessage message) {
        Object order = TaskChannel.ask(message);
        if (order == WorkerMessage.Order.STOP) {
            stopped = true;
        }
        paused = order == WorkerMessage.Order.PAUSE;
        lastAsked = System.nanoTime();
    }
}
