package dev.coppice.lib.xgboost;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The parameters for a table whose request gave none. They follow from its size and shape alone. */
public final class DefaultRecipe {
    static final int FOLDS = 5;

    /** With fewer rows, a fold says nothing about when to stop. */
    private static final int MIN_ROWS = 100;

    /** Beyond these, one model loses little to a mean of folds, which would take minutes on a laptop. */
    private static final long MAX_FOLD_ROWS = 100_000;

    private static final long MAX_FOLD_VALUES = 20_000_000;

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
        outputs = base.params().get("num_class") instanceof Integer classes ? classes : 1;
    }

    /** Whether the model is a mean over folds, of {@link #candidates}. If not, it is {@link #single}. */
    public boolean usesFolds() {
        return rows >= MIN_ROWS
                && rows <= MAX_FOLD_ROWS
                && rows * base.features().size() * outputs <= MAX_FOLD_VALUES
                && MAX_FOLD_TREES / outputs >= base.rounds();
    }

    /** Shallow trees suit noisy and additive tables, and deep ones those with interactions. Their mean often beats both. */
    public List<TrainingSetup> candidates() {
        int rounds = MAX_FOLD_TREES / outputs;
        return List.of(
                setup(
                        rounds,
                        15,
                        Map.of(
                                "eta",
                                0.15,
                                "max_depth",
                                3,
                                "subsample",
                                0.8,
                                "colsample_bynode",
                                sampled(0.4),
                                "max_cat_to_onehot",
                                64)),
                setup(
                        rounds,
                        15,
                        Map.of(
                                "eta",
                                0.1,
                                "max_depth",
                                7,
                                "subsample",
                                0.8,
                                "colsample_bynode",
                                sampled(0.35),
                                "max_cat_threshold",
                                8,
                                "lambda",
                                3)));
    }

    /** One model. It stops early if it has rows to be {@code validated} on. */
    public TrainingSetup single(boolean validated) {
        if (rows < MIN_ROWS) {
            return base;
        }
        int most = Math.max(
                base.rounds(),
                Math.min(
                        MAX_SINGLE_TREES / outputs,
                        Math.clamp((long) (TREE_ROWS / rows / outputs), MIN_ROUNDS, MAX_ROUNDS)));
        // With nothing to stop it, it goes as far as XGBoost's defaults do, in shorter steps.
        int rounds = validated ? most : Math.min(most, 300);
        double eta = Math.clamp(Math.round((validated ? 4000.0 : 3000.0) / rounds) / 100.0, 0.06, 0.3);
        return setup(
                rounds,
                validated ? (int) Math.max(10, Math.round(2 / eta)) : 0,
                Map.of(
                        "eta",
                        eta,
                        "max_depth",
                        validated ? 7 : 6,
                        "subsample",
                        0.8,
                        "colsample_bynode",
                        sampled(0.6),
                        "max_cat_threshold",
                        16,
                        "lambda",
                        3));
    }

    /** The share of the features that a split chooses from: at least three of them, since a node that is offered none of use becomes a leaf. */
    private double sampled(double share) {
        return Math.clamp(Math.ceil(301.0 / base.features().size()) / 100, share, 1);
    }

    private TrainingSetup setup(int rounds, int patience, Map<String, Object> chosen) {
        Map<String, Object> params = new LinkedHashMap<>(base.params());
        params.putAll(new TreeMap<>(chosen));
        return new TrainingSetup(base.features(), params, rounds, patience, base.device());
    }
}
