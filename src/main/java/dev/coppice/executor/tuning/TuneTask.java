package dev.coppice.executor.tuning;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.training.WorkerRows;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.EarlyStopping;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.training.RecipeRows;
import dev.coppice.messages.tuning.TuneResult;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part in tuning. Workers form teams, each of which prepares all the rows once, and then trains whatever the
 * driver hands it. The first team ends by measuring the winner.
 */
public record TuneTask() implements Task<TuneTask.Input, TuneTask.Output> {
    private static final Duration POLL = Duration.ofMillis(10);

    /**
     * What a worker is given at the start.
     *
     * @param tracker where the team meets, or null if it has only one worker
     * @param folds into how many the rows are dealt, or 1 to compare the trials on the validation rows
     * @param untuned for the first team, what the training request does by itself
     */
    public record Input(
            WorkerRows.Input rows,
            int team,
            int rank,
            @Nullable String tracker,
            Location trials,
            int folds,
            long seed,
            RecipeRows use,
            @Nullable Untuned untuned) {}

    /** {@code recipe} is whether the setup is only the default recipe's base. {@code metric} is the search's, unless that is the objective's own. */
    public record Untuned(
            TrainingSetup setup, boolean recipe, @Nullable String metric) {}

    /** From the first team: the model to publish, and how the untuned one did. */
    public record Output(WorkerTraining.@Nullable Output winner, TuneResult.@Nullable Untuned untuned) {}

    /**
     * A worker asks for its team's next order.
     *
     * @param turn how many orders it has carried out
     * @param done how the last one ended, from the team's first worker
     */
    public record Question(int team, int turn, @Nullable TrialScore done) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    @JsonSubTypes({
        @JsonSubTypes.Type(Wait.class),
        @JsonSubTypes.Type(Advance.class),
        @JsonSubTypes.Type(Finish.class),
        @JsonSubTypes.Type(Leave.class)
    })
    public sealed interface Order {}

    public record Wait() implements Order {}

    /** {@code seconds} are the most that it may take. */
    public record Advance(
            TrialSegment segment,
            TrainingSetup setup,
            @Nullable Double seconds) implements Order {}

    public record Finish(TrialScore winner, TrainingSetup setup) implements Order {}

    public record Leave() implements Order {}

    @Override
    public Output run(Input input, TaskContext context) {
        return Collective.run(input.tracker(), input.rank(), context::fail, team -> {
            try (TrialTraining trials = new TrialTraining(input, context, team)) {
                return follow(input, trials, context);
            }
        });
    }

    private static Output follow(Input input, TrialTraining trials, TaskContext context) {
        WorkerTraining.Output untuned = input.untuned() == null ? null : trials.untuned(input.untuned());
        Question question = new Question(input.team(), 0, null);
        while (true) {
            switch (context.askDriver(question, Order.class)) {
                case Wait _ -> {
                    question = new Question(input.team(), question.turn(), null);
                    LockSupport.parkNanos(POLL.toNanos());
                }
                case Advance order -> question = new Question(input.team(), question.turn() + 1, trials.advance(order));
                case Finish order -> {
                    return better(
                            trials.finish(order), untuned, order.winner().last().getKey(), input.rank());
                }
                case Leave _ -> {
                    return new Output(null, null);
                }
            }
        }
    }

    /** Both are finished models, measured alike on the same rows. A tie goes to the trial. */
    private static Output better(
            WorkerTraining.Output trial, WorkerTraining.@Nullable Output untuned, String metric, int rank) {
        if (untuned == null) {
            return new Output(trial.forDriver(rank), null);
        }
        Map<String, Double> metrics = validation(untuned);
        boolean wins = loss(metrics, metric) < loss(validation(trial), metric);
        return new Output(
                (wins ? untuned : trial).forDriver(rank), new TuneResult.Untuned(metrics.get(metric), metrics, wins));
    }

    private static Map<String, Double> validation(WorkerTraining.Output output) {
        return output.trained().metrics().getOrDefault("validation", Map.of());
    }

    private static double loss(Map<String, Double> metrics, String metric) {
        return EarlyStopping.loss(Map.of(metric, metrics.getOrDefault(metric, Double.NaN)));
    }
}
