package dev.coppice.lib.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.ForestEngine;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a model's margins into its answers: values through the objective's link, and for a classifier a label. Serving,
 * {@code score} jobs, a training job's metrics and drift all go through it, so whatever adjusts an answer belongs here.
 *
 * @param kind what the values stand for
 * @param classes null for a regression, and for a classifier from XGBoost or LightGBM, whose files have only their numbers
 * @param offset whether the last feature is added to the one margin
 */
public record OutputStage(
        Link link,
        Objectives.Kind kind,
        @Nullable Classes classes,
        boolean offset,
        @Nullable PredictionIntervals intervals) {
    private static final double DEFAULT_THRESHOLD = 0.5;

    /** The stage of a model that is being trained, whose margins already hold any offset. */
    public static OutputStage of(Link link, @Nullable Classes classes) {
        return new OutputStage(link, kind(link, "", 1, classes), classes, false, null);
    }

    /** {@code objective} is in the words of the library that trained the model. */
    static Objectives.Kind kind(Link link, String objective, int outputs, @Nullable Classes classes) {
        if (classes != null) {
            return classes.positive() == null ? Objectives.Kind.MULTICLASS : Objectives.Kind.BINARY;
        }
        return switch (link.kind()) {
            case SOFTMAX -> Objectives.Kind.MULTICLASS;
            case SIGMOID ->
                objective.startsWith("binary") && outputs == 1 ? Objectives.Kind.BINARY : Objectives.Kind.REGRESSION;
            default -> Objectives.Kind.REGRESSION;
        };
    }

    /** The probability from which a binary model with these classes labels a row positive. */
    public static double threshold(@Nullable Classes classes) {
        return requireNonNullElse(classes == null ? null : classes.threshold(), DEFAULT_THRESHOLD);
    }

    public double threshold() {
        return threshold(classes);
    }

    /** Fills {@code out} from features in host memory. The kernels apply the link as they write, which saves a pass. */
    public void predict(Engine engine, Matrix features, Output output, Matrix out) {
        engine.predict(features, offset ? Output.MARGIN : output, out);
        for (int row = 0; offset && row < out.rows(); row++) {
            double[] margin = {out.precision().round(out.get(row, 0) + offset(features, row, out.precision()))};
            if (output == Output.VALUE && !Double.isNaN(margin[0])) {
                toValues(margin);
            }
            out.set(row, 0, margin[0]);
        }
    }

    /** As {@link ForestEngine#explain}. An offset is its own contribution. */
    public double[] explain(ForestEngine engine, Matrix features) {
        double[] contributions = engine.explain(features);
        int width = features.columns() + 1;
        for (int row = 0; offset && row < features.rows(); row++) {
            contributions[(row + 1) * width - 2] =
                    offset(features, row, engine.forest().precision());
        }
        return contributions;
    }

    private static double offset(Matrix features, int row, Precision precision) {
        return precision.round(features.get(row, features.columns() - 1));
    }

    /** Whether the kernels alone give the answers, so that {@link #predictOnDevice} may be called. */
    public boolean runsOnDevice() {
        return !offset && intervals == null;
    }

    /** Fills {@code values} from features, both of which are in device memory. */
    public void predictOnDevice(Engine engine, Matrix features, Matrix values) {
        engine.predictOnDevice(
                features.data().address(),
                features.precision(),
                features.rows(),
                Output.VALUE,
                values.data().address());
    }

    /** Replaces one row's margins by its values, and says how many values there are. */
    public int toValues(double[] row) {
        link.apply(row, 0, row.length);
        return link.kind() == Link.Kind.ARGMAX ? 1 : row.length;
    }

    /** The values of row-major margins, with the bits that serving gives. It may return the array that it was given. */
    public float[] values(float[] margins, int rows) {
        if (link.equals(Link.IDENTITY)) {
            return margins;
        }
        int width = margins.length / rows;
        int outputs = link.kind() == Link.Kind.ARGMAX ? 1 : width;
        float[] values = new float[rows * outputs];
        IntStream.range(0, rows).parallel().forEach(row -> {
            double[] each = new double[width];
            Arrays.setAll(each, i -> margins[row * width + i]);
            toValues(each);
            for (int i = 0; i < outputs; i++) {
                values[row * outputs + i] = (float) each[i];
            }
        });
        return values;
    }

    /** The class of one row of a classifier's values or margins. */
    public String label(Matrix scored, int row, Output output) {
        Classes known = requireNonNull(classes);
        if (known.positive() != null) {
            double probability = scored.get(row, 0);
            if (output == Output.MARGIN) {
                double[] margin = {probability};
                toValues(margin);
                probability = scored.precision().round(margin[0]);
            }
            return known.byCode().get(probability >= threshold() ? 1 : 0);
        }
        return known.names().get(greatest(scored, row));
    }

    /** The first column that holds a row's greatest number. */
    static int greatest(Matrix scored, int row) {
        int best = 0;
        for (int i = 1; i < scored.columns(); i++) {
            best = scored.get(row, i) > scored.get(row, best) ? i : best;
        }
        return best;
    }
}
