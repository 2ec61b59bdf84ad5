package dev.coppice.driver.cluster;

import dev.coppice.executor.ShuffleTask;
import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.runtime.Shuffle;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.cudf.CudfExecutor;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PoolSettings;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a job's tasks on the calling thread, as one CPU worker and without Spark. It serves jobs that train nothing. */
public final class InProcessStages implements Stages {
    private record Context(Storage storage, FrameSettings share, Runnable stop) implements TaskContext {
        @Override
        public int rank() {
            return 0;
        }

        @Override
        public CudfExecutor gpuExecutor() {
            throw new UnsupportedOperationException("This worker has no GPU");
        }

        @Override
        public void report(JobEvent event) {}

        @Override
        public void fail(Throwable failure) {}

        @Override
        public void throwIfStopped() {
            stop.run();
        }

        @Override
        public <A> A askDriver(Object question, Class<A> answerType) {
            throw new UnsupportedOperationException("Nothing answers " + question);
        }
    }

    private final TaskContext context;

    public InProcessStages(Storage storage, FrameSettings settings, Runnable throwIfStopped) {
        context = new Context(storage, settings, throwIfStopped);
    }

    @Override
    public WorkerAllocation acquire(Device device, int wanted) {
        return new WorkerAllocation(Device.CPU, 1, List.of());
    }

    @Override
    public int readyWorkers() {
        return 1;
    }

    @Override
    public Stages quiet() {
        return this;
    }

    @Override
    public void report(JobEvent event) {}

    @Override
    public @Nullable Tracker tracker(int workers) {
        return null;
    }

    @Override
    public PoolSettings.Times times() {
        throw new UnsupportedOperationException("There is no pool");
    }

    @Override
    public <I, O> List<O> run(Task<I, O> task, List<I> inputs, Function<String, Object> answerer) {
        context.throwIfStopped();
        return List.of(task.run(inputs.getFirst(), context));
    }

    @Override
    public <I, O> List<O> shuffle(ShuffleTask<I, O> exchange, List<I> inputs) {
        return run(Shuffle.alone(exchange), inputs);
    }
}
