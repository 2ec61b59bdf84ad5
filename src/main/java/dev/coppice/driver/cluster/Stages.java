package dev.coppice.driver.cluster;

import dev.coppice.executor.ShuffleTask;
import dev.coppice.executor.Task;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PoolSettings;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the stages of one attempt at a job. */
public interface Stages {
    /** The answerer for tasks that ask nothing. */
    Function<String, Object> NO_ANSWERS = question -> {
        throw new IllegalStateException("Nothing answers " + question);
    };

    /** Takes up to so many of the job's workers, and settles its device. Call it once, before the first stage. */
    WorkerAllocation acquire(Device device, int wanted);

    /** How many worker processes are reserved for the job. */
    int readyWorkers();

    /** These stages, on the same workers, with no progress reported. */
    Stages quiet();

    void report(JobEvent event);

    /** A meeting place for so many workers, or null for one alone. The caller closes it. */
    @Nullable
    Tracker tracker(int workers);

    PoolSettings.Times times();

    /** Runs one task for each input, all at once in a barrier stage. */
    default <I, O> List<O> run(Task<I, O> task, List<I> inputs) {
        return run(task, inputs, NO_ANSWERS);
    }

    /**
     * Runs one task for each input. {@code answerer} answers the JSON of each {@code TaskContext.consult}, and must be
     * quick.
     */
    <I, O> List<O> run(Task<I, O> task, List<I> inputs, Function<String, Object> answerer);

    /** Runs both halves of an exchange on one worker for each input, and gives their outputs in order. */
    <I, O> List<O> shuffle(ShuffleTask<I, O> exchange, List<I> inputs);
}
