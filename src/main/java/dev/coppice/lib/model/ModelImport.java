package dev.coppice.lib.model;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ForestFeature;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.ModelFile;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a bundle of a file or an MLflow folder that a user sends. */
public final class ModelImport {
    private static final String MISSING_IS_KNOWN =
            "'missing' is for XGBoost's files. A bundle and the other libraries' files say themselves what is missing.";

    private static final List<String> MISSING_STRINGS = List.of("nan", "None", "");

    private ModelImport() {}

    /**
     * What a library's file does not record.
     *
     * @param rounds how much of an early-stopped predictor to serve; a bundle has already settled that
     * @param missing the number that stood for a missing value when an XGBoost model was trained
     * @param offset the name of an input that holds the margin which the trees were trained to start from
     */
    public record Options(
            Manifest.RoundsServed rounds,
            @Nullable Double missing,
            @Nullable String offset) {}

    public static ModelBundle bundle(byte[] file, Manifest.RoundsServed rounds) {
        return bundle(file, new Options(rounds, null, null));
    }

    /** The bundle of a file in any format that can be imported. */
    public static ModelBundle bundle(byte[] file, Options options) {
        if (!ModelBundle.isZip(file)) {
            return ofLibraryFile(file, List.of(), options);
        }
        Map<String, Supplier<byte[]>> files = ZippedFiles.of(file);
        return MlflowModel.isAmong(files.keySet()) ? ofMlflow(files, options) : ofBundle(file, options);
    }

    /** The bundle of the files that a URI names: one model file, or those of an MLflow folder. */
    public static ModelBundle bundle(Storage storage, List<StoredFile> files, Options options) {
        Map<String, Supplier<byte[]>> byPath = new HashMap<>();
        files.forEach(file -> byPath.put(file.location().path(), () -> content(storage, file)));
        if (MlflowModel.isAmong(byPath.keySet())) {
            return ofMlflow(byPath, options);
        }
        Checks.that(
                files.size() == 1,
                "'uri' names " + files.size() + " files. Name one model file, or a folder with an MLmodel in it.");
        return bundle(content(storage, files.getFirst()), options);
    }

    private static byte[] content(Storage storage, StoredFile file) {
        Limit.MODEL_SIZE.check(file.bytes(), "The model's file");
        try (InputStream content = storage.open(file, 0, file.bytes())) {
            return content.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ModelBundle ofMlflow(Map<String, Supplier<byte[]>> files, Options options) {
        MlflowModel model = MlflowModel.read(files);
        if (!ModelBundle.isZip(model.file())) {
            return ofLibraryFile(model.file(), model.columns(), options);
        }
        Checks.that(
                !MlflowModel.isAmong(ZippedFiles.of(model.file()).keySet()),
                "Cannot import the MLflow folder: its model is another such folder. Send that one.");
        return ofBundle(model.file(), options);
    }

    private static ModelBundle ofBundle(byte[] file, Options options) {
        Checks.that(options.missing() == null, MISSING_IS_KNOWN);
        Checks.that(
                options.offset() == null, "'offset' is for a library's file. A bundle says itself whether it has one.");
        return ModelBundle.read(new ByteArrayInputStream(file));
    }

    /** {@code columns} are the names of an MLflow signature, or none. */
    private static ModelBundle ofLibraryFile(byte[] file, List<String> columns, Options options) {
        Double missing = options.missing();
        Library library = ForestReader.format(file).library();
        Checks.that(missing == null || library == Library.XGBOOST, MISSING_IS_KNOWN);
        ModelFile model = ForestReader.readFile(file, options.rounds().forForest());
        Forest forest = model.forest();
        List<Feature> features = features(forest, columns);
        List<Feature> all = options.offset() == null ? features : withOffset(features, options.offset(), forest);
        Manifest manifest = new Manifest(
                StoredFormat.MANIFEST.version(),
                columns(all),
                Map.of(),
                missing != null ? masking(features, missing) : library == Library.ONNX ? filling(features) : List.of(),
                all,
                model.labels() == null ? null : classes(model.labels(), forest),
                options.rounds(),
                Provenance.imported(library.title(), file, missing),
                List.of(),
                List.of(),
                options.offset() != null,
                null);
        return new ModelBundle(manifest, file);
    }

    private static List<Feature> features(Forest forest, List<String> columns) {
        List<String> names = SignatureNames.of(
                forest.features().stream().map(ForestFeature::name).toList(), columns);
        return IntStream.range(0, names.size())
                .mapToObj(i -> {
                    List<String> categories = forest.features().get(i).categories();
                    return new Feature(
                            names.get(i), categories == null ? ColumnType.DOUBLE : ColumnType.STRING, categories);
                })
                .toList();
    }

    /** Coppice labels a row positive from its threshold on, and these libraries only above theirs. A random forest often ties. */
    private static Classes classes(ModelFile.Labels labels, Forest forest) {
        return forest.width(Output.VALUE) == 1
                ? new Classes(labels.type(), labels.names(), labels.names().getLast(), Math.nextUp(labels.border()))
                : new Classes(labels.type(), labels.names(), null, null);
    }

    /** ONNX has no missing string, so an encoder that was fitted on some knows them by a name. */
    private static List<Step> filling(List<Feature> features) {
        List<Step> steps = new ArrayList<>();
        for (String name : MISSING_STRINGS) {
            List<String> columns = features.stream()
                    .filter(feature ->
                            feature.categories() != null && feature.categories().contains(name))
                    .map(Feature::name)
                    .toList();
            if (!columns.isEmpty()) {
                steps.add(new Step.FillMissing(columns, name));
            }
        }
        return steps;
    }

    private static List<Feature> withOffset(List<Feature> features, String name, Forest forest) {
        Checks.that(!name.isBlank(), "'offset' must name the input that holds it.");
        Checks.that(
                forest.width(Output.MARGIN) == 1,
                "Cannot use 'offset': the model has %d margins a row, and an offset is one."
                        .formatted(forest.width(Output.MARGIN)));
        // XGBoost's offset takes the place of its base score. In another format an intercept may have to stay.
        Checks.that(
                switch (forest.library()) {
                    case XGBOOST, LIGHTGBM -> true;
                    case CATBOOST -> forest.intercept(0) == 0;
                    case ONNX, ONNX_DOUBLE -> false;
                },
                "Cannot use 'offset' with an ONNX model, or a CatBoost model with a bias: neither starts from one.");
        Checks.that(
                features.stream()
                        .noneMatch(feature -> Schema.key(feature.name()).equals(Schema.key(name))),
                "Cannot use '%s' as the 'offset': the model has a feature of that name. Choose another, and send the value under both."
                        .formatted(name));
        return Stream.concat(features.stream(), Stream.of(new Feature(name, ColumnType.DOUBLE, null)))
                .toList();
    }

    /** XGBoost compares in single precision, so the marker may also come as the double of its float. */
    private static List<Step> masking(List<Feature> features, double missing) {
        List<String> numbers = features.stream()
                .filter(feature -> feature.categories() == null)
                .map(Feature::name)
                .toList();
        String masked = "nullif(_, " + missing + ")";
        double rounded = (float) missing;
        return numbers.isEmpty()
                ? List.of()
                : List.of(new Step.Apply(
                        numbers, rounded == missing ? masked : "nullif(" + masked + ", " + rounded + ")"));
    }

    private static Schema columns(List<Feature> features) {
        try {
            return new Schema(features.stream()
                    .map(feature -> new Column(feature.name(), feature.type()))
                    .toList());
        } catch (CoppiceException e) {
            throw new CoppiceException(
                    ErrorCode.UNSUPPORTED_MODEL,
                    "Cannot import the model: its features are matched without regard to case. " + e.getMessage(),
                    e);
        }
    }
}
