package dev.coppice.lib.model;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.kmeans.Centres;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A model ready to score: the pipeline that turns raw rows into features, its predictor, and its provenance. */
public final class Model {
    private final Manifest manifest;
    private final Predictor predictor;
    private final VocabularyStore vocabularies;
    private final @Nullable Baseline baseline;
    private final FeatureEvaluator evaluator;
    private final ModelInputs inputs;
    private final OutputStage outputStage;
    private final long maxRows;

    public Model(ModelBundle bundle) {
        manifest = bundle.manifest();
        vocabularies = bundle.vocabularies();
        baseline = bundle.baseline();
        Predictor stored = Predictor.read(bundle.predictor(), manifest.rounds());
        predictor = manifest.offset() && stored instanceof Predictor.Trees(Forest trees)
                ? new Predictor.Trees(
                        trees.withOffset(manifest.features().getLast().name()))
                : stored;
        inputs = new ModelInputs(
                manifest,
                forest().filter(trees -> trees.library() == Library.LIGHTGBM).isPresent(),
                vocabularies);
        evaluator = new FeatureEvaluator(inputs.recipe(), vocabularies);
        Classes classes = manifest.classes();
        int outputs = predictor.width(Output.MARGIN);
        Link link = forest().map(trees -> trees.link(Output.VALUE)).orElse(Link.IDENTITY);
        outputStage = new OutputStage(
                link,
                OutputStage.kind(link, predictor.objective(), outputs, classes),
                classes,
                manifest.offset(),
                manifest.intervals());
        if (predictor.features() != manifest.features().size()
                || (manifest.labels().size() > 1 && manifest.labels().size() != outputs)
                || (outputs > 1 && (manifest.offset() || manifest.intervals() != null))
                || (classes != null && (classes.outputs() != outputs || outputs != predictor.width(Output.VALUE)))) {
            throw new CoppiceException(
                    ErrorCode.INVALID_MODEL, "Cannot read the bundle: its manifest is not that of its predictor.");
        }
        maxRows = Math.min(
                Limit.ROWS.value(),
                Limit.VALUES.intValue()
                        / Math.max(
                                inputs.accepted().size(),
                                Math.max(manifest.features().size(), outputs)));
    }

    public Manifest manifest() {
        return manifest;
    }

    /** What its training rows were like, if that was recorded. */
    public @Nullable Baseline baseline() {
        return baseline;
    }

    public Predictor predictor() {
        return predictor;
    }

    public OutputStage outputStage() {
        return outputStage;
    }

    /** A classifier's classes. An imported one knows only their numbers, which a label of this type then holds. */
    public @Nullable Classes classes(ColumnType label) {
        if (outputStage.kind() == Objectives.Kind.REGRESSION || manifest.classes() != null) {
            return manifest.classes();
        }
        List<String> names = IntStream.range(0, Math.max(2, width(Output.VALUE)))
                .mapToObj(code ->
                        label == ColumnType.BOOLEAN && code < 2 ? String.valueOf(code == 1) : String.valueOf(code))
                .toList();
        return outputStage.kind() == Objectives.Kind.BINARY
                ? new Classes(label, names, names.getLast(), outputStage.threshold())
                : new Classes(label, names, null, null);
    }

    /** Its predictor, if that is a forest. */
    public Optional<Forest> forest() {
        return predictor instanceof Predictor.Trees(Forest forest) ? Optional.of(forest) : Optional.empty();
    }

    /** Whether it has SHAP values. */
    public boolean isExplainable() {
        return forest().filter(trees -> !trees.hasLinearLeaves()).isPresent();
    }

    /** Its centres, if it is a k-means model. */
    public Optional<Centres> centres() {
        return predictor instanceof Predictor.Clusters(Centres centres) ? Optional.of(centres) : Optional.empty();
    }

    /** The precision of its features and of its predictions. */
    public Precision precision() {
        return predictor.precision();
    }

    /** The numbers that a row's prediction holds. */
    public int width(Output output) {
        return predictor.width(output);
    }

    public VocabularyStore vocabularies() {
        return vocabularies;
    }

    /** The memory that its vocabularies take. */
    public long vocabularyBytes() {
        return vocabularies.bytes();
    }

    /** The raw columns that a caller sends. */
    public ModelInputs inputs() {
        return inputs;
    }

    /** The most that {@link #checkRows} allows. */
    public long maxRows() {
        return maxRows;
    }

    /** Refuses a request of more rows than the limits allow, on rows and on its inputs, features or outputs. */
    public void checkRows(long rows) {
        if (rows > maxRows) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "A request to this model may hold " + maxRows + " rows, by "
                            + (maxRows == Limit.ROWS.value() ? Limit.ROWS : Limit.VALUES).variable()
                            + ". Send them in parts.");
        }
    }

    /** Features that a caller sent as they are, with an imported model's marker for missing values made NaN. */
    public Matrix withoutMarkers(Matrix features) {
        Double missing = manifest.provenance().missing();
        if (missing == null) {
            return features;
        }
        int predictorFeatures = manifest.predictorFeatures().size();
        Matrix masked = Matrix.allocate(features.precision(), features.rows(), features.columns());
        for (int row = 0; row < features.rows(); row++) {
            for (int column = 0; column < features.columns(); column++) {
                double value = features.get(row, column);
                masked.set(
                        row,
                        column,
                        column < predictorFeatures && (float) value == missing.floatValue() ? Double.NaN : value);
            }
        }
        return masked;
    }

    /** Refuses rows without an offset: unlike a feature, it has no branch for being missing. */
    public void checkOffsets(Matrix features) {
        for (int row = 0; manifest.offset() && row < features.rows(); row++) {
            if (Double.isNaN(features.get(row, features.columns() - 1))) {
                throw CoppiceException.invalidData("Cannot predict row %d: its offset '%s' is missing."
                        .formatted(row + 1, manifest.features().getLast().name()));
            }
        }
    }

    /** The features of some rows of the {@link ModelInputs#accepted} inputs, rounded once, to the predictor's precision. */
    public Matrix encode(Batch rows) {
        int width = manifest.features().size();
        if (precision() == Precision.FLOAT32) {
            float[] values = new float[rows.rows() * width];
            evaluator.encode(rows, values);
            return Matrix.of(values, rows.rows(), width);
        }
        double[] values = new double[rows.rows() * width];
        evaluator.encode(rows, values);
        return Matrix.of(values, rows.rows(), width);
    }
}
