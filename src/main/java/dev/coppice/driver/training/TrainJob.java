package dev.coppice.driver.training;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.training.Checkpoints;
import dev.coppice.executor.training.KMeansTask;
import dev.coppice.executor.training.TrainTask;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.RecipeRows;
import dev.coppice.messages.training.TrainPlan;
import java.util.List;

/** A {@code train} job on the driver: it fits the steps, finds the classes and categories, trains, and stores the model. */
public final class TrainJob {

    private TrainJob() {}

    public static DriverRequest.Trained run(DriverRequest.Train request, JobContext context) {
        TrainPlan trainPlan = request.trainPlan();
        Stages stages = context.stages();
        WorkerAllocation allocation = stages.acquire(trainPlan.device(), trainPlan.workers());
        Checkpoint checkpoint = Checkpoints.latest(context.storage(), request.checkpoints());
        try (PipelineFitting fitting = new PipelineFitting(context, allocation, request.pipeline())) {
            TrainingPreparation preparation =
                    TrainingPreparation.of(trainPlan, request.pipeline().start(), fitting, allocation, context);
            stages.report(JobEvent.phase("etl", 0.05));
            List<WorkerTraining.Output> outputs;
            try (Tracker tracker = stages.tracker(allocation.workers())) {
                String address = tracker == null ? null : tracker.address();
                outputs = stages.run(
                        trainPlan.clusters() ? new KMeansTask() : new TrainTask(),
                        preparation.rows(preparation.setup(), allocation.workers(), request.heldOutFolder()).stream()
                                .map(rows -> new TrainTask.Input(
                                        rows,
                                        RecipeRows.of(trainPlan.request()),
                                        address,
                                        checkpoint,
                                        request.checkpoints(),
                                        stages.times().checkpoint()))
                                .toList());
            }
            return new BundleWriter(request, context, fitting, preparation)
                    .save(outputs, checkpoint == null ? null : checkpoint.rounds());
        }
    }
}
