package dev.coppice.learn;

import java.util.LinkedHashMap;
import java.util.Map;

/** Adds up how far predictions are from their labels, in doubles. Thread-safe. */
public final class Scores {
    /** XGBoost's own floor under a probability, which keeps a log loss finite. */
    private static final double LEAST_PROBABILITY = 1e-16;

    public enum Kind {
        REGRESSION,
        BINARY,
        MULTICLASS;

        static Kind of(String objective) {
            return objective.startsWith("binary:") ? BINARY : objective.startsWith("multi:") ? MULTICLASS : REGRESSION;
        }
    }

    /**
     * What some rows came to.
     *
     * @param count of the predictions that were compared: a regression with several outputs counts each against the label
     * @param loss squared errors, or log losses
     * @param misses absolute errors, or wrong classes
     */
    public record Sums(Kind kind, long rows, double count, double loss, double misses) {
        public Sums plus(Sums other) {
            return new Sums(kind, rows + other.rows, count + other.count, loss + other.loss, misses + other.misses);
        }

        /** JSON has no NaN, so a metric that cannot be computed is left out. */
        public Map<String, Double> metrics() {
            Map<String, Double> metrics = new LinkedHashMap<>();
            if (kind == Kind.REGRESSION) {
                metrics.put("rmse", Math.sqrt(loss / count));
                metrics.put("mae", misses / count);
            } else {
                metrics.put(kind == Kind.BINARY ? "logloss" : "mlogloss", loss / count);
                metrics.put("accuracy", 1 - misses / count);
            }
            metrics.values().removeIf(value -> !Double.isFinite(value));
            return metrics;
        }

        Sums overAll(Collective workers) {
            double[] sums = workers.sum((double) rows, count, loss, misses);
            return new Sums(kind, (long) sums[0], sums[1], sums[2], sums[3]);
        }
    }

    private final Kind kind;
    private final double threshold;
    private Sums sums;

    public Scores(Kind kind, double threshold) {
        this.kind = kind;
        this.threshold = threshold;
        this.sums = new Sums(kind, 0, 0, 0, 0);
    }

    /** Adds the rows whose label is a number, and for a classifier the number of a class. */
    public void add(float[] predictions, float[] labels) {
        int outputs = predictions.length / Math.max(1, labels.length);
        int classes = Math.max(2, outputs);
        long rows = 0;
        double loss = 0;
        double misses = 0;
        for (int row = 0; row < labels.length; row++) {
            int first = row * outputs;
            float label = labels[row];
            if (Float.isNaN(label)
                    || (kind != Kind.REGRESSION && (label < 0 || label >= classes || label != Math.rint(label)))) {
                continue;
            }
            rows++;
            switch (kind) {
                case REGRESSION -> {
                    for (int i = first; i < first + outputs; i++) {
                        double error = (double) predictions[i] - label;
                        loss += error * error;
                        misses += Math.abs(error);
                    }
                }
                case BINARY -> {
                    double probability = predictions[first];
                    loss += surprise(label == 1 ? probability : 1 - probability);
                    misses += (probability >= threshold) == (label == 1) ? 0 : 1;
                }
                case MULTICLASS -> {
                    int best = 0;
                    for (int i = 1; i < outputs; i++) {
                        best = predictions[first + i] > predictions[first + best] ? i : best;
                    }
                    loss += surprise(predictions[first + (int) label]);
                    misses += best == (int) label ? 0 : 1;
                }
            }
        }
        include(new Sums(kind, rows, (double) rows * (kind == Kind.REGRESSION ? outputs : 1), loss, misses));
    }

    private synchronized void include(Sums more) {
        sums = sums.plus(more);
    }

    public synchronized Sums sums() {
        return sums;
    }

    private static double surprise(double probability) {
        return -Math.log(Math.max(probability, LEAST_PROBABILITY));
    }
}
