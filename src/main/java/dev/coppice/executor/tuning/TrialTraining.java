package dev.coppice.executor.tuning;

import dev.coppice.executor.TaskContext;
import dev.coppice.executor.training.Deadline;
import dev.coppice.executor.training.RecipeTraining;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.xgboost.Blend;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.Folds;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.training.RecipeRows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A team's rows, and the training of trials on them: on folds, or beside validation rows. Every worker of the team makes the same calls. */
final class TrialTraining implements AutoCloseable {
    private final WorkerTraining training;
    private final @Nullable Folds folds;
    private final RecipeRows use;
    private final Collective team;
    private final TrialStore store;
    private final Trainer.Listener listener;

    TrialTraining(TuneTask.Input input, TaskContext context, Collective team) {
        this.team = team;
        use = input.use();
        store = new TrialStore(context.storage(), input.trials());
        listener = context::throwIfStopped;
        training = new WorkerTraining(input.rows(), context, team);
        try {
            folds = input.folds() > 1 ? training.folds(input.rows().setup(), input.folds(), input.seed(), use) : null;
            if (folds == null) {
                training.bin(input.rows().setup());
            }
        } catch (RuntimeException | Error e) {
            training.close();
            throw e;
        }
    }

    /** Null if that model cannot meet a goal of the request, which a trial still may. */
    WorkerTraining.@Nullable Output untuned(TuneTask.Untuned untuned) {
        if (untuned.metric() != null) {
            training.alsoMeasure(untuned.metric());
        }
        try {
            if (!untuned.recipe()) {
                return folds == null ? training.finish(untuned.setup(), null, listener) : mean(untuned.setup(), folds);
            }
            RecipeTraining recipe = new RecipeTraining(training, untuned.setup(), use, team);
            return folds == null ? recipe.train(null, listener, null) : recipe.trainOn(folds, listener, null);
        } catch (CoppiceException e) {
            if (e.code() != ErrorCode.INVALID_DATA) {
                throw e;
            }
            return null;
        }
    }

    /** The team's first worker stores the segment, and alone gives its score. */
    @Nullable
    TrialScore advance(TuneTask.Advance order) {
        long start = System.nanoTime();
        TrialSegment segment = order.segment();
        Trainer.Listener timed = Deadline.of(listener, start, order.seconds(), team);
        Checkpoint resume = segment.rung() == 0 ? null : load(new TrialSegment(segment.trial(), segment.rung() - 1));
        Checkpoint reached = null;
        Checkpoint.Best best;
        try {
            if (folds == null) {
                reached = training.advance(order.setup(), resume, timed);
                best = reached.best();
            } else {
                Folds.Fitted fitted = folds.fit(order.setup(), timed);
                best = new Checkpoint.Best(fitted.rounds() - 1, Blend.of(fitted).metrics(team));
            }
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
        TrialScore score = new TrialScore(segment, best.round() + 1, best.metrics(), (System.nanoTime() - start) / 1e9);
        store.save(score, reached);
        return score;
    }

    /** The winner, as far as it got. */
    WorkerTraining.Output finish(TuneTask.Finish order) {
        TrainingSetup setup = order.setup();
        if (folds != null) {
            return mean(setup.with(setup.params(), order.winner().rounds()).stoppingAfter(0), folds);
        }
        Checkpoint reached = load(order.winner().segment());
        return training.finish(setup.with(setup.params(), reached.rounds()), reached, listener);
    }

    private WorkerTraining.Output mean(TrainingSetup setup, Folds on) {
        return training.finish(Blend.of(on.fit(setup, listener)), on, use, listener);
    }

    private Checkpoint load(TrialSegment segment) {
        List<Checkpoint> loaded = new ArrayList<>();
        team.together(() -> loaded.add(store.model(segment)));
        return loaded.getFirst();
    }

    @Override
    public void close() {
        try (training) {
            if (folds != null) {
                folds.close();
            }
        }
    }
}
