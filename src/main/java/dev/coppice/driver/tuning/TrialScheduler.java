package dev.coppice.driver.tuning;

import dev.coppice.driver.training.TimeBudget;
import dev.coppice.executor.training.TrainingProgress;
import dev.coppice.executor.tuning.TrialScore;
import dev.coppice.executor.tuning.TuneTask;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.JobEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Answers the teams of a {@code tune} job on the driver: it takes their scores, and gives each its next order. */
final class TrialScheduler {
    private final SuccessiveHalving halving;
    private final IntFunction<TrainingSetup> setups;
    private final Consumer<JobEvent> progress;
    private final TimeBudget budget;
    private final boolean refits;

    /** Every worker of a team asks for each order, and must get the same. */
    private final Map<Integer, List<TuneTask.Order>> orders = new HashMap<>();

    private final Set<Integer> busy = new HashSet<>();

    /** {@code setups} gives each trial's setup, with all its rounds. {@code refits} is whether the winner is trained once more, as one on folds is. */
    TrialScheduler(
            SuccessiveHalving halving,
            IntFunction<TrainingSetup> setups,
            Consumer<JobEvent> progress,
            TimeBudget budget,
            boolean refits) {
        this.budget = budget;
        this.refits = refits;
        this.halving = halving;
        this.setups = setups;
        this.progress = progress;
    }

    synchronized TuneTask.Order answer(TuneTask.Question question) {
        if (question.done() != null) {
            halving.record(question.done());
            busy.remove(question.team());
            report();
        }
        List<TuneTask.Order> given = orders.computeIfAbsent(question.team(), _ -> new ArrayList<>());
        if (question.turn() == given.size() && !busy.contains(question.team())) {
            next(question.team()).ifPresent(order -> {
                given.add(order);
                busy.add(question.team());
            });
        }
        return question.turn() < given.size() ? given.get(question.turn()) : new TuneTask.Wait();
    }

    private Optional<TuneTask.Order> next(int team) {
        Double seconds = secondsLeft();
        if (seconds != null && seconds <= 0) {
            halving.stop();
        }
        if (!halving.ended()) {
            return halving.begin().map(segment -> {
                TrainingSetup whole = setups.apply(segment.trial());
                boolean last = segment.rung() == halving.rungs().size() - 1;
                return new TuneTask.Advance(
                        segment,
                        last
                                ? whole
                                : whole.with(whole.params(), halving.rungs().get(segment.rung())),
                        whole.growsForest() ? null : seconds);
            });
        }
        TrialScore winner = halving.standings().getFirst();
        return Optional.of(
                team == 0
                        ? new TuneTask.Finish(
                                winner, setups.apply(winner.segment().trial()))
                        : new TuneTask.Leave());
    }

    private @Nullable Double secondsLeft() {
        Double seconds = budget.secondsLeft();
        if (seconds == null || !refits) {
            return seconds;
        }
        return seconds
                - halving.standings().stream()
                        .limit(1)
                        .mapToDouble(TrialScore::seconds)
                        .sum();
    }

    private void report() {
        Map.Entry<String, Double> best = halving.standings().stream()
                .min(Comparator.comparingDouble(TrialScore::loss))
                .orElseThrow()
                .last();
        progress.accept(new JobEvent(
                "tuning",
                TrainingProgress.at(Math.max(halving.progress(), budget.spent())),
                halving.segments() - 1,
                Double.isFinite(best.getValue()) ? Map.ofEntries(best) : Map.of()));
    }
}
