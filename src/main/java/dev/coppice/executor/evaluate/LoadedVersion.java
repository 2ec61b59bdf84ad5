package dev.coppice.executor.evaluate;

import dev.coppice.executor.scoring.ModelScorer;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.List;
import java.util.Map;

/** A version on a worker's device, which predicts from features on the host. */
final class LoadedVersion implements AutoCloseable {
    private final ModelBundle bundle;
    private final Model model;
    private final Engine engine;

    LoadedVersion(EvaluatePlan.Version version, Storage storage, Device device) {
        bundle = ModelBundle.read(storage, version.bundle());
        model = new Model(bundle);
        engine = model.predictor().load(ModelScorer.RUNTIME, device == Device.CUDA ? Placement.CUDA : Placement.CPU);
    }

    double threshold() {
        return model.outputStage().threshold();
    }

    /** By name, for the features that stand for categories. */
    Map<String, CategoryCodes> categories() {
        Manifest manifest = model.manifest();
        return CategoryCodes.of(manifest.columns(), manifest.steps(), manifest.features(), bundle.vocabularies());
    }

    /** The first rows of some features, which are given by column, in the model's precision. */
    Matrix encode(List<double[]> columns, int rows) {
        int width = columns.size();
        if (model.precision() == Precision.FLOAT32) {
            float[] values = new float[Math.multiplyExact(rows, width)];
            for (int feature = 0; feature < width; feature++) {
                double[] column = columns.get(feature);
                for (int row = 0; row < rows; row++) {
                    values[row * width + feature] = FeatureEvaluator.finite((float) column[row]);
                }
            }
            return Matrix.of(values, rows, width);
        }
        double[] values = new double[Math.multiplyExact(rows, width)];
        for (int feature = 0; feature < width; feature++) {
            double[] column = columns.get(feature);
            for (int row = 0; row < rows; row++) {
                values[row * width + feature] = column[row];
            }
        }
        return Matrix.of(values, rows, width);
    }

    /** Gives every row the same value of one feature. */
    void fill(Matrix features, int feature, double value) {
        double rounded = model.precision() == Precision.FLOAT32 ? FeatureEvaluator.finite((float) value) : value;
        for (int row = 0; row < features.rows(); row++) {
            features.set(row, feature, rounded);
        }
    }

    Matrix predict(Matrix features) {
        Matrix values = Matrix.allocate(model.precision(), features.rows(), model.width(Output.VALUE));
        model.outputStage().predict(engine, features, Output.VALUE, values);
        return values;
    }

    int margins() {
        return model.width(Output.MARGIN);
    }

    /** As {@link ForestEngine#explain}. The version must be explainable. */
    double[] explain(Matrix features) {
        return model.outputStage().explain((ForestEngine) engine, features);
    }

    @Override
    public void close() {
        engine.close();
    }
}
