package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.search.SearchSpace;
import dev.coppice.lib.search.SearchSpace.Dimension;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The parameters for a table whose request gave none. They follow from its size and shape alone. */
public final class DefaultRecipe {
    public static final int FOLDS = 5;

    /** With fewer rows, a fold says nothing about when to stop. */
    private static final int MIN_ROWS = 100;

    /** Beyond these, one model loses little to a mean of folds, which would take minutes on a laptop. */
    private static final long MAX_FOLD_ROWS = 100_000;

    private static final long MAX_FOLD_VALUES = 20_000_000;

    /** Up to these, a table without folds still gets both shallow and deep trees. */
    private static final long MAX_BLENDED_ROWS = 2_000_000;

    private static final long MAX_BLENDED_VALUES = 200_000_000;

    /** The most trees in one fold's model, or in a single one. It bounds the time of a prediction. */
    private static final int MAX_FOLD_TREES = 3000;

    private static final int MAX_SINGLE_TREES = 12_000;

    /** A large table gets rounds for this many rows times trees. */
    private static final double TREE_ROWS = 1.8e9;

    private static final int MIN_ROUNDS = 180;
    private static final int MAX_ROUNDS = 3000;

    private final TrainingSetup base;
    private final long rows;
    private final int outputs;

    /** {@code base} has the objective, and XGBoost's own defaults otherwise. */
    public DefaultRecipe(TrainingSetup base, long rows) {
        this.base = base;
        this.rows = rows;
        outputs = Objectives.outputs(base.params());
    }

    /** Whether the model is a mean over folds. */
    public boolean usesFolds() {
        return rows >= MIN_ROWS
                && rows <= MAX_FOLD_ROWS
                && rows * base.features().size() * outputs <= MAX_FOLD_VALUES
                && MAX_FOLD_TREES / outputs >= base.rounds();
    }

    /**
     * The parameters to blend. Shallow trees suit noisy and additive tables, and deep ones those with interactions. Their mean often
     * beats both. A table without folds stops early if it has rows to be {@code validated} on.
     */
    public List<TrainingSetup> candidates(boolean validated) {
        if (usesFolds()) {
            int rounds = MAX_FOLD_TREES / outputs;
            // More rows hold more to learn, and each step is less noisy, so longer steps cost them little.
            double pace = Math.clamp(Math.sqrt(rows / 10_000.0), 1, 2);
            int patience = pace > 1.5 ? 10 : 15;
            return List.of(
                    setup(rounds, patience, shallow(Math.round(15 * pace) / 100.0, 3)),
                    setup(rounds, patience, deep(Math.round(10 * pace) / 100.0, 0.35, 8)));
        }
        if (rows < MIN_ROWS) {
            return List.of(base);
        }
        int most = Math.max(
                base.rounds(),
                Math.min(
                        MAX_SINGLE_TREES / outputs,
                        Math.clamp((long) (TREE_ROWS / rows / outputs), MIN_ROUNDS, MAX_ROUNDS)));
        // With nothing to stop it, it goes as far as XGBoost's defaults do, in shorter steps.
        int rounds = validated ? most : Math.min(most, 300);
        double eta = Math.clamp(Math.round((validated ? 4000.0 : 3000.0) / rounds) / 100.0, 0.06, 0.3);
        Map<String, Object> deep = deep(eta, 0.6, 16);
        if (rows > MAX_BLENDED_ROWS) {
            // So many rows need no sampling against overfitting, and on a GPU it takes longer than it saves.
            deep.keySet().removeAll(List.of("subsample", "colsample_bynode"));
        }
        if (!validated) {
            deep.put("max_depth", 6);
            return List.of(setup(rounds, 0, deep));
        }
        TrainingSetup first = setup(rounds, patience(eta), deep);
        return rows > MAX_BLENDED_ROWS || rows * base.features().size() * outputs > MAX_BLENDED_VALUES
                ? List.of(first)
                : List.of(first, setup(rounds, patience(eta), shallow(Math.min(2 * eta, 0.3), 4)));
    }

    private Map<String, Object> shallow(double eta, int depth) {
        return Map.of(
                "eta",
                eta,
                "max_depth",
                depth,
                "subsample",
                0.8,
                "colsample_bynode",
                sampled(0.4),
                "max_cat_to_onehot",
                64);
    }

    private Map<String, Object> deep(double eta, double features, int categories) {
        return new HashMap<>(Map.of(
                "eta",
                eta,
                "max_depth",
                7,
                "subsample",
                0.8,
                "colsample_bynode",
                sampled(features),
                "max_cat_threshold",
                categories,
                "lambda",
                3));
    }

    private static int patience(double eta) {
        return (int) Math.max(10, Math.round(2 / eta));
    }

    /** Where a job with time to spare looks for more candidates. */
    SearchSpace space() {
        boolean small = usesFolds();
        return new SearchSpace(List.of(
                new Dimension("max_depth", List.of(), small ? 1 : 4, small ? 8 : 10, false, true),
                new Dimension("eta", List.of(), 0.03, 0.2, true, false),
                new Dimension("min_child_weight", List.of(), 0.3, 30, true, false),
                new Dimension("subsample", List.of(), 0.5, 1, false, false),
                new Dimension("colsample_bynode", List.of(), sampled(0.15), 1, false, false),
                new Dimension("lambda", List.of(), 0.3, 100, true, false),
                new Dimension("max_cat_threshold", List.of(), 2, 64, true, true),
                Dimension.of("max_cat_to_onehot", List.of(4, 64))));
    }

    /** Such a candidate. Deeper trees get fewer rounds, so that no model has many more nodes than the recipe's own. */
    TrainingSetup trial(Map<String, Object> params) {
        int beyond = Math.max(0, (Integer) params.getOrDefault("max_depth", 0) - 7);
        int trees = (usesFolds() ? MAX_FOLD_TREES : MAX_SINGLE_TREES) >> beyond;
        return setup(
                Math.max(1, trees / outputs),
                patience(((Number) params.getOrDefault("eta", 0.3)).doubleValue()),
                params);
    }

    /** The share of the features that a split chooses from: at least three of them, since a node that is offered none of use becomes a leaf. */
    private double sampled(double share) {
        return Math.clamp(Math.ceil(301.0 / base.features().size()) / 100, share, 1);
    }

    private TrainingSetup setup(int rounds, int patience, Map<String, Object> chosen) {
        Map<String, Object> params = new LinkedHashMap<>(base.params());
        params.putAll(new TreeMap<>(chosen));
        return base.with(params, rounds).stoppingAfter(patience);
    }
}
