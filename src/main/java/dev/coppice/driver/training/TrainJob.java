package dev.coppice.driver.training;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.training.Checkpoints;
import dev.coppice.executor.training.TrainTask;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.xgboost.Checkpoint;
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
        RecipeRows recipe = trainPlan.recipeRows();
        WorkerAllocation allocation =
                stages.acquire(recipe == null ? trainPlan.device() : trainPlan.deviceForFolds(), trainPlan.workers());
        TimeBudget budget = new TimeBudget(trainPlan.request().budgetSeconds());
        Checkpoint checkpoint = Checkpoints.latest(context.storage(), request.checkpoints());
        try (PipelineFitting fitting = new PipelineFitting(context, allocation, request.pipeline())) {
            TrainingPreparation preparation =
                    TrainingPreparation.of(trainPlan, request.pipeline().start(), fitting, allocation, context);
            if (trainPlan.request().folds() > 0) {
                return new CrossValidator(request, context, allocation, preparation).run(fitting);
            }
            stages.report(JobEvent.phase("etl", 0.05));
            List<WorkerTraining.Output> outputs = new TrainingStage(request, stages, allocation)
                    .run(
                            preparation.rows(
                                    preparation.setup(),
                                    preparation.outputs(),
                                    allocation.workers(),
                                    request.heldOutFolder(),
                                    request.checkpoints()),
                            recipe == null ? null : new TrainTask.RecipeUse(recipe, budget.secondsLeft(), null),
                            checkpoint,
                            request.checkpoints(),
                            TrainTask.OutOfFold.NONE);
            return new BundleWriter(request, context, fitting, preparation)
                    .save(outputs, checkpoint == null ? null : checkpoint.rounds());
        }
    }
}
