package dev.coppice.executor.training;

import dev.coppice.executor.JsonFiles;
import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.DefaultRecipe;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.RecipeRows;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's part in training: it prepares its share of the rows, and boosts with the others. */
public record TrainTask() implements Task<TrainTask.Input, WorkerTraining.Output> {
    /**
     * What to train.
     *
     * @param recipe null unless the request left the parameters to the {@link DefaultRecipe}
     * @param tracker where the workers meet, or null if there is only one
     * @param checkpoints null to keep none
     */
    public record Input(
            WorkerRows.Input rows,
            @Nullable RecipeUse recipe,
            @Nullable String tracker,
            @Nullable Checkpoint resume,
            @Nullable Location checkpoints,
            double checkpointSeconds,
            OutOfFold outOfFold) {}

    /**
     * How the recipe is applied.
     *
     * @param seconds from the task's start, within which it may look for a better model
     * @param chosen what a cross-validation's folds chose, to train as it is
     */
    public record RecipeUse(
            RecipeRows rows,
            @Nullable Double seconds,
            @Nullable ChosenRecipe chosen) {}

    /**
     * How the stages of a cross-validation hand on their margins. Each worker has a file for each of its blocks in these folders.
     *
     * @param write for those of this model's validation rows
     * @param read of the earlier models, by which this one is finished and measured
     */
    public record OutOfFold(@Nullable Location write, List<Location> read) {
        public static final OutOfFold NONE = new OutOfFold(null, List.of());
    }

    @Override
    public WorkerTraining.Output run(Input input, TaskContext context) {
        long start = System.nanoTime();
        return Collective.run(input.tracker(), context.rank(), context::fail, workers -> {
            try (WorkerTraining training = new WorkerTraining(input.rows(), context, workers)) {
                context.report(JobEvent.phase("training", TrainingProgress.START));
                String own = "rank-" + workers.rank();
                if (!input.outOfFold().read().isEmpty()) {
                    workers.together(() -> training.measureOn(input.outOfFold().read().stream()
                            .flatMap(folder ->
                                    JsonFiles.readAll(context.storage(), folder.child(own), Predicted.class).stream())
                            .toList()));
                }
                WorkerTraining.Output output = train(input, training, start, context, workers);
                Location folder = input.outOfFold().write();
                if (folder != null) {
                    List<Predicted> blocks = training.validationMargins(output);
                    for (int i = 0; i < blocks.size(); i++) {
                        JsonFiles.write(
                                context.storage(), folder.child(own).child("%06d.json".formatted(i)), blocks.get(i));
                    }
                }
                return output.forDriver(workers.rank());
            }
        });
    }

    private static WorkerTraining.Output train(
            Input input, WorkerTraining training, long start, TaskContext context, Collective workers) {
        TrainingSetup setup = input.rows().setup();
        RecipeUse use = input.recipe();
        if (use == null) {
            return training.finish(
                    setup, input.resume(), new Progress(input, round -> (double) round / setup.rounds(), context));
        }
        RecipeTraining recipe = new RecipeTraining(training, setup, use.rows(), workers);
        Double seconds = use.seconds();
        Progress listener = new Progress(
                input,
                round -> seconds == null
                        ? (double) round / recipe.mostRounds()
                        : (System.nanoTime() - start) / 1e9 / Math.max(seconds, 1),
                context);
        if (use.chosen() != null) {
            return recipe.repeat(use.chosen(), listener);
        }
        Trainer.Listener quiet = () -> {
            context.throwIfStopped();
            listener.searching();
        };
        return recipe.train(
                input.resume(), listener, seconds == null ? null : Deadline.of(quiet, start, seconds, workers));
    }

    /** Reports the rounds of one model after another as one series, and keeps checkpoints. */
    private static final class Progress implements Trainer.Listener {
        private final IntToDoubleFunction share;
        private final TaskContext context;
        private final @Nullable Checkpoints checkpoints;
        private int rounds;
        private int percent;

        /** {@code share} gives the part of the work that is done after so many rounds. */
        Progress(Input input, IntToDoubleFunction share, TaskContext context) {
            this.share = share;
            this.context = context;
            checkpoints = input.checkpoints() == null || context.rank() > 0
                    ? null
                    : new Checkpoints(context.storage(), input.checkpoints(), input.checkpointSeconds());
        }

        @Override
        public void throwIfCancelled() {
            context.throwIfStopped();
        }

        @Override
        public void mayKeep(Supplier<Checkpoint> checkpoint) {
            if (checkpoints != null) {
                checkpoints.offer(checkpoint);
            }
        }

        @Override
        public void roundEnded(int round, Map<String, Double> metrics) {
            rounds = Math.max(rounds, round) + 1;
            context.report(new JobEvent("training", TrainingProgress.at(done()), rounds - 1, metrics));
        }

        /** A search has too many rounds to report each. */
        void searching() {
            if (done() * 100 >= percent + 5) {
                percent = (int) (done() * 100);
                context.report(JobEvent.phase("searching", TrainingProgress.at(done())));
            }
        }

        private double done() {
            return Math.min(1, share.applyAsDouble(rounds));
        }
    }
}
