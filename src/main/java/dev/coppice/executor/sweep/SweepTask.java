package dev.coppice.executor.sweep;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.training.WorkerRows;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Predictor;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.TrainingSetup;
import org.jspecify.annotations.Nullable;

/** One worker's part in one sample of a sweep over XGBoost. */
public record SweepTask() implements Task<SweepTask.Input, SweepClock.Timing> {
    /** {@code tracker} is where the workers meet, or null if there is only one. */
    public record Input(WorkerRows.Input rows, @Nullable String tracker) {}

    @Override
    public SweepClock.Timing run(Input input, TaskContext context) {
        TrainingSetup setup = input.rows().setup();
        return Collective.run(input.tracker(), context.rank(), context::fail, workers -> {
            SweepClock clock = new SweepClock(context, workers, setup.device());
            try (WorkerTraining training = new WorkerTraining(input.rows(), context, workers)) {
                training.bin(setup);
                clock.loaded();
                Checkpoint model = training.advance(setup, null, context::throwIfStopped);
                clock.fitted();
                return clock.predict(
                        Predictor.read(model.model(), Manifest.RoundsServed.ALL),
                        training.trainingRows(),
                        model.rounds());
            }
        });
    }
}
