package dev.coppice.service.jobs.training;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.csv.TrainedReading;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.kmeans.KMeans;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.service.jobs.AbsentColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a {@code train} request against its datasets, and settles its defaults. It reads no rows. */
public final class TrainPlanner {
    private final List<Step> steps;
    private final Map<String, Snapshot> snapshots;
    private final @Nullable Continuation parent;

    /**
     * {@code steps} are all of the job's, with those of any saved pipeline or parent. {@code snapshots} has each of
     * the request's datasets.
     */
    public TrainPlanner(List<Step> steps, Map<String, Snapshot> snapshots, @Nullable Continuation parent) {
        this.steps = steps;
        this.snapshots = snapshots;
        this.parent = parent;
    }

    /** What the algorithm settles. */
    private record Learning(
            List<Column> labels,
            FeatureChoice choice,
            Map<String, Object> params,
            int rounds,
            int earlyStoppingRounds,
            List<String> warnings) {}

    /** The steps as the job is to fit them. */
    List<Step> steps(TrainPlan trainPlan) {
        return labelSteps(trainPlan.request(), trainPlan.snapshot()).steps();
    }

    private LabelSteps labelSteps(TrainRequest request, Snapshot snapshot) {
        if (steps.stream()
                .noneMatch(step -> (step instanceof Step.Fitted fitted ? fitted.step() : step) instanceof Step.Keyed)) {
            return new LabelSteps(steps, false, List.of());
        }
        Map<String, Object> params = request.algorithm() == TrainRequest.Algorithm.KMEANS
                ? Map.of()
                : new Parameters(request, parent == null ? Map.of() : parent.params()).used();
        return LabelSteps.of(
                steps,
                request,
                snapshot.schema(),
                params.containsKey("num_class") || Objectives.MULTICLASS.equals(params.get("objective")),
                request.rowDatasets()
                        .map(name -> requireNonNull(snapshots.get(name)))
                        .toList());
    }

    public TrainPlan plan(TrainRequest asked) {
        TrainRequest request = TaskChecks.withGroupsKept(parent == null ? asked : parent.inherit(asked));
        TaskChecks.checkAlgorithm(request);
        Snapshot registered = requireNonNull(snapshots.get(request.dataset()));
        Snapshot snapshot = parent == null ? registered : parent.retype(registered);
        boolean clusters = request.algorithm() == TrainRequest.Algorithm.KMEANS;
        Validation validation =
                requireNonNullElse(request.validation(), clusters ? Validation.NONE : Validation.DEFAULT);
        Holdout holdout = validation.holdout();
        LabelSteps settled = labelSteps(request, snapshot);
        Plan plan = Plan.compile(snapshot.schema(), settled.steps(), validation.anyFold());
        Map<SideColumn, Column> sides = sides(request, plan, asked.weight() == null);
        Learning learning = clusters ? centres(request, plan) : trees(request, plan);
        Column label = clusters ? null : learning.labels().getFirst();
        FeatureChoice choice = learning.choice();
        checkRoles(request, validation, learning.earlyStoppingRounds());
        List<Column> used = Stream.of(choice.features(), learning.labels(), sides.values())
                .flatMap(Collection::stream)
                .toList();
        checkReadable(snapshot, plan, used);
        AbsentColumns.check(snapshot, plan, label);
        return new TrainPlan(
                request,
                snapshot,
                validation.dataset() == null
                        ? null
                        : measuredOn("validation", validation.dataset(), snapshot, settled.steps(), used, label),
                request.test() == null
                        ? null
                        : measuredOn("test", request.test().dataset(), snapshot, settled.steps(), used, label),
                holdout,
                learning.labels(),
                sides.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, side -> side.getValue().name())),
                parent == null ? null : parent.parent(request, requireNonNull(label)),
                choice.features(),
                choice.categorical(),
                Map.of(),
                learning.params(),
                learning.rounds(),
                learning.earlyStoppingRounds(),
                requireNonNullElse(request.device(), Device.AUTO),
                requireNonNullElse(request.workers(), 1),
                settled.fitsOnLabel(),
                Stream.of(learning.warnings(), choice.warnings(), settled.warnings())
                        .flatMap(List::stream)
                        .toList());
    }

    private Learning trees(TrainRequest request, Plan plan) {
        List<Column> labels = request.labelNames().stream()
                .map(name -> label(plan, name, request.labels() == null ? "label" : "labels"))
                .toList();
        Parameters parameters = new Parameters(request, parent == null ? Map.of() : parent.params());
        Map<String, Object> params = new LinkedHashMap<>(parameters.used());
        TaskChecks.settle(request, labels, params);
        labels.forEach(label -> checkLabel(label, params, request));
        FeatureChoice choice = parent == null
                ? FeatureChoice.of(request, plan, labels)
                : parent.features(request, plan, labels.getFirst());
        if (params.get("monotone_constraints") instanceof Map<?, ?> signs) {
            params.put("monotone_constraints", choice.monotone(signs));
        }
        return new Learning(
                labels, choice, params, parameters.rounds(), parameters.earlyStoppingRounds(), parameters.warnings());
    }

    private static Learning centres(TrainRequest request, Plan plan) {
        ClusteringParameters parameters = new ClusteringParameters(request);
        FeatureChoice choice = FeatureChoice.ofNumbers(request, plan);
        KMeans.Settings settings = parameters.settings(choice.features().size());
        return new Learning(List.of(), choice, settings.params(), settings.maxIterations(), 0, parameters.warnings());
    }

    private static Column label(Plan plan, String name, String field) {
        Column label = plan.output().require(name, field);
        if (plan.isFitted(label.name())) {
            throw invalidRequest(
                    "Cannot predict '%s': a fitted step changes it, and predictions would not be in its own units. Leave it out of that step's 'columns'."
                            .formatted(label.name()));
        }
        return label;
    }

    private static Map<SideColumn, Column> sides(TrainRequest request, Plan plan, boolean inheritsWeight) {
        Map<SideColumn, Column> sides = new TreeMap<>();
        request.sideColumns().forEach((side, name) -> {
            Column column = side == SideColumn.WEIGHT
                    ? weight(plan, name, inheritsWeight)
                    : plan.output().require(name, side.field());
            if (side == SideColumn.GROUP
                    ? column.type() == ColumnType.UNSUPPORTED
                    : !column.type().isIntegerOrDouble()) {
                throw invalidRequest("Cannot use '%s' as the '%s': its type is %s."
                        .formatted(column.name(), side.field(), column.type()));
            }
            if (side == SideColumn.GROUP && plan.isLearntByKey(column.name())) {
                throw invalidRequest(
                        "Cannot use '%s' as the 'group': a step has encoded it. Give that step a 'suffix', so that it stays."
                                .formatted(column.name()));
            }
            sides.put(side, column);
        });
        return sides;
    }

    private static Column weight(Plan plan, String name, boolean inherited) {
        if (inherited && plan.output().find(name).isEmpty()) {
            throw invalidRequest(
                    "The version in 'continueFrom' was trained with the weight '%s', which these rows lack. Name another 'weight', or set it to \"\" for none."
                            .formatted(name));
        }
        Column weight = plan.output().require(name, "weight");
        if (!weight.type().isIntegerOrDouble()) {
            throw invalidRequest("Cannot weigh rows by '%s': its type is %s. Derive a number from it."
                    .formatted(weight.name(), weight.type()));
        }
        return weight;
    }

    private static void checkLabel(Column label, Map<String, Object> params, TrainRequest request) {
        if (label.type() == ColumnType.TIMESTAMP || label.type() == ColumnType.UNSUPPORTED) {
            throw invalidRequest("Cannot predict '%s': its type is %s. Derive a number, a string or a boolean from it."
                    .formatted(label.name(), label.type()));
        }
        Object objective = params.get("objective");
        if (objective == null) {
            checkUnsettled(label, params, request);
            return;
        }
        if (label.type() == ColumnType.STRING && !Objectives.classifies(objective.toString())) {
            throw invalidRequest(
                    "Cannot use the objective %s: the label '%s' is a string. Leave the objective out, or cast"
                                    .formatted(objective, label.name())
                            + " the label.");
        }
        request.checkOptions(params);
    }

    /** The rows will settle the objective. What suits none that this label can have is refused now. */
    private static void checkUnsettled(Column label, Map<String, Object> params, TrainRequest request) {
        List<String> possible = new ArrayList<>(List.of(Objectives.BINARY));
        if (label.type().isIntegerOrDouble()) {
            possible.add(Objectives.REGRESSION);
        }
        if (label.type() == ColumnType.STRING || params.containsKey("num_class")) {
            possible.add(Objectives.MULTICLASS);
        }
        List<CoppiceException> refusals = new ArrayList<>();
        for (String objective : possible) {
            try {
                Map<String, Object> settled = new HashMap<>(params);
                settled.put("objective", objective);
                request.checkOptions(settled);
                return;
            } catch (CoppiceException e) {
                refusals.add(e);
            }
        }
        throw refusals.getFirst();
    }

    /** Checks that the rows for training, for validation and for the test are there, and apart. */
    private void checkRoles(TrainRequest request, Validation validation, int earlyStoppingRounds) {
        TaskChecks.checkValidation(
                request,
                validation.dataset() != null || !(validation.holdout() instanceof Holdout.None),
                earlyStoppingRounds);
        String output = validation.output() == null ? null : validation.output().dataset();
        if (request.dataset().equals(output)) {
            throw invalidRequest("'validation.output' would replace the training dataset. Give it another name.");
        }
        if (output != null) {
            // The held-out rows are written with all of their columns.
            Snapshot snapshot = requireNonNull(snapshots.get(request.dataset()));
            var _ = snapshot.select(List.copyOf(snapshot.doubts().keySet()));
            if (request.folds() > 0) {
                TaskChecks.checkSavedFolds(snapshot.schema());
            }
        }
        if (request.test() != null
                && Arrays.asList(request.dataset(), validation.dataset(), output)
                        .contains(request.test().dataset())) {
            throw invalidRequest(
                    "'test' names '%s', which this job also uses for training or validation. A test needs rows of its own."
                            .formatted(request.test().dataset()));
        }
    }

    /** Refuses a column in doubt now, and not once a worker comes to read it. */
    private static void checkReadable(Snapshot snapshot, Plan plan, List<Column> used) {
        var _ = snapshot.select(used.stream()
                .flatMap(column -> plan.sources(column.name()).stream())
                .distinct()
                .toList());
    }

    /** Another dataset, its text read as the training dataset's is. The steps must give the columns that the job uses. */
    private Snapshot measuredOn(
            String role,
            String dataset,
            Snapshot training,
            List<Step> settled,
            List<Column> used,
            @Nullable Column label) {
        Snapshot snapshot =
                TrainedReading.of(training).retype(requireNonNull(snapshots.get(dataset)), training.schema());
        String place = "the " + role + " dataset '" + dataset + "'";
        Plan plan;
        try {
            plan = Plan.compile(snapshot.schema(), settled, new Holdout.All());
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "Cannot apply the steps to " + place + ". " + e.getMessage(), e);
        }
        checkTypes(used, "the training dataset", plan.output(), place);
        try {
            checkReadable(snapshot, plan, used);
            AbsentColumns.check(snapshot, plan, label);
        } catch (CoppiceException e) {
            throw new CoppiceException(e.code(), "Cannot measure on " + place + ". " + e.getMessage(), e);
        }
        return snapshot;
    }

    static void checkTypes(List<Column> wanted, String source, Schema schema, String place) {
        for (Column column : wanted) {
            ColumnType found = schema.require(column.name(), place).type();
            if (found != column.type()
                    && !(found.isIntegerOrDouble() && column.type().isIntegerOrDouble())) {
                throw invalidRequest("Column '%s' is %s in %s, but %s in %s. Set its type in 'types'."
                        .formatted(column.name(), column.type(), source, found, place));
            }
        }
    }
}
