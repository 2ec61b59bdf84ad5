package dev.coppice.executor.training;

import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.xgboost.Blend;
import dev.coppice.lib.xgboost.BudgetSearch;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.DefaultRecipe;
import dev.coppice.lib.xgboost.Folds;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.training.RecipeRows;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Trains the model of a request that left the parameters to the {@link DefaultRecipe}. Every worker makes the same calls. */
public final class RecipeTraining {
    private final WorkerTraining training;
    private final TrainingSetup base;
    private final RecipeRows use;
    private final Collective workers;
    private final DefaultRecipe recipe;
    private final List<TrainingSetup> candidates;

    /** {@code base} has the objective, and XGBoost's own defaults otherwise. */
    public RecipeTraining(WorkerTraining training, TrainingSetup base, RecipeRows use, Collective workers) {
        this.training = training;
        this.base = base;
        this.use = use;
        this.workers = workers;
        recipe = new DefaultRecipe(base, training.rowsFor(use));
        candidates = recipe.candidates(training.isValidated());
    }

    int mostRounds() {
        return candidates.stream().mapToInt(TrainingSetup::rounds).sum();
    }

    /** {@code spare} is out of time once the job's budget is spent, and null for a job without one. Only a single model resumes. */
    public WorkerTraining.Output train(
            @Nullable Checkpoint resume, Trainer.Listener listener, Trainer.@Nullable Listener spare) {
        TrainingSetup first = candidates.getFirst();
        if (candidates.size() == 1 && (spare == null || first.earlyStoppingRounds() == 0)) {
            WorkerTraining.Output output = training.finish(first, resume, listener);
            Double loss = first.earlyStoppingRounds() == 0
                    ? null
                    : output.trained()
                            .metrics()
                            .getOrDefault("validation", Map.of())
                            .get(Metrics.usual(first.kind()).getFirst());
            return output.withRecipe(new ChosenRecipe(
                    1,
                    false,
                    List.of(new ChosenRecipe.Member(
                            first.params(), output.trained().rounds(), 1, loss))));
        }
        try (Folds folds = training.folds(first, recipe.usesFolds() ? DefaultRecipe.FOLDS : 1, 0, use)) {
            return trainOn(folds, listener, spare);
        }
    }

    /** The best blend on folds that the caller has made. */
    public WorkerTraining.Output trainOn(Folds folds, Trainer.Listener listener, Trainer.@Nullable Listener spare) {
        List<Folds.Fitted> fitted = (folds.count() > 1 ? recipe.candidates(true) : candidates)
                .stream().map(candidate -> folds.fit(candidate, listener)).toList();
        if (spare != null) {
            fitted = BudgetSearch.extend(fitted, recipe, folds, spare);
        }
        return training.finish(Blend.best(fitted, workers), folds, use, listener);
    }

    /** Trains what was chosen on other rows, with its rounds and its weights. */
    WorkerTraining.Output repeat(ChosenRecipe chosen, Trainer.Listener listener) {
        List<ChosenRecipe.Member> members =
                chosen.members().stream().filter(member -> member.weight() > 0).toList();
        List<TrainingSetup> setups = members.stream()
                .map(member -> base.with(member.params(), member.rounds()))
                .toList();
        try (Folds folds = training.folds(setups.getFirst(), chosen.folds(), 0, use)) {
            Blend blend = new Blend(
                    setups.stream().map(setup -> folds.fit(setup, listener)).toList(),
                    members.stream().mapToDouble(ChosenRecipe.Member::weight).toArray());
            return training.finish(blend, folds, use, listener)
                    .withRecipe(new ChosenRecipe(chosen.folds(), true, chosen.members()));
        }
    }
}
