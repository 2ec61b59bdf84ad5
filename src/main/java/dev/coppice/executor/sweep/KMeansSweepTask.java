package dev.coppice.executor.sweep;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.training.WorkerClustering;
import dev.coppice.lib.kmeans.KMeans;
import dev.coppice.lib.model.Predictor;
import dev.coppice.lib.xgboost.Collective;

/** One worker's part in one sample of a sweep over k-means. */
public record KMeansSweepTask() implements Task<SweepTask.Input, SweepClock.Timing> {
    @Override
    public SweepClock.Timing run(SweepTask.Input input, TaskContext context) {
        return Collective.run(input.tracker(), context.rank(), context::fail, workers -> {
            SweepClock clock =
                    new SweepClock(context, workers, input.rows().setup().device());
            try (WorkerClustering clustering = new WorkerClustering(input.rows(), context, workers)) {
                clock.loaded();
                KMeans.Fit fit = clustering.fit(_ -> {});
                clock.fitted();
                return clock.predict(
                        new Predictor.Clusters(fit.centres()), clustering.trainingRows(), fit.iterations());
            }
        });
    }
}
