package dev.coppice.spec;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import dev.coppice.pipeline.Step;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@code train} job. What is null was left to its default. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NONE) // Within another job it needs no type.
public record TrainRequest(
        String type,
        String dataset,
        String model,
        @Nullable String label,
        @Nullable String pipeline,
        @Nullable List<Step> steps,
        @Nullable String savePipeline,
        @Nullable List<String> features,
        @Nullable List<String> exclude,
        @Nullable List<String> categorical,
        @Nullable Algorithm algorithm,
        @JsonSetter(contentNulls = Nulls.SKIP) @Nullable Map<String, Object> params,
        @Nullable Integer rounds,
        @Nullable Integer earlyStoppingRounds,
        @Nullable Validation validation,
        @Nullable String positiveClass,
        @Nullable Double threshold,
        @Nullable OnMissingLabel onMissingLabel,
        @Nullable Promotion promote,
        @Nullable Device device,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest, PipelineUser {

    public enum Algorithm {
        @JsonProperty("xgboost")
        XGBOOST,
        @JsonProperty("randomForest")
        RANDOM_FOREST,
        @JsonProperty("kmeans")
        KMEANS
    }

    public enum OnMissingLabel {
        @JsonProperty("fail")
        FAIL,
        @JsonProperty("drop")
        DROP
    }

    /** The alias that is moved to the new version. */
    public record Promotion(String alias) {
        public Promotion {
            Names.checkedAlias(alias);
        }
    }

    public TrainRequest {
        Checks.that(type == null || type.equals("train"), "'train.type' can only be 'train'.");
        type = "train";
        Names.checked(dataset, "dataset");
        Names.checked(model, "model");
        Checks.that(label != null || algorithm == Algorithm.KMEANS, "'label' is required: name the column to predict.");
        Checks.positive(rounds, "rounds");
        Checks.positive(earlyStoppingRounds, "earlyStoppingRounds");
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
        Checks.that(
                threshold == null || (threshold > 0 && threshold < 1),
                "'threshold' is a probability, so it must lie between 0 and 1.");
    }

    @Override
    public List<String> inputs() {
        String other = validation == null ? null : validation.dataset();
        return other == null || other.equals(dataset) ? List.of(dataset) : List.of(dataset, other);
    }

    @Override
    public Class<TrainResult> resultType() {
        return TrainResult.class;
    }
}
