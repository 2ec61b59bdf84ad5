package dev.coppice.lib.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.forest.format.Rounds;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All of a model but its predictor. This is a stored format.
 *
 * @param version of the format
 * @param columns the raw columns that the steps start from, of which a caller sends only those that the features need
 * @param rename the dataset's old column names to its new ones; a caller may use either
 * @param textLayouts how its training files were read; none for Parquet, for an import and in version 1
 * @param trainedOn the rows of the versions that it continues, and then its own; none for an import and in version 1
 * @param offset whether the last feature is no input of the trees, but the margin that they start from
 */
public record Manifest(
        int version,
        Schema columns,
        Map<String, String> rename,
        List<Step> steps,
        List<Feature> features,
        @Nullable Classes classes,
        RoundsServed rounds,
        Provenance provenance,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Layout> textLayouts,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<TrainedRows> trainedOn,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean offset,
        @Nullable PredictionIntervals intervals) {

    /** How much of an early-stopped predictor answers. */
    public enum RoundsServed {
        @JsonProperty("best")
        BEST,
        @JsonProperty("all")
        ALL;

        Rounds forForest() {
            return this == BEST ? Rounds.BEST : Rounds.ALL;
        }
    }

    public Manifest {
        requireNonNull(columns, "columns");
        requireNonNull(rounds, "rounds");
        requireNonNull(provenance, "provenance");
        rename = Map.copyOf(rename);
        steps = Step.forServing(List.copyOf(steps));
        features = List.copyOf(features);
        if (offset && features.size() < 2) {
            throw new IllegalArgumentException("An offset without a feature");
        }
        trainedOn = List.copyOf(requireNonNullElse(trainedOn, List.of()));
        textLayouts = List.copyOf(requireNonNullElse(textLayouts, List.of()));
    }

    /** The features that the predictor's own file has. */
    public List<Feature> predictorFeatures() {
        return offset ? features.subList(0, features.size() - 1) : features;
    }

    /** The columns that it was trained to predict, in the request's spelling. An import has none. */
    public List<String> labels() {
        return provenance.training() == null
                ? List.of()
                : provenance.training().request().labels();
    }
}
