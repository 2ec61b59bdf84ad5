package dev.coppice.messages.training;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Threshold;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.PipelineRequest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code train} job. What is null was left to its default. */
public record TrainRequest(
        String type,
        String dataset,
        String model,
        @Nullable String label,
        @Nullable List<String> labels,
        @Nullable String labelUpperBound,
        @Nullable String weight,
        @Nullable String offset,
        @Nullable String group,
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
        @Nullable Integer budgetSeconds,
        @Nullable String continueFrom,
        @Nullable Validation validation,
        @Nullable TestSet test,
        @Nullable String positiveClass,
        @Nullable Threshold threshold,
        @Nullable ClassWeights classWeights,
        @Nullable Boolean calibrate,
        @Nullable Intervals intervals,
        @Nullable OnMissingLabel onMissingLabel,
        @Nullable Promotion promote,
        @Nullable Device device,
        @Nullable Integer workers,
        @Nullable Integer timeoutSeconds,
        @Nullable Map<String, String> tags)
        implements JobRequest, PipelineRequest {

    private static final int MAX_LABELS = 256;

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

    /** Prediction intervals that are to hold this share of the labels. */
    public record Intervals(Double coverage) {
        public Intervals {
            Checks.that(
                    coverage != null && coverage >= 0.5 && coverage <= 0.999,
                    "'intervals.coverage' must be from 0.5 to 0.999, such as 0.9.");
        }
    }

    /** The dataset that the finished model is measured on. A bare name is read as one too. */
    public record TestSet(String dataset) {
        public TestSet {
            Names.checked(dataset, "test.dataset");
        }

        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        public static TestSet named(String dataset) {
            return new TestSet(dataset);
        }
    }

    /**
     * The alias that is moved to the new version.
     *
     * @param metric by which the new version must first be compared with the alias's present one
     * @param maxRegression by how much it may be worse, in the metric's own units
     * @param allowNewInputs whether it may take other inputs than the present version
     * @param allowNewOutputs whether it may predict something else
     * @param endCanary whether the move may end a canary
     */
    public record Promotion(
            String alias,
            @Nullable String metric,
            @Nullable Double maxRegression,
            @Nullable Boolean allowNewInputs,
            @Nullable Boolean allowNewOutputs,
            @Nullable Boolean endCanary) {
        public Promotion {
            Names.checkedAlias(alias);
            Checks.that(
                    !"inertia".equals(metric),
                    "Cannot promote by inertia: it falls as k grows, and changes with the features' scales. Leave 'promote.metric' out.");
            if (metric != null) {
                Metrics.checkKnown(metric, "promote.metric");
            }
            Checks.that(
                    maxRegression == null || metric != null,
                    "'promote.maxRegression' needs 'promote.metric', such as rmse or auc.");
            Checks.that(
                    maxRegression == null || Double.isFinite(maxRegression), "'promote.maxRegression' must be finite.");
        }
    }

    public TrainRequest {
        Checks.that(type == null || type.equals("train"), "'train.type' can only be 'train'.");
        type = "train";
        Names.checked(dataset, "dataset");
        Names.checked(model, "model");
        Checks.that(
                label != null || labels != null || continueFrom != null || algorithm == Algorithm.KMEANS,
                "'label' is required: name the column to predict.");
        Checks.positive(rounds, "rounds");
        Checks.positive(earlyStoppingRounds, "earlyStoppingRounds");
        Checks.positive(workers, "workers");
        Checks.positive(timeoutSeconds, "timeoutSeconds");
        Checks.positive(budgetSeconds, "budgetSeconds");
        Checks.that(labels == null || label == null, "Give 'label' or 'labels', and not both.");
        Checks.that(
                labels == null || (labels.size() >= 2 && labels.size() <= MAX_LABELS),
                "'labels' takes from 2 to " + MAX_LABELS + " columns. For one, use 'label'.");
    }

    /** Checks the training request within a job of another type. */
    public static void checkNested(@Nullable TrainRequest train, String type) {
        Checks.that(
                train != null,
                "'train' is required: give the training request to " + (type.equals("tune") ? "tune." : "time."));
        Checks.that(
                requireNonNull(train).timeoutSeconds() == null && train.tags() == null,
                "'timeoutSeconds' and 'tags' belong on the " + type + " job itself, not in 'train'.");
        Checks.that(
                train.budgetSeconds() == null,
                type.equals("tune")
                        ? "'budgetSeconds' belongs on the tune job itself, not in 'train'."
                        : "A sweep times a fixed amount of work. Leave 'train.budgetSeconds' out.");
    }

    /** Refuses options that a model with these parameters, which name its objective, could not honour. */
    public void checkOptions(Map<String, Object> params) {
        String objective = String.valueOf(params.get("objective"));
        Objectives.Kind kind = Objectives.kind(params);
        String found =
                ", and this model's objective is " + objective + (labels == null ? "." : ", for several labels.");
        if (promote != null && promote.metric() != null) {
            Metrics.checkMeasures(promote.metric(), "promote.metric", params);
        }
        boolean forest = algorithm == Algorithm.RANDOM_FOREST;
        if (forest) {
            Metrics.asked(params).forEach(name -> Metrics.checkMeasures(name, "a forest's params.eval_metric", params));
        }
        // Boosting has always taken a list here, and applies it to each class's margin.
        Object signs = params.get("monotone_constraints");
        Checks.that(
                !objective.equals(Objectives.MULTICLASS) || !(forest ? signs != null : signs instanceof Map),
                "Cannot use params.monotone_constraints with more than two classes: their probabilities cannot all rise together.");
        Checks.that(
                kind == Objectives.Kind.BINARY || (positiveClass == null && threshold == null),
                "'positiveClass' and 'threshold' are for a binary classifier" + found);
        Checks.that(kind.hasClasses() || classWeights == null, "'classWeights' is for a classifier" + found);
        Checks.that(kind.hasClasses() || !calibrates(), "'calibrate' is for a classifier" + found);
        Checks.that(
                intervals == null
                        || (kind == Objectives.Kind.REGRESSION
                                && Objectives.outputs(params) == 1
                                && !objective.equals("survival:cox")),
                "'intervals' is for a regression that predicts one number" + found);
        Checks.that(
                offset == null || (Objectives.outputs(params) == 1 && kind != Objectives.Kind.MULTICLASS),
                "'offset' is for a model with one margin" + found);
        Metrics.asked(params).stream()
                .filter(name -> !Metrics.suits(name, kind))
                .forEach(name -> Metrics.checkMeasures(name, "params.eval_metric", params));
    }

    /** The one label, or the several. */
    public List<String> labelNames() {
        return label == null ? requireNonNullElse(labels, List.of()) : List.of(label);
    }

    /** The columns that it names beside its labels and features. */
    public Map<SideColumn, String> sideColumns() {
        return new Label(List.of(), null, Map.of())
                .with(SideColumn.WEIGHT, weight)
                .with(SideColumn.OFFSET, offset)
                .with(SideColumn.UPPER_BOUND, labelUpperBound)
                .with(SideColumn.GROUP, group)
                .sides();
    }

    public boolean calibrates() {
        return Boolean.TRUE.equals(calibrate);
    }

    /** The goal for its threshold, unless it gives a number or nothing. */
    public @Nullable Threshold thresholdGoal() {
        return threshold instanceof Threshold.At ? null : threshold;
    }

    /** The folds of its cross-validation, or 0 for none. */
    public int folds() {
        return validation == null ? 0 : requireNonNullElse(validation.folds(), 0);
    }

    /** This request with another value in one field, or with none. */
    public TrainRequest with(String field, @Nullable Object value) {
        return Json.read(
                Json.write(Json.read(Json.write(this), ObjectNode.class).putPOJO(field, value)), TrainRequest.class);
    }

    @Override
    public List<String> inputs() {
        return Stream.concat(rowDatasets(), LookupStep.datasets(steps).stream())
                .distinct()
                .toList();
    }

    /** The datasets that it trains or measures on. */
    public Stream<String> rowDatasets() {
        return Stream.of(
                        dataset, validation == null ? null : validation.dataset(), test == null ? null : test.dataset())
                .filter(Objects::nonNull);
    }
}
