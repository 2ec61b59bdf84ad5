package dev.coppice.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.forest.format.Rounds;
import dev.coppice.pipeline.Feature;
import dev.coppice.pipeline.Label;
import dev.coppice.pipeline.Recipe;
import dev.coppice.pipeline.Step;
import dev.coppice.table.Schema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All of a model but its predictor. This is a stored format.
 *
 * @param version of the format
 * @param columns the raw columns that the steps start from, of which a caller sends only those that the features need
 * @param rename the dataset's old column names to its new ones; a caller may use either
 */
public record Manifest(
        int version,
        Schema columns,
        Map<String, String> rename,
        List<Step> steps,
        List<Feature> features,
        @Nullable Classes classes,
        RoundsServed rounds,
        Provenance provenance) {

    public static final int VERSION = 1;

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
        steps = List.copyOf(steps);
        features = List.copyOf(features);
    }

    /** How the model makes its features, with this label beside them. */
    public Recipe recipe(@Nullable Label label) {
        return new Recipe(columns, rename, steps, features, label);
    }
}
