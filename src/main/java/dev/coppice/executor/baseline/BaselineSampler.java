package dev.coppice.executor.baseline;

import dev.coppice.executor.scoring.ModelScorer;
import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.drift.ColumnSketch;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FeatureColumns;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sketches a model's features and predictions for some rows, with each value where the same request's would be counted. */
public final class BaselineSampler implements AutoCloseable {
    private final Model model;
    private final int width;
    private final int heldRows;
    private final List<Expr> results;

    /** By feature: its categories, or null for a number. */
    private final @Nullable CategoryCodes[] codes;

    /** By feature: the result that holds the value which is looked up among its categories, or -1. */
    private final int[] lookedUp;

    /** By feature, and then for the prediction: the values that have yet to be sketched, and the sketches of the others. */
    private final List<List<ColumnSketch.Sample>> held = new ArrayList<>();

    private final List<List<ColumnSketch>> sketches = new ArrayList<>();
    private final Engine engine;
    private long rows;
    private long sketchedRows;

    /** A dataset's rows may be an estimate, so the sample may be larger than planned. At most {@code heldRows} wait in memory. */
    BaselineSampler(Model model, Plan plan, Recipe recipe, int heldRows) {
        this.model = model;
        this.heldRows = heldRows;
        List<Feature> features = recipe.features();
        width = features.size();
        results = new ArrayList<>(plan.example(recipe));
        Map<String, CategoryCodes> categories = categories(model);
        codes = new CategoryCodes[width];
        lookedUp = new int[width];
        List<Expr> uncoded = FeatureColumns.of(plan, recipe);
        for (int i = 0; i < width; i++) {
            List<String> known = features.get(i).categories();
            codes[i] = categories.get(features.get(i).name());
            lookedUp[i] = known == null || known.isEmpty() ? -1 : results.size();
            if (lookedUp[i] >= 0) {
                results.add(uncoded.get(i));
            }
        }
        for (int i = 0; i <= width; i++) {
            held.add(new ArrayList<>());
            sketches.add(new ArrayList<>());
        }
        engine = model.predictor().load(ModelScorer.RUNTIME, Placement.CPU);
    }

    /** The baseline of all the workers' sketches. */
    public static Baseline baseline(Model model, List<Sketch> sketches) {
        Classes classes = model.manifest().classes();
        return Baseline.of(
                sketches,
                model.manifest().features(),
                categories(model),
                classes != null
                        ? classes.byCode()
                        : IntStream.range(0, model.width(Output.MARGIN))
                                .mapToObj(Integer::toString)
                                .toList());
    }

    private static Map<String, CategoryCodes> categories(Model model) {
        Manifest manifest = model.manifest();
        return CategoryCodes.of(manifest.columns(), manifest.steps(), manifest.features(), model.vocabularies());
    }

    private PredictionKind kind() {
        return model.centres().isPresent()
                ? PredictionKind.CLUSTER
                : model.outputStage().kind() == Objectives.Kind.MULTICLASS
                        ? PredictionKind.CLASS
                        : PredictionKind.NUMBER;
    }

    /** The columns of the batches that {@link #add} takes. */
    List<Expr> results() {
        return results;
    }

    void add(Batch batch) {
        if (batch.rows() == 0) {
            return;
        }
        Matrix features = Matrix.allocate(model.precision(), batch.rows(), width);
        boolean single = model.precision() == Precision.FLOAT32;
        for (int feature = 0; feature < width; feature++) {
            double[] values = ((Values.Doubles) batch.columns().get(feature)).values();
            float[] counted = new float[batch.rows()];
            for (int row = 0; row < counted.length; row++) {
                features.set(row, feature, single ? FeatureEvaluator.finite((float) values[row]) : values[row]);
                counted[row] = counted(batch, feature, row, values[row]);
            }
            held.get(feature).add(new ColumnSketch.Sample(counted, 1));
        }
        held.get(width).add(new ColumnSketch.Sample(predictions(features), 1));
        rows += batch.rows();
        if (rows - sketchedRows >= heldRows) {
            sketchHeld();
        }
    }

    /** Unlike the training rows, these can have categories that the model has never seen. */
    private float counted(Batch batch, int feature, int row, double value) {
        CategoryCodes known = codes[feature];
        if (known == null) {
            return (float) value;
        }
        boolean unseen =
                Double.isNaN(value) ? hasCategory(batch, lookedUp[feature], row) : value < 0 || value >= known.size();
        return unseen ? known.unseen() : (float) value;
    }

    private boolean hasCategory(Batch batch, int result, int row) {
        if (result < 0) {
            return false;
        }
        Values values = batch.columns().get(result);
        return !values.isMissing(row)
                && !(results.get(result).op() == Op.CODE
                        && ((Values.Longs) values).values()[row] == Vocabulary.MISSING);
    }

    private float[] predictions(Matrix features) {
        Matrix values = Matrix.allocate(model.precision(), features.rows(), model.width(Output.VALUE));
        model.outputStage().predict(engine, features, Output.VALUE, values);
        PredictionKind kind = kind();
        float[] counted = new float[values.rows()];
        double[] outputs = new double[values.columns()];
        for (int row = 0; row < counted.length; row++) {
            for (int i = 0; i < outputs.length; i++) {
                outputs[i] = values.get(row, i);
            }
            counted[row] = (float) kind.of(outputs, outputs.length);
        }
        return counted;
    }

    private void sketchHeld() {
        for (int i = 0; i <= width; i++) {
            sketches.get(i).add(ColumnSketch.of(held.get(i)));
            held.get(i).clear();
        }
        sketchedRows = rows;
    }

    long rows() {
        return rows;
    }

    Sketch sketch() {
        sketchHeld();
        List<ColumnSketch> columns = sketches.stream().map(ColumnSketch::merge).toList();
        return new Sketch(columns.subList(0, width), kind(), columns.getLast());
    }

    @Override
    public void close() {
        engine.close();
    }
}
