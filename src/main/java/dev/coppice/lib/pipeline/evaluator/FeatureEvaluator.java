package dev.coppice.lib.pipeline.evaluator;

import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.FittedSteps;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns raw rows into a model's features at predict time. Steps that choose rows are skipped. Thread-safe. */
public final class FeatureEvaluator {
    /** A NaN like any other to a predictor, by which an unseen category can still be told from a missing value. */
    private static final float UNSEEN = Float.intBitsToFloat(0x7fc0_5ee0);

    private static final long UNSEEN_BITS = Double.doubleToRawLongBits(UNSEEN);

    private final Schema inputs;
    private final Evaluator evaluator;
    private final int width;

    /** By feature: for one that has categories, the result that holds the value which it looks up; else -1. */
    private final int[] lookedUp;

    /** By feature: whether that value is a code of {@code categorify}, which has one for missing. */
    private final boolean[] coded;

    public FeatureEvaluator(Schema input, List<Step> steps, List<Feature> features) {
        this(input, steps, features, VocabularyStore.inMemory());
    }

    public FeatureEvaluator(Schema input, List<Step> steps, List<Feature> features, VocabularyStore vocabularies) {
        this(new Recipe(input, Map.of(), steps, features, null, Map.of()), vocabularies);
    }

    public FeatureEvaluator(Recipe recipe, VocabularyStore vocabularies) {
        List<Feature> features = recipe.features();
        Plan plan = new Plan(recipe.columns(), recipe.rules(), recipe.steps(), new Holdout.None(), 0);
        List<Expr> results =
                new ArrayList<>(features.stream().map(plan::feature).toList());
        width = features.size();
        lookedUp = new int[width];
        coded = new boolean[width];
        for (int i = 0; i < width; i++) {
            List<String> categories = features.get(i).categories();
            lookedUp[i] = categories == null || categories.isEmpty() ? -1 : results.size();
            if (lookedUp[i] >= 0) {
                results.add(plan.column(features.get(i).name()));
                coded[i] = results.getLast().op() == Op.CODE;
            }
        }
        Program program = Program.of(results);
        if (program.results().stream().anyMatch(FittedSteps::awaitsFitting)) {
            throw Fit.notFitted();
        }
        inputs = program.inputs();
        evaluator = new Evaluator(program, vocabularies);
    }

    /** Whether a feature from {@link #encode} is missing because training never saw its category. */
    public static boolean isUnseen(double feature) {
        return Double.doubleToRawLongBits(feature) == UNSEEN_BITS;
    }

    /** XGBoost refuses infinity, so in single precision a feature that is too large becomes the largest float. */
    public static float finite(float feature) {
        return Math.abs(feature) > Float.MAX_VALUE ? Math.copySign(Float.MAX_VALUE, feature) : feature;
    }

    /** The raw columns that the features need, in the dataset's order. */
    public Schema inputs() {
        return inputs;
    }

    /** Fills the start of {@code rowMajorOut}, with NaN for missing. */
    public void encode(Batch ofInputs, float[] rowMajorOut) {
        if (ofInputs.rows() >= BlockCursor.MIN_ROWS) {
            encodeBlocks(ofInputs, (block, feature, values, rows, start) -> {
                for (int row = 0; row < rows; row++) {
                    float value = (float) values[row];
                    // One test passes the usual value, which is neither missing nor too large.
                    rowMajorOut[start + row * width] = Math.abs(value) <= Float.MAX_VALUE
                            ? value
                            : Float.isNaN(value) ? absent(block, feature, row) : finite(value);
                }
            });
            return;
        }
        Evaluator.Cursor cursor = evaluator.new Cursor(ofInputs);
        for (int row = 0; row < ofInputs.rows(); row++) {
            cursor.evaluate(row, 0, row);
            for (int feature = 0; feature < width; feature++) {
                double value = cursor.number(feature);
                rowMajorOut[row * width + feature] =
                        Double.isNaN(value) ? absent(cursor, feature) : finite((float) value);
            }
        }
    }

    public void encode(Batch ofInputs, double[] rowMajorOut) {
        if (ofInputs.rows() >= BlockCursor.MIN_ROWS) {
            encodeBlocks(ofInputs, (block, feature, values, rows, start) -> {
                for (int row = 0; row < rows; row++) {
                    rowMajorOut[start + row * width] =
                            Double.isNaN(values[row]) ? absent(block, feature, row) : values[row];
                }
            });
            return;
        }
        Evaluator.Cursor cursor = evaluator.new Cursor(ofInputs);
        for (int row = 0; row < ofInputs.rows(); row++) {
            cursor.evaluate(row, 0, row);
            for (int feature = 0; feature < width; feature++) {
                double value = cursor.number(feature);
                rowMajorOut[row * width + feature] = Double.isNaN(value) ? absent(cursor, feature) : value;
            }
        }
    }

    /** Takes one feature of some rows. {@code start} is the place of the first among all features, row after row. */
    private interface FeatureSink {
        void accept(BlockCursor block, int feature, double[] values, int rows, int start);
    }

    private void encodeBlocks(Batch ofInputs, FeatureSink sink) {
        BlockCursor cursor = evaluator.blocks(ofInputs);
        int first = 0;
        while (first < ofInputs.rows()) {
            int rows = cursor.evaluate(first, ofInputs.rows());
            for (int feature = 0; feature < width; feature++) {
                double[] values = ((Values.Doubles) cursor.result(feature)).values();
                sink.accept(cursor, feature, values, rows, first * width + feature);
            }
            first += rows;
        }
    }

    private float absent(BlockCursor cursor, int feature, int row) {
        Values value = lookedUp[feature] < 0 ? null : cursor.result(lookedUp[feature]);
        boolean missing = value == null
                || value.isMissing(row)
                || (coded[feature] && ((Values.Longs) value).values()[row] == Vocabulary.MISSING);
        return missing ? Float.NaN : UNSEEN;
    }

    private float absent(Evaluator.Cursor cursor, int feature) {
        Object value = lookedUp[feature] < 0 ? null : cursor.value(lookedUp[feature]);
        return value == null || (coded[feature] && value.equals(Vocabulary.MISSING)) ? Float.NaN : UNSEEN;
    }
}
