package dev.coppice.learn;

import java.util.List;
import java.util.Map;

/** Follows the last validation metric, as XGBoost does, and remembers the best round. */
final class EarlyStopping {
    private static final List<String> HIGHER_IS_BETTER = List.of("auc", "aucpr");

    private final int patience;
    private int bestRound = -1;
    private double bestLoss = Double.NaN;
    private Map<String, Double> bestMetrics = Map.of();

    /** @param patience 0 never stops, and takes each round as the best so far */
    EarlyStopping(int patience) {
        this.patience = patience;
    }

    /** Records a round, and says whether to train another. */
    boolean proceed(int round, Map<String, Double> metrics) {
        double loss = Double.NaN;
        for (Map.Entry<String, Double> metric : metrics.entrySet()) {
            loss = HIGHER_IS_BETTER.contains(metric.getKey()) ? -metric.getValue() : metric.getValue();
        }
        // A metric that cannot be computed, such as the AUC of one class, gives no reason to stop.
        if (patience == 0 || Double.isNaN(bestLoss) || loss < bestLoss) {
            bestRound = round;
            bestLoss = loss;
            bestMetrics = metrics;
        }
        return patience == 0 || round - bestRound < patience;
    }

    int bestRound() {
        return bestRound;
    }

    Map<String, Double> bestMetrics() {
        return bestMetrics;
    }
}
