package dev.coppice.lib.model;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/** Makes a bundle of a file that a user sends. */
public final class ModelImport {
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
        Manifest.RoundsServed rounds = options.rounds();
        Double missing = options.missing();
        if (missing != null
                && (ModelBundle.isZip(file) || ForestReader.format(file).library() != Library.XGBOOST)) {
            throw invalidRequest(
                    "'missing' is for XGBoost's files. A bundle and a LightGBM file say themselves what is missing.");
        }
        if (ModelBundle.isZip(file)) {
            Checks.that(
                    options.offset() == null,
                    "'offset' is for a library's file. A bundle says itself whether it has one.");
            checkUnpackedSize(file);
            return ModelBundle.read(new ByteArrayInputStream(file));
        }
        Forest forest = ForestReader.read(file, rounds.forForest());
        List<Feature> features = forest.features().stream()
                .map(feature -> new Feature(
                        feature.name(),
                        feature.categories() == null ? ColumnType.DOUBLE : ColumnType.STRING,
                        feature.categories()))
                .toList();
        List<Feature> all = options.offset() == null ? features : withOffset(features, options.offset(), forest);
        Manifest manifest = new Manifest(
                StoredFormat.MANIFEST.version(),
                columns(all),
                Map.of(),
                missing == null ? List.of() : masking(features, missing),
                all,
                null,
                rounds,
                Provenance.imported(forest.library().title(), file, missing),
                List.of(),
                List.of(),
                options.offset() != null,
                null);
        return new ModelBundle(manifest, file);
    }

    private static List<Feature> withOffset(List<Feature> features, String name, Forest forest) {
        Checks.that(!name.isBlank(), "'offset' must name the input that holds it.");
        Checks.that(
                forest.width(Output.MARGIN) == 1,
                "Cannot use 'offset': the model has %d margins a row, and an offset is one."
                        .formatted(forest.width(Output.MARGIN)));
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

    private static void checkUnpackedSize(byte[] bundle) {
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bundle))) {
            long left = Limit.MODEL_SIZE.value() + 1;
            while (left > 0 && zip.getNextEntry() != null) {
                left -= zip.skip(left);
            }
            if (left == 0) {
                throw Limit.MODEL_SIZE.exceeded("The bundle, unpacked,");
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new CoppiceException(
                    ErrorCode.INVALID_MODEL, "Cannot read the bundle: it is cut short or damaged. Export it again.", e);
        }
    }
}
