package dev.coppice.lib.model;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import java.util.Arrays;

/**
 * Picks a prediction's strongest reasons from its SHAP values, for {@code /explain} and for {@code score} jobs. A row
 * has one list of reasons for each margin, but a multiclass model's row has only that of its predicted class.
 */
public final class Reasons {
    private final Forest forest;
    private final OutputStage stage;
    private final int count;
    private final boolean multiclass;

    /** {@code model} must be a forest. */
    public Reasons(Model model, int top) {
        forest = model.forest().orElseThrow();
        stage = model.outputStage();
        count = Math.min(top, forest.features().size());
        // Two imported kinds choose a class without giving a distribution, so the stage takes them for regressions.
        multiclass = stage.kind() == Objectives.Kind.MULTICLASS
                || stage.link().kind() == Link.Kind.ARGMAX
                || forest.objective().startsWith("multiclassova");
    }

    /** The reasons in a list: as many as were asked for, or all the features if those are fewer. */
    public int count() {
        return count;
    }

    public boolean multiclass() {
        return multiclass;
    }

    /** The lists of reasons that a row has. */
    public int lists() {
        return multiclass ? 1 : forest.width(Output.MARGIN);
    }

    /**
     * The number of the class that a multiclass model's {@code values} choose for a row. It is not taken from the sums
     * of the SHAP values, which round otherwise and so could break a tie another way than {@code /predict}.
     */
    public int predictedClass(Matrix values, int row) {
        return stage.link().kind() == Link.Kind.ARGMAX ? (int) values.get(row, 0) : OutputStage.greatest(values, row);
    }

    /** The same from a row's features, for a caller that has not predicted it. */
    public int predictClass(Matrix features, int row) {
        double[] margins = forest.margins(features, row);
        int width = stage.toValues(margins);
        Arrays.setAll(margins, i -> forest.precision().round(margins[i]));
        return predictedClass(Matrix.of(margins, 1, width), 0);
    }

    /**
     * The features with the greatest absolute values, strongest first and on a tie in their own order.
     *
     * @param contributions a line for each row and margin, with the bias last, which is never a reason
     */
    public int[] strongest(Matrix contributions, int line) {
        int[] features = new int[count];
        double[] sizes = new double[count];
        int held = 0;
        for (int feature = 0; feature < contributions.columns() - 1; feature++) {
            double size = Math.abs(contributions.get(line, feature));
            int place = held;
            while (place > 0 && size > sizes[place - 1]) {
                place--;
            }
            if (place < count) {
                held = Math.min(held + 1, count);
                System.arraycopy(features, place, features, place + 1, held - place - 1);
                System.arraycopy(sizes, place, sizes, place + 1, held - place - 1);
                features[place] = feature;
                sizes[place] = size;
            }
        }
        return features;
    }
}
