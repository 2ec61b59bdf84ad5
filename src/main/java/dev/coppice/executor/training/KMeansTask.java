package dev.coppice.executor.training;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.xgboost.Collective;

/** One worker's part in training k-means. It keeps no checkpoint: another attempt starts over, and ends with the same centres. */
public record KMeansTask() implements Task<TrainTask.Input, WorkerTraining.Output> {
    @Override
    public WorkerTraining.Output run(TrainTask.Input input, TaskContext context) {
        return Collective.run(input.tracker(), context.rank(), context::fail, workers -> {
            try (WorkerClustering clustering = new WorkerClustering(input.rows(), context, workers)) {
                return clustering.finish(clustering.fit(context::report));
            }
        });
    }
}
