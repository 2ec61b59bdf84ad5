package dev.coppice.cluster;

import dev.coppice.frame.FrameExecutor;
import dev.coppice.frame.FrameSettings;
import dev.coppice.frame.cudf.CudfExecutor;
import dev.coppice.frame.duckdb.DuckDbExecutor;
import dev.coppice.learn.Trainer;
import dev.coppice.spec.Device;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.DriverSettings;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.Problem;
import dev.coppice.storage.Storage;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a task has at hand: its rank, its share of the machine, and its line to the driver. */
final class Workplace {
    private static final long POLL_NANOS = Duration.ofMillis(50).toNanos();

    private final DriverSettings settings;
    private final long stage;
    private final int rank;
    private final int workers;
    private volatile long lastAsked = System.nanoTime();
    private volatile boolean stopped;

    Workplace(DriverSettings settings, long stage, int rank, int workers) {
        this.settings = settings;
        this.stage = stage;
        this.rank = rank;
        this.workers = workers;
    }

    /** One worker's share, when {@code workers} of them share the machine. */
    static FrameSettings frameSettings(DriverSettings settings, int workers) {
        return new FrameSettings(
                settings.memoryBytes() / workers,
                Math.max(1, settings.cores() / workers),
                settings.scratchDir(),
                settings.gpuMemoryShare());
    }

    /** Loads the native libraries, and finds out whether jobs can use a GPU. */
    static DriverRequest.GpuStatus warmUp(DriverSettings settings) {
        Trainer.libraryVersion();
        if (Workplace.class.getResource("/ai/rapids/cudf/Table.class") == null) {
            return new DriverRequest.GpuStatus("this build has no GPU libraries (COPPICE_FLAVOR=gpu adds them).");
        }
        Optional<String> problem = CudfExecutor.whyUnavailable();
        if (problem.isEmpty()) {
            new CudfExecutor(new Storage(settings.storage()), frameSettings(settings, 1), () -> {}).close();
        }
        return new DriverRequest.GpuStatus(problem.orElse(null));
    }

    int rank() {
        return rank;
    }

    FrameSettings share() {
        return frameSettings(settings, workers);
    }

    Storage storage() {
        return new Storage(settings.storage());
    }

    /** The caller closes it. */
    FrameExecutor executor(Device device) {
        return device == Device.CUDA
                ? new CudfExecutor(storage(), share(), this::throwIfStopped)
                : new DuckDbExecutor(storage(), share(), this::throwIfStopped);
    }

    /** Reports the job's progress, which all workers share and the first one tells. */
    void report(JobEvent event) {
        if (rank == 0) {
            ask(event, null);
        }
    }

    /** Tells the driver, which stops the other workers. */
    void fail(Throwable failure) {
        ask(null, Failures.describe(failure));
    }

    /** Cheap enough for every batch. It throws once the job is cancelled or another worker has failed. */
    void throwIfStopped() {
        if (!stopped && System.nanoTime() - lastAsked > POLL_NANOS) {
            ask(null, null);
        }
        if (stopped) {
            throw Cancellation.error();
        }
    }

    private void ask(@Nullable JobEvent event, @Nullable Problem failure) {
        if (!TaskChannel.ask(new StageWatch.Report(stage, event, failure))) {
            stopped = true;
        }
        lastAsked = System.nanoTime();
    }
}
