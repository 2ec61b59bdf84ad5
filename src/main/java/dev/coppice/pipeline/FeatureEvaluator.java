package dev.coppice.pipeline;

import dev.coppice.table.Batch;
import dev.coppice.table.Schema;
import java.util.List;

/** Turns raw rows into a model's features at predict time. Steps that choose rows are skipped. Thread-safe. */
public final class FeatureEvaluator {
    private final Schema inputs;
    private final Evaluator evaluator;
    private final int width;

    public FeatureEvaluator(Schema input, List<Step> steps, List<Feature> features) {
        this(input, steps, features, VocabularyStore.inMemory());
    }

    public FeatureEvaluator(Schema input, List<Step> steps, List<Feature> features, VocabularyStore vocabularies) {
        Plan plan = Plan.compile(input, steps, new Holdout.None());
        Program program = Program.of(features.stream().map(plan::feature).toList());
        if (program.results().stream().anyMatch(FittedSteps::awaitsFitting)) {
            throw Fit.notFitted();
        }
        inputs = program.inputs();
        evaluator = new Evaluator(program, vocabularies);
        width = features.size();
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
        Evaluator.Cursor cursor = evaluator.new Cursor(ofInputs);
        for (int row = 0; row < ofInputs.rows(); row++) {
            cursor.evaluate(row, 0, row);
            for (int feature = 0; feature < width; feature++) {
                rowMajorOut[row * width + feature] = finite((float) cursor.number(feature));
            }
        }
    }

    public void encode(Batch ofInputs, double[] rowMajorOut) {
        Evaluator.Cursor cursor = evaluator.new Cursor(ofInputs);
        for (int row = 0; row < ofInputs.rows(); row++) {
            cursor.evaluate(row, 0, row);
            for (int feature = 0; feature < width; feature++) {
                rowMajorOut[row * width + feature] = cursor.number(feature);
            }
        }
    }
}
