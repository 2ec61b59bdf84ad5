package dev.coppice.executor.scoring;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.Scores;
import dev.coppice.messages.scoring.ScoreColumns;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Scores blocks where they lie, in host or in device memory, and measures the predictions where there are labels. */
public final class ModelScorer implements Scorer, AutoCloseable {
    /** One runtime for the process, so that compiled kernels are kept from job to job. */
    public static final ForestRuntime RUNTIME = new ForestRuntime();

    private final Recipe recipe;
    private final List<Column> columns;
    private final Device device;
    private final Precision precision;
    private final Engine engine;
    private final OutputStage stage;
    private final Scores scores;

    public ModelScorer(Model model, Recipe recipe, Measure measure, Device device) {
        this(model, recipe, measure, device, RUNTIME);
    }

    ModelScorer(Model model, Recipe recipe, Measure measure, Device device, ForestRuntime runtime) {
        this.recipe = recipe;
        this.columns = ScoreColumns.predictions(model);
        this.device = device;
        this.precision = model.precision();
        this.engine = model.predictor().load(runtime, device == Device.CUDA ? Placement.CUDA : Placement.CPU);
        this.stage = model.outputStage();
        this.scores = new Scores(measure);
    }

    @Override
    public Recipe recipe() {
        return recipe;
    }

    @Override
    public Precision precision() {
        return precision;
    }

    @Override
    public List<Column> outputs() {
        return columns;
    }

    @Override
    public void score(Block rows, long outputs) {
        Matrix values = at(outputs, rows.rows(), outputs().size());
        Matrix features = at(rows.features(), rows.rows(), recipe().features().size());
        if (!stage.runsOnDevice() || !engine.takesDeviceRows()) {
            Matrix answers = predictFromHost(device == Device.CUDA ? onHost(features) : features, rows);
            if (device == Device.CUDA) {
                Gpu.get().copyToDevice(answers.data(), outputs);
            } else {
                answers.copyTo(values);
            }
            return;
        }
        if (device == Device.CUDA) {
            stage.predictOnDevice(engine, features, values);
        } else {
            stage.predict(engine, features, Output.VALUE, values);
        }
        if (recipe().label() != null) {
            measure(device == Device.CUDA ? onHost(values) : values, rows);
        }
    }

    /** Predicts and measures a block whose {@code features} the caller has on the host, wherever the block lies. */
    Matrix predictFromHost(Matrix features, Block rows) {
        PredictionIntervals intervals = stage.intervals();
        Matrix values = Matrix.allocate(precision, rows.rows(), intervals == null ? columns.size() : 1);
        stage.predict(engine, features, Output.VALUE, values);
        if (recipe().label() != null) {
            measure(values, rows);
        }
        if (intervals == null) {
            return values;
        }
        Matrix all = Matrix.allocate(precision, rows.rows(), columns.size());
        for (int row = 0; row < all.rows(); row++) {
            double value = values.get(row, 0);
            all.set(row, 0, value);
            all.set(row, 1, intervals.lower(value));
            all.set(row, 2, intervals.upper(value));
        }
        return all;
    }

    /** As {@link ForestEngine#explain}. The model must be a forest. */
    double[] explain(Matrix features) {
        return stage.explain((ForestEngine) engine, features);
    }

    private void measure(Matrix values, Block rows) {
        float[] predictions = new float[values.rows() * values.columns()];
        values.copyTo(Matrix.of(predictions, values.rows(), values.columns()));
        scores.add(Predicted.of(predictions, rows, device));
    }

    static Matrix onHost(Matrix onDevice) {
        Matrix copy = Matrix.allocate(onDevice.precision(), onDevice.rows(), onDevice.columns());
        Gpu.get().copyToHost(onDevice.data().address(), copy.data());
        return copy;
    }

    Matrix at(long address, int rows, int width) {
        return new Matrix(
                MemorySegment.ofAddress(address)
                        .reinterpret((long) rows * width * precision().bytes()),
                precision(),
                rows,
                width);
    }

    public Scores.Sums sums() {
        return scores.sums();
    }

    @Override
    public void close() {
        engine.close();
    }
}
