package dev.coppice.service.jobs.training;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ForestFeature;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.lib.model.Threshold;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepTimeZones;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.training.ClassWeights;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.service.serving.StoredModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The version in a request's {@code continueFrom}, and the checks that keep its trees' meaning as it is. */
public final class Continuation {
    private final Model model;
    private final Forest forest;
    private final Location bundle;
    private final String reference;
    private final Provenance.@Nullable Training training;

    public Continuation(StoredModel stored, TrainRequest request) {
        model = stored.model();
        bundle = stored.version().bundle();
        reference = stored.reference();
        training = model.manifest().provenance().training();
        forest = model.forest().orElseThrow(() -> refused("it is not a model of trees."));
        if (request.algorithm() == TrainRequest.Algorithm.RANDOM_FOREST || params().containsKey("trees")) {
            throw refused("a random forest cannot be added to. Train a new one with more trees.");
        }
        if (training == null) {
            checkImported();
        }
    }

    /** A library's file does not say how its categories were coded, or what several targets or quantiles were. */
    private void checkImported() {
        String objective = forest.objective();
        if (forest.library() != Library.XGBOOST) {
            throw refused("it is not an XGBoost model.");
        }
        if (forest.features().stream().anyMatch(ForestFeature::categorical)) {
            throw refused("it was imported, and has categorical features.");
        }
        if (!requireNonNull(ParameterRules.find("objective")).accepts().test(objective)
                || objective.equals("reg:quantileerror")
                || (forest.width(Output.VALUE) > 1 && !objective.equals(Objectives.MULTICLASS))) {
            throw refused("it was imported, with the objective %s and %d outputs."
                    .formatted(objective, forest.width(Output.VALUE)));
        }
    }

    /**
     * The request with the version's labels and side columns. It takes the version's weights, validation and whatever is fitted to
     * that, unless it has its own. An empty weight is none.
     */
    public TrainRequest inherit(TrainRequest request) {
        Manifest manifest = model.manifest();
        String offset = manifest.offset() ? manifest.features().getLast().name() : null;
        TrainRequest same = frozen(request, "offset", request.offset(), offset);
        if (training == null) {
            if (request.label() == null) {
                throw refused("it was imported, so 'label' is required.");
            }
            return same;
        }
        StoredRequest own = training.request();
        if (own.labels().isEmpty()) {
            throw refused("its bundle names no label.");
        }
        if (!request.labelNames().isEmpty()
                && !request.labelNames().stream()
                        .map(Schema::key)
                        .toList()
                        .equals(own.labels().stream().map(Schema::key).toList())) {
            throw refused(
                    "it predicts '%s', and the request's label is '%s'. Train a new model, or register the dataset with a 'rename'."
                            .formatted(String.join("', '", own.labels()), String.join("', '", request.labelNames())));
        }
        same = own.label() == null ? same.with("labels", own.labels()) : same.with("label", own.label());
        same = frozen(same, "group", request.group(), own.field("group", String.class));
        same = frozen(same, "labelUpperBound", request.labelUpperBound(), own.field("labelUpperBound", String.class));
        Validation asked = requireNonNullElse(request.validation(), Validation.DEFAULT);
        Validation inherited = asked.choosesRows() ? null : own.field("validation", Validation.class);
        // A number comes with the classes, and only a goal is sought anew.
        Threshold threshold = own.field("threshold", Threshold.class);
        return same.with(
                        "weight",
                        request.weight() == null
                                ? own.weight()
                                : request.weight().isEmpty() ? null : request.weight())
                .with(
                        "classWeights",
                        request.classWeights() == null
                                ? own.field("classWeights", ClassWeights.class)
                                : request.classWeights())
                .with(
                        "threshold",
                        request.threshold() != null || threshold instanceof Threshold.At
                                ? request.threshold()
                                : threshold)
                .with(
                        "calibrate",
                        request.calibrate() == null ? own.field("calibrate", Boolean.class) : request.calibrate())
                .with(
                        "intervals",
                        request.intervals() == null
                                ? own.field("intervals", TrainRequest.Intervals.class)
                                : request.intervals())
                .with(
                        "validation",
                        inherited == null || inherited.folds() != null
                                ? request.validation()
                                : inherited.withOutput(asked.output()));
    }

    private TrainRequest frozen(TrainRequest request, String field, @Nullable String asked, @Nullable String own) {
        if (asked != null && (own == null || !Schema.key(asked).equals(Schema.key(own)))) {
            throw refused("its '%s' is %s. Leave that out.".formatted(field, own == null ? "none" : "'" + own + "'"));
        }
        return request.with(field, own);
    }

    /** A dataset of text with its columns read as the version's were. */
    Snapshot retype(Snapshot dataset) {
        return model.inputs().reading().retype(dataset, model.manifest().columns());
    }

    /** The parameters that the job starts from. */
    Map<String, Object> params() {
        if (training != null) {
            return training.params();
        }
        return forest.objective().equals(Objectives.MULTICLASS)
                ? Map.of("objective", forest.objective(), "num_class", forest.width(Output.VALUE))
                : Map.of("objective", forest.objective());
    }

    /**
     * The version's steps with their state. If the request has any, it chooses its own rows: it either repeats the
     * version's other steps around its own choice, or has none, and its choice comes last.
     */
    public FittedPipeline pipeline(FittedPipeline requested) {
        List<Step> asked = requested.steps();
        List<Step> own = model.manifest().steps();
        List<Step> shaping =
                own.stream().filter(step -> !(step instanceof Step.RowChoosing)).toList();
        List<Step> steps = new ArrayList<>();
        if (asked.stream().allMatch(Step.RowChoosing.class::isInstance)) {
            steps.addAll(asked.isEmpty() ? own : shaping);
            steps.addAll(asked);
        } else if (training == null) {
            // These make the columns that an imported model starts from.
            steps.addAll(asked);
            steps.addAll(own);
        } else {
            Deque<Step> left = new ArrayDeque<>(shaping);
            asked.forEach(step -> steps.add(step instanceof Step.RowChoosing ? step : same(step, left.poll())));
            if (!left.isEmpty()) {
                throw otherSteps("lacks " + Json.write(unfitted(left.getFirst())));
            }
        }
        return new FittedPipeline(
                steps,
                Stream.concat(requested.archives().stream(), Stream.of(bundle)).toList());
    }

    /** A lookup that is repeated reads its dataset anew: new rows need new keys, and its columns mean what they did. */
    private Step same(Step asked, @Nullable Step own) {
        if (own != null
                && LookupStep.unread(asked).filter(unfitted(own)::equals).isPresent()) {
            return asked;
        }
        if (own == null
                || !(asked.equals(own)
                        || settledAs(unfitted(own), StepTimeZones.unpinned(asked))
                                .equals(unfitted(own)))) {
            throw otherSteps("differs at " + Json.write(unfitted(asked)));
        }
        return own;
    }

    /** The step with what the version's job had settled for it. */
    private static Step settledAs(Step own, Step asked) {
        if (asked instanceof Step.TargetEncode encode && own instanceof Step.TargetEncode settled) {
            return encode.orFor(settled.label(), settled.perClass());
        }
        return asked instanceof Step.GroupStats stats && own instanceof Step.GroupStats settled
                ? stats.orWith(settled.outOfFold())
                : asked;
    }

    private CoppiceException otherSteps(String difference) {
        return refused("its steps and their state are frozen, and the request " + difference
                + ". Leave the steps out, or change only filter, sample and dropMissing.");
    }

    private static Step unfitted(Step step) {
        return step instanceof Step.Fitted fitted ? fitted.step() : StepTimeZones.unpinned(step);
    }

    /** The version's features, which the request may only repeat. */
    FeatureChoice features(TrainRequest request, Plan plan, Column label) {
        List<Feature> own = model.manifest().predictorFeatures();
        List<Column> columns = own.stream()
                .map(feature -> new Column(feature.name(), feature.type()))
                .toList();
        List<String> categorical = own.stream()
                .filter(feature -> feature.categories() != null)
                .map(Feature::name)
                .toList();
        TrainPlanner.checkTypes(columns, reference, plan.output(), "the dataset '" + request.dataset() + "'");
        Set<String> keys = keys(columns);
        Set<String> excluded = keys(FeatureChoice.named(plan, request.exclude(), "exclude"));
        Set<String> named =
                request.features() == null ? keys : keys(FeatureChoice.named(plan, request.features(), "features"));
        if (!keys.equals(named.stream().filter(key -> !excluded.contains(key)).collect(Collectors.toSet()))
                || keys.contains(Schema.key(label.name()))
                || !categorical.stream()
                        .map(Schema::key)
                        .toList()
                        .containsAll(keys(FeatureChoice.named(plan, request.categorical(), "categorical")))) {
            throw refused(
                    "its features are frozen as %s, and the request's label, features, exclude or categorical would change them."
                            .formatted(own.stream().map(Feature::name).toList()));
        }
        return new FeatureChoice(columns, categorical, List.of());
    }

    private static Set<String> keys(List<Column> columns) {
        return columns.stream().map(column -> Schema.key(column.name())).collect(Collectors.toSet());
    }

    ParentVersion parent(TrainRequest request, Column label) {
        Classes classes = model.classes(label.type());
        String positive = classes == null ? null : classes.positive();
        if (positive != null && request.positiveClass() != null && !positive.equals(request.positiveClass())) {
            throw refused("it predicts the probability of '" + positive + "'. Leave 'positiveClass' out.");
        }
        return new ParentVersion(
                reference,
                bundle,
                forest.rounds(),
                model.manifest().predictorFeatures(),
                classes == null ? List.of() : classes.names(),
                positive,
                classes == null ? null : classes.threshold());
    }

    private CoppiceException refused(String reason) {
        return invalidRequest("Cannot continue from " + reference + ": " + reason);
    }
}
