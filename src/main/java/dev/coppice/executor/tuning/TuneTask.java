package dev.coppice.executor.tuning;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.training.WorkerRows;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part in tuning. Workers form teams, each of which prepares all the rows once, and then trains whatever the
 * driver hands it. The first team ends by measuring the winner.
 */
public record TuneTask() implements Task<TuneTask.Input, TuneTask.Output> {
    private static final Duration POLL = Duration.ofMillis(10);

    /** {@code tracker} is where the team meets, or null if it has only one worker. */
    public record Input(
            WorkerRows.Input rows,
            int team,
            int rank,
            @Nullable String tracker,
            Location trials) {}

    public record Output(WorkerTraining.@Nullable Output winner) {}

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

    public record Advance(TrialSegment segment, TrainingSetup setup) implements Order {}

    public record Finish(TrialSegment winner, TrainingSetup setup) implements Order {}

    public record Leave() implements Order {}

    @Override
    public Output run(Input input, TaskContext context) {
        return Collective.run(input.tracker(), input.rank(), context::fail, team -> tune(input, context, team));
    }

    private static Output tune(Input input, TaskContext context, Collective team) {
        TrialStore store = new TrialStore(context.storage(), input.trials());
        Trainer.Listener listener = context::throwIfStopped;
        try (WorkerTraining training = new WorkerTraining(input.rows(), context, team, () -> {})) {
            Question question = new Question(input.team(), 0, null);
            while (true) {
                switch (context.askDriver(question, Order.class)) {
                    case Wait _ -> {
                        question = new Question(input.team(), question.turn(), null);
                        LockSupport.parkNanos(POLL.toNanos());
                    }
                    case Advance order ->
                        question = new Question(
                                input.team(), question.turn() + 1, advance(order, training, team, store, listener));
                    case Finish(TrialSegment winner, TrainingSetup setup) -> {
                        return new Output(training.finish(setup, load(store, winner, team), listener));
                    }
                    case Leave _ -> {
                        return new Output(null);
                    }
                }
            }
        }
    }

    /** The team's first worker stores the segment, and alone gives its score. */
    private static @Nullable TrialScore advance(
            Advance order, WorkerTraining training, Collective team, TrialStore store, Trainer.Listener listener) {
        long start = System.nanoTime();
        TrialSegment segment = order.segment();
        Checkpoint resume =
                segment.rung() == 0 ? null : load(store, new TrialSegment(segment.trial(), segment.rung() - 1), team);
        Checkpoint reached;
        try {
            reached = training.advance(order.setup(), resume, listener);
        } catch (CoppiceException e) {
            throw e.code() == ErrorCode.CANCELLED
                    ? e
                    : new CoppiceException(
                            e.code(),
                            "Trial %d, with %s, failed. %s"
                                    .formatted(
                                            segment.trial(),
                                            Json.write(order.setup().params()),
                                            e.getMessage()),
                            e);
        }
        if (team.rank() > 0) {
            return null;
        }
        TrialScore score = new TrialScore(
                segment, reached.best().round() + 1, reached.best().metrics(), (System.nanoTime() - start) / 1e9);
        store.save(score, reached);
        return score;
    }

    private static Checkpoint load(TrialStore store, TrialSegment segment, Collective team) {
        List<Checkpoint> loaded = new ArrayList<>();
        team.together(() -> loaded.add(store.model(segment)));
        return loaded.getFirst();
    }
}
