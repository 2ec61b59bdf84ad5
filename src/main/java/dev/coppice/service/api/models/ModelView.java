package dev.coppice.service.api.models;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.kmeans.Centres;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Measurable;
import dev.coppice.lib.model.PredictionIntervals;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.serving.ServedVersion;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A version as clients see it.
 *
 * @param inputs the raw columns that a caller sends
 * @param features what the pipeline makes of them, in the predictor's order
 * @param centres of a k-means model, by cluster and then feature
 * @param labels of a model that predicts several, in the order of its outputs
 * @param offset the feature, if any, that is added to the margin
 * @param explainable whether it has SHAP values
 * @param comparable whether an {@code evaluate} job takes it
 * @param device where large batches run now
 */
public record ModelView(
        String model,
        int version,
        List<String> aliases,
        List<Column> inputs,
        List<Step> steps,
        List<Feature> features,
        String objective,
        int outputs,
        int trees,
        int rounds,
        @Nullable List<List<Float>> centres,
        @Nullable List<Object> classes,
        @Nullable Object positiveClass,
        @Nullable Double threshold,
        @Nullable List<String> labels,
        @Nullable String offset,
        @Nullable PredictionIntervals intervals,
        boolean explainable,
        boolean comparable,
        Device device,
        long memoryBytes,
        Provenance provenance,
        Instant createdAt) {

    static ModelView of(ServedVersion served, ModelEntry entry) {
        Manifest manifest = served.model().manifest();
        Optional<Forest> forest = served.model().forest();
        Classes classes = manifest.classes();
        String positive = classes == null ? null : classes.positive();
        return new ModelView(
                entry.name(),
                served.version().version(),
                entry.aliasesOf(served.version().version()),
                served.model().inputs().trained().columns(),
                manifest.steps(),
                manifest.features(),
                served.model().predictor().objective(),
                served.model().width(Output.VALUE),
                forest.map(found -> found.trees().size()).orElse(0),
                forest.map(Forest::rounds).orElse(0),
                served.model().centres().map(Centres::toLists).orElse(null),
                classes == null
                        ? null
                        : classes.names().stream()
                                .map(name -> typed(classes, name))
                                .toList(),
                classes == null || positive == null ? null : typed(classes, positive),
                classes == null ? null : classes.threshold(),
                manifest.labels().size() > 1 ? manifest.labels() : null,
                manifest.offset() ? manifest.features().getLast().name() : null,
                manifest.intervals(),
                served.model().isExplainable(),
                Measurable.obstacle(served.model()).isEmpty(),
                served.loaded().device(),
                served.loaded().bytes(),
                manifest.provenance(),
                served.version().createdAt());
    }

    private static Object typed(Classes classes, String name) {
        return classes.type() == ColumnType.STRING ? name : Json.read(name, Object.class);
    }
}
