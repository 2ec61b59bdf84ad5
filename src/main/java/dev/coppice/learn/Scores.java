package dev.coppice.learn;

import java.util.LinkedHashMap;
import java.util.Map;

/** Adds up how far predictions are from their labels, in doubles. */
final class Scores {
    /** XGBoost's own floor under a probability, which keeps a log loss finite. */
    private static final double LEAST_PROBABILITY = 1e-16;

    private enum Kind {
        REGRESSION,
        BINARY,
        MULTICLASS
    }

    private final Kind kind;
    private final double threshold;
    private double count;
    private double loss;
    private double misses;

    Scores(String objective, double threshold) {
        this.kind = objective.startsWith("binary:")
                ? Kind.BINARY
                : objective.startsWith("multi:") ? Kind.MULTICLASS : Kind.REGRESSION;
        this.threshold = threshold;
    }

    /** Adds rows. A regression with several outputs, such as quantiles, counts each against the label. */
    void add(float[] predictions, float[] labels) {
        int outputs = predictions.length / labels.length;
        for (int row = 0; row < labels.length; row++) {
            int first = row * outputs;
            switch (kind) {
                case REGRESSION -> {
                    for (int i = first; i < first + outputs; i++) {
                        double error = (double) predictions[i] - labels[row];
                        add(error * error, Math.abs(error));
                    }
                }
                case BINARY -> {
                    boolean positive = labels[row] == 1;
                    double probability = predictions[first];
                    add(
                            surprise(positive ? probability : 1 - probability),
                            (probability >= threshold) == positive ? 0 : 1);
                }
                case MULTICLASS -> {
                    int best = 0;
                    for (int i = 1; i < outputs; i++) {
                        best = predictions[first + i] > predictions[first + best] ? i : best;
                    }
                    int label = (int) labels[row];
                    add(surprise(predictions[first + label]), best == label ? 0 : 1);
                }
            }
        }
    }

    private void add(double rowLoss, double rowMiss) {
        count++;
        loss += rowLoss;
        misses += rowMiss;
    }

    private static double surprise(double probability) {
        return -Math.log(Math.max(probability, LEAST_PROBABILITY));
    }

    /** The metrics over the rows of every worker. */
    Map<String, Double> total(Collective workers) {
        double[] sums = workers.sum(count, loss, misses);
        double meanLoss = sums[1] / sums[0];
        double meanMiss = sums[2] / sums[0];
        Map<String, Double> metrics = new LinkedHashMap<>();
        if (kind == Kind.REGRESSION) {
            metrics.put("rmse", Math.sqrt(meanLoss));
            metrics.put("mae", meanMiss);
        } else {
            metrics.put(kind == Kind.BINARY ? "logloss" : "mlogloss", meanLoss);
            metrics.put("accuracy", 1 - meanMiss);
        }
        return metrics;
    }
}
