package dev.coppice.executor;

import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.cudf.CudfExecutor;
import dev.coppice.lib.frame.duckdb.DuckDbExecutor;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.HostSettings;
import dev.coppice.messages.JobEvent;

/** What a task has at hand: its rank, its share of the machine, and its line to the driver. */
public interface TaskContext {
    static FrameSettings frameSettings(HostSettings host) {
        return new FrameSettings(host.memoryBytes(), host.cores(), host.scratchDir(), host.gpuMemoryShare());
    }

    /** The caller closes it. */
    default FrameExecutor executor(Device device) {
        return device == Device.CUDA ? gpuExecutor() : new DuckDbExecutor(storage(), share(), this::throwIfStopped);
    }

    int rank();

    /**
     * What is reserved for this task. A process that is killed for lack of memory looks like any other that is killed, so
     * each attempt that counts takes half of the one before.
     */
    FrameSettings share();

    Storage storage();

    /** The caller closes it. It also readies XGBoost for the GPU, on this thread. */
    CudfExecutor gpuExecutor();

    /** Reports the job's progress, which all workers share and the first one tells. */
    void report(JobEvent event);

    /** Tells the driver, which stops the other workers. */
    void fail(Throwable failure);

    /**
     * Throws once the job is cancelled or another worker has failed. It is cheap enough to call for every batch. A long
     * job also waits here, for up to a few seconds, while a new one shares its worker.
     */
    void throwIfStopped();

    /** Puts a question to the job on the driver. */
    <A> A askDriver(Object question, Class<A> answerType);
}
