package dev.coppice.executor.training;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.DefaultRecipe;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.RecipeRows;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's part in training: it prepares its share of the rows, and boosts with the others. */
public record TrainTask() implements Task<TrainTask.Input, WorkerTraining.Output> {
    /** {@code tracker} is where the workers meet, or null if there is only one. {@code recipe} is null unless the request
     * left the parameters to the {@link DefaultRecipe}. */
    public record Input(
            WorkerRows.Input rows,
            @Nullable RecipeRows recipe,
            @Nullable String tracker,
            @Nullable Checkpoint resume,
            Location checkpoints,
            double checkpointSeconds) {}

    @Override
    public WorkerTraining.Output run(Input input, TaskContext context) {
        return Collective.run(
                input.tracker(), context.rank(), context::fail, workers -> train(input, context, workers));
    }

    private static WorkerTraining.Output train(Input input, TaskContext context, Collective workers) {
        try (WorkerTraining training = new WorkerTraining(input.rows(), context, workers, counts -> {
            context.report(JobEvent.phase("training", TrainingProgress.START));
            return setups(input, counts).getFirst();
        })) {
            List<TrainingSetup> setups = setups(input, training.counts());
            Trainer.Listener listener = listener(
                    input, setups.stream().mapToInt(TrainingSetup::rounds).sum(), context);
            if (input.recipe() == null) {
                return training.finish(input.rows().setup(), input.resume(), listener);
            }
            return setups.size() > 1
                    ? training.finishFolds(setups, input.recipe(), listener)
                    : training.finishSingle(input.resume(), listener);
        }
    }

    /** The one setup to train, or the default recipe's several for a small table. */
    private static List<TrainingSetup> setups(Input input, Provenance.Rows counts) {
        if (input.recipe() == null) {
            return List.of(input.rows().setup());
        }
        DefaultRecipe recipe = new DefaultRecipe(
                input.rows().setup(), counts.train() + (input.recipe() == RecipeRows.FREE ? counts.validation() : 0));
        return recipe.usesFolds() ? recipe.candidates() : List.of(recipe.single(counts.validation() > 0));
    }

    private static Trainer.Listener listener(Input input, int mostRounds, TaskContext context) {
        Checkpoints checkpoints = new Checkpoints(context.storage(), input.checkpoints(), input.checkpointSeconds());
        return new Trainer.Listener() {
            @Override
            public void throwIfCancelled() {
                context.throwIfStopped();
            }

            @Override
            public void mayKeep(Supplier<Checkpoint> checkpoint) {
                if (context.rank() == 0) {
                    checkpoints.offer(checkpoint);
                }
            }

            @Override
            public void roundEnded(int round, Map<String, Double> metrics) {
                double share = (round + 1.0) / mostRounds;

                context.report(new JobEvent("training", TrainingProgress.at(share), round, metrics));
            }
        };
    }
}
