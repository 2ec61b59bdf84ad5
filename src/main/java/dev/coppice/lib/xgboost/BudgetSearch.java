package dev.coppice.lib.xgboost;

import dev.coppice.lib.search.TrialSampler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Spends the time that the default recipe has left on more candidates for its blend. Every worker makes the same calls. */
public final class BudgetSearch {
    private static final int MAX_TRIALS = 500;

    /** The trials that may join the recipe's own candidates. With more, the blend would fit the noise of the folds. */
    private static final int KEPT = 2;

    private BudgetSearch() {}

    /** The candidates that are given, and the best that it finds before the listener is out of time. */
    public static List<Folds.Fitted> extend(
            List<Folds.Fitted> given, DefaultRecipe recipe, Folds folds, Trainer.Listener listener) {
        Comparator<Folds.Fitted> byLoss = Comparator.comparingDouble(Folds.Fitted::loss);
        List<Folds.Fitted> kept = new ArrayList<>();
        if (!listener.isOutOfTime()) {
            // Shorter steps are the surest gain, and a large table may have time for nothing else.
            Map<String, Object> params =
                    new LinkedHashMap<>(Collections.min(given, byLoss).setup().params());
            params.computeIfPresent("eta", (_, eta) -> ((Number) eta).doubleValue() / 2);
            kept.add(folds.fit(recipe.trial(params), listener));
        }
        TrialSampler sampler = new TrialSampler(recipe.space(), MAX_TRIALS, 0);
        List<Double> losses = new ArrayList<>();
        while (losses.size() < sampler.trials() && !listener.isOutOfTime()) {
            kept.add(folds.fit(recipe.trial(sampler.params(losses.size(), losses::get)), listener));
            losses.add(kept.getLast().loss());
            kept.sort(byLoss);
            if (kept.size() > KEPT) {
                kept.removeLast();
            }
        }
        return Stream.concat(given.stream(), kept.stream()).toList();
    }
}
