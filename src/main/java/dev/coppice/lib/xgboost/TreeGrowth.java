package dev.coppice.lib.xgboost;

import java.util.Map;

/** How a model gains each round's trees. Every worker makes the same calls. */
interface TreeGrowth extends AutoCloseable {
    static TreeGrowth of(TrainingSetup setup, double threshold, BinnedRows rows, Collective workers) {
        return setup.growsForest() ? new RandomForest(setup, threshold, rows, workers) : new Boosting(setup, rows);
    }

    /** The setup with the parameters that XGBoost itself is given. */
    TrainingSetup setup();

    /** Adds a round, counted from 0, and gives the metrics of any validation rows. */
    Map<String, Double> round(Booster booster, int round);

    @Override
    default void close() {}

    /** Each round's trees fit what the earlier ones got wrong. */
    record Boosting(TrainingSetup setup, BinnedRows rows) implements TreeGrowth {
        @Override
        public Map<String, Double> round(Booster booster, int round) {
            booster.boost(round, rows.train());
            return rows.evaluate(booster, round);
        }
    }
}
