package dev.coppice.driver.training;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.training.KMeansTask;
import dev.coppice.executor.training.TrainTask;
import dev.coppice.executor.training.WorkerRows;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.DriverRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the stage in which the workers train one model together. */
record TrainingStage(DriverRequest.Train request, Stages stages, WorkerAllocation allocation) {
    /** The outputs by rank. {@code checkpoints} is where the workers keep theirs, or null for none. */
    List<WorkerTraining.Output> run(
            List<WorkerRows.Input> rows,
            TrainTask.@Nullable RecipeUse recipe,
            @Nullable Checkpoint resume,
            @Nullable Location checkpoints,
            TrainTask.OutOfFold outOfFold) {
        try (Tracker tracker = stages.tracker(allocation.workers())) {
            String address = tracker == null ? null : tracker.address();
            return stages.run(
                    request.trainPlan().clusters() ? new KMeansTask() : new TrainTask(),
                    rows.stream()
                            .map(own -> new TrainTask.Input(
                                    own,
                                    recipe,
                                    address,
                                    resume,
                                    checkpoints,
                                    stages.times().checkpoint(),
                                    outOfFold))
                            .toList());
        }
    }
}
