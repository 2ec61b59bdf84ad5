package dev.coppice.executor;

import dev.coppice.executor.runtime.ExecutorRuntime;
import dev.coppice.executor.runtime.Failures;
import dev.coppice.executor.runtime.TaskChannel;
import dev.coppice.executor.runtime.TaskDescription;
import dev.coppice.executor.runtime.WorkerMessage;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.cudf.CudfExecutor;
import dev.coppice.lib.frame.duckdb.DuckDbExecutor;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.JobEvent;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** What a task has at hand: its rank, its share of the machine, and its line to the driver. */
public final class TaskContext {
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

    public TaskContext(TaskDescription.Terms terms, int rank, long task) {
        this.terms = terms;
        this.rank = rank;
        this.task = task;
        this.storage = Storage.forTask(terms.storage());
    }

    public static FrameSettings frameSettings(HostSettings host) {
        return new FrameSettings(host.memoryBytes(), host.cores(), host.scratchDir(), host.gpuMemoryShare());
    }

    public void enter() {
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

    public void leave() {

        ask(new WorkerMessage.Left(terms.stage(), task));
    }

    public int rank() {
        return rank;
    }

    /**
     * What is reserved for this task. A process that is killed for lack of memory looks like any other that is killed, so
     * each attempt that counts takes half of the one before.
     */
    public FrameSettings share() {
        HostSettings host = ExecutorRuntime.current()
                .host()
                .parts(terms.placement().of(rank).parts())
                .divided(terms.sharers());
        long memory = Math.max(
                Math.min(host.memoryBytes(), 256 << 20), host.memoryBytes() >> Math.min(terms.attempt() - 1, 3));
        return new FrameSettings(memory, host.cores(), host.scratchDir(), host.gpuMemoryShare());
    }

    public Storage storage() {
        return storage;
    }

    /** The caller closes it. */
    public FrameExecutor executor(Device device) {
        return device == Device.CUDA ? gpuExecutor() : new DuckDbExecutor(storage, share(), this::throwIfStopped);
    }

    /** The caller closes it. It also readies XGBoost for the GPU, on this thread. */
    public CudfExecutor gpuExecutor() {
        String problem = ExecutorRuntime.current().gpuProblem();
        if (problem != null) {
            throw Failures.noGpu(problem);
        }

        return new CudfExecutor(storage, share(), this::throwIfStopped);
    }

    /** Reports the job's progress, which all workers share and the first one tells. */
    public void report(JobEvent event) {
        if (rank == 0) {
            ask(new WorkerMessage.Report(terms.stage(), event, null));
        }
    }

    /** Tells the driver, which stops the other workers. */
    public void fail(Throwable failure) {
        Throwable cause = failure;
        try {
            storage.verifyLeased();
        } catch (CoppiceException changed) { // A file that changes under its reader fails it in arbitrary ways.
            cause = changed;
        }
        ask(new WorkerMessage.Report(terms.stage(), null, Failures.describe(cause)));
    }

    /**
     * Throws once the job is cancelled or another worker has failed. It is cheap enough to call for every batch. A long
     * job also waits here, for up to a few seconds, while a new one shares its worker.
     */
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

    /** Puts a question to the job on the driver. */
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
