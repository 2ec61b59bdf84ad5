package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.pipeline.SideColumn;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows' predictions beside their side columns, on the host.
 *
 * @param values row-major, as are the labels
 * @param weights null where every row counts once
 * @param labelsEach how many labels a row has
 * @param upperBounds null where no label is censored
 * @param groups each row's key, if it has one. For a ranker, a group's rows are all here and follow each other
 */
public record Predicted(
        float[] values,
        float[] labels,
        float @Nullable [] weights,
        int labelsEach,
        float @Nullable [] upperBounds,
        long @Nullable [] groups) {
    public Predicted(float[] values, float[] labels, float @Nullable [] weights) {
        this(values, labels, weights, 1, null, null);
    }

    /** The values beside the side columns of a block that lies on {@code device}. */
    public static Predicted of(float[] values, Block block, Device device) {
        return new Predicted(
                values,
                requireNonNull(Floats.side(block, SideColumn.LABEL, device)),
                Floats.side(block, SideColumn.WEIGHT, device),
                block.addresses(SideColumn.LABEL).length,
                Floats.side(block, SideColumn.UPPER_BOUND, device),
                Floats.groups(block, device));
    }

    Predicted withValues(float[] others) {
        return new Predicted(others, labels, weights, labelsEach, upperBounds, groups);
    }

    /** The values of which these are the margins. */
    Predicted through(OutputStage stage) {
        return withValues(stage.values(values, rows()));
    }

    /** With each row's weight times that of its class, if there are any. */
    Predicted weighted(List<Double> classWeights) {
        if (classWeights.isEmpty()) {
            return this;
        }
        float[] products = new float[rows()];
        for (int row = 0; row < products.length; row++) {
            products[row] = (float) (weight(row) * classWeights.get((int) labels[row]));
        }
        return new Predicted(values, labels, products, labelsEach, upperBounds, groups);
    }

    /** One of several labels, with its own output. */
    Predicted ofLabel(int label) {
        int[] places =
                IntStream.range(0, rows()).map(row -> row * labelsEach + label).toArray();
        return new Predicted(take(values, 1, places), take(labels, 1, places), weights);
    }

    /** The label that one of a row's outputs predicts. */
    float label(int row, int output) {
        return labels[labelsEach == 1 ? row : row * labelsEach + output];
    }

    /** The first row of each group, and then the number of rows. */
    int[] groupStarts() {
        long[] keys = requireNonNull(groups);
        return IntStream.rangeClosed(0, keys.length)
                .filter(row -> row == 0 || row == keys.length || keys[row] != keys[row - 1])
                .toArray();
    }

    public int rows() {
        return labels.length / labelsEach;
    }

    int outputs() {
        return values.length / Math.max(1, rows());
    }

    double weight(int row) {
        return weights == null ? 1 : weights[row];
    }

    /** The number of the class that a classifier labels the row with. */
    int chosen(int row, double threshold) {
        int outputs = outputs();
        if (outputs == 1) {
            return values[row] >= threshold ? 1 : 0;
        }
        int best = 0;
        for (int i = 1; i < outputs; i++) {
            best = values[row * outputs + i] > values[row * outputs + best] ? i : best;
        }
        return best;
    }

    /** The rows whose label is a number, and for a classifier the number of a class. */
    Predicted labelled(Objectives.Kind kind) {
        int outputs = outputs();
        int classes = Math.max(2, outputs);
        IntPredicate known = row -> !kind.hasClasses()
                ? !Float.isNaN(label(row, 0))
                : labels[row] >= 0 && labels[row] < classes && labels[row] == Math.rint(labels[row]);
        if (IntStream.range(0, rows()).allMatch(known)) {
            return this;
        }
        int[] kept = IntStream.range(0, rows()).filter(known).toArray();
        return new Predicted(
                take(values, outputs, kept),
                take(labels, labelsEach, kept),
                weights == null ? null : take(weights, 1, kept),
                labelsEach,
                upperBounds == null ? null : take(upperBounds, 1, kept),
                groups == null
                        ? null
                        : Arrays.stream(kept).mapToLong(row -> groups[row]).toArray());
    }

    private static float[] take(float[] all, int width, int[] rows) {
        float[] taken = new float[rows.length * width];
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(all, rows[i] * width, taken, i * width, width);
        }
        return taken;
    }
}
