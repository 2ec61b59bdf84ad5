package dev.coppice.executor.training;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.TreeShap;
import dev.coppice.lib.frame.Parallel;
import dev.coppice.lib.model.Importance;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Each feature's mean absolute SHAP value, over a sample of the training rows and over the model's outputs. */
final class ShapImportance {
    private static final int MIN_ROWS = 100;
    private static final int MAX_ROWS = 2048;

    /** The work that any job may do, in leaves visited: some hundredths of a second on one core. */
    private static final long FREE_WORK = 1 << 21;

    /** Beyond that, one leaf is visited for each so many times that training put a row through a tree. */
    private static final int TRAINING_WORK_PER_LEAF = 32;

    /** The rows that a thread adds up. It is fixed, so that the order of the additions is the same on any machine. */
    private static final int PIECE_ROWS = 8;

    private final Forest forest;
    private final TreeShap shap;
    private final int features;

    ShapImportance(Forest forest) {
        this.forest = forest;
        shap = new TreeShap(forest);
        features = forest.features().size();
    }

    /** How many of a job's training rows to explain. It depends on no clock, so that a job can be repeated. */
    int sampleSize(long trainingRows) {
        long workPerRow = forest.trees().stream().mapToLong(Tree::leaves).sum() + shap.width();
        long work = FREE_WORK + trainingRows * forest.trees().size() / TRAINING_WORK_PER_LEAF;
        return (int) Math.min(trainingRows, Math.clamp(work / workPerRow, MIN_ROWS, MAX_ROWS));
    }

    /** For each feature the weighted sum over the sample, and last the sum of the weights. Workers add theirs up. */
    double[] sums(RowSample sample, int threads, Runnable throwIfCancelled) {
        int rows = sample.features().rows();
        double[] total = new double[features + 1];
        for (double[] piece : Parallel.map(Math.ceilDiv(rows, PIECE_ROWS), threads, number -> {
            throwIfCancelled.run();
            return sums(sample, number * PIECE_ROWS, Math.min(rows, (number + 1) * PIECE_ROWS));
        })) {
            Arrays.setAll(total, i -> total[i] + piece[i]);
        }
        return total;
    }

    private double[] sums(RowSample sample, int from, int to) {
        int margins = forest.width(Output.MARGIN);
        double[] sums = new double[features + 1];
        double[] contributions = new double[Math.toIntExact(shap.width())];
        for (int row = from; row < to; row++) {
            Matrix one = sample.features().slice(row, 1);
            Arrays.fill(contributions, 0);
            shap.explain(one, 0, contributions);
            double weight = sample.weight(row);
            for (int margin = 0; margin < margins; margin++) {
                for (int feature = 0; feature < features; feature++) {
                    sums[feature] += weight * Math.abs(contributions[margin * (features + 1) + feature]) / margins;
                }
            }
            sums[features] += weight;
        }
        return sums;
    }

    /**
     * Gives each feature its mean, or none if the whole sample has no weight.
     *
     * @param names the features, in the order of {@code sums}
     */
    static List<Importance> withMeans(List<Importance> importance, List<String> names, double[] sums) {
        Map<String, Double> means = new HashMap<>();
        for (int feature = 0; feature < names.size(); feature++) {
            double mean = sums[feature] / sums[names.size()];
            if (Double.isFinite(mean)) {
                means.put(names.get(feature), mean);
            }
        }
        return importance.stream()
                .map(each -> new Importance(each.feature(), each.gain(), each.splits(), means.get(each.feature())))
                .toList();
    }
}
