package dev.coppice.driver.training;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.forest.format.XgboostObjective;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.xgboost.RandomForest;
import dev.coppice.messages.training.ClassWeights;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.TrainPlan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a model predicts: its objective, and for a classifier its classes.
 *
 * @param params the task's parameters, with the objective and the number of classes settled
 * @param classWeights by the classes' codes, or none
 */
record Target(
        Map<String, Object> params, Label label, @Nullable Classes classes, List<Double> classWeights) {
    static final int MAX_CLASSES = 1000;
    private static final Set<String> FLAGS = Set.of("0", "1", "false", "true");

    /** How many distinct labels must be counted to settle the target: 0 for none. */
    static int labelsToCount(TrainPlan trainPlan) {
        Object objective = trainPlan.params().get("objective");
        if (trainPlan.labels().size() > 1) {
            return objective == null ? 2 : 0;
        }
        if (objective != null) {
            return Objectives.classifies(objective.toString()) ? MAX_CLASSES : 0;
        }
        // A third value shows that a number is not just 0 or 1, which most files do in their first rows.
        return trainPlan.requireLabel().type().isIntegerOrDouble()
                        && !trainPlan.params().containsKey("num_class")
                ? 2
                : MAX_CLASSES;
    }

    /** {@code byLabel} are over training and validation rows, if {@link #labelsToCount} asked for any. */
    static Target of(TrainPlan trainPlan, Map<String, ValueCounts> byLabel) {
        Map<String, Object> params = new LinkedHashMap<>(trainPlan.params());
        if (trainPlan.labels().size() > 1) {
            boolean flags = byLabel.values().stream()
                    .allMatch(counts -> !counts.overflowed() && values(counts).allMatch(FLAGS::contains));
            params.putIfAbsent("objective", flags ? Objectives.BINARY : Objectives.REGRESSION);
            trainPlan.request().checkOptions(params);
            return new Target(params, trainPlan.label(null), null, List.of());
        }
        Column column = trainPlan.requireLabel();
        ValueCounts counts = byLabel.get(column.name());
        List<String> names = counts == null ? List.of() : classNames(trainPlan, counts);
        params.putIfAbsent(
                "objective",
                names.isEmpty()
                        ? Objectives.REGRESSION
                        : names.size() == 2 ? Objectives.BINARY : Objectives.MULTICLASS);
        trainPlan.request().checkOptions(params);
        checkClassCount(params, Math.max(1, names.size()), column);
        Classes classes = null;
        if (Objectives.MULTICLASS.equals(params.get("objective"))) {
            params.put("num_class", names.size());
            classes = new Classes(column.type(), names, null, null);
        } else if (!names.isEmpty()) {
            params.remove("num_class");
            classes = binary(trainPlan, names);
        }
        if (params.containsKey("trees")) {
            RandomForest.addDefaults(params, trainPlan.features().size());
        }
        if (trainPlan.sides().containsKey(SideColumn.OFFSET) && trainPlan.parent() == null) {
            // XGBoost ignores the base score of rows that have an offset. With this one, an exported model takes a
            // missing offset for 0.
            params.putIfAbsent(
                    "base_score",
                    XgboostObjective.named(String.valueOf(params.get("objective")), new int[3])
                            .neutralBaseScore());
        }
        return classes == null
                ? new Target(params, trainPlan.label(null), null, List.of())
                : new Target(
                        params,
                        trainPlan.label(classes.byCode()),
                        classes,
                        classWeights(trainPlan.request().classWeights(), classes, requireNonNull(counts)));
    }

    private static List<Double> classWeights(@Nullable ClassWeights asked, Classes classes, ValueCounts counts) {
        return switch (asked) {
            case null -> List.of();
            case ClassWeights.Balanced _ -> {
                double even = counts.train().values().stream()
                        .mapToLong(Long::longValue)
                        .average()
                        .orElse(1);
                yield classes.byCode().stream()
                        .map(name -> even / Math.max(1, counts.train().getOrDefault(name, 0L)))
                        .toList();
            }
            case ClassWeights.ByName(Map<String, Double> weights) -> {
                for (String name : weights.keySet()) {
                    if (!classes.names().contains(name)) {
                        throw invalid("'classWeights' names '" + name + "', which no row has. "
                                + Suggestions.hint(name, classes.names()));
                    }
                }
                yield classes.byCode().stream()
                        .map(name -> weights.getOrDefault(name, 1.0))
                        .toList();
            }
        };
    }

    /** The classes, sorted; none if the label is a quantity. */
    private static List<String> classNames(TrainPlan trainPlan, ValueCounts counts) {
        ParentVersion parent = trainPlan.parent();
        if (parent != null) {
            checkKnown(counts, parent.classes(), "the data", parent.reference());
            return parent.classes();
        }
        List<String> names = ValueCounting.sorted(
                values(counts).toList(), trainPlan.requireLabel().type());
        if (labelsToCount(trainPlan) == 2 && !isZeroOrOne(counts, names)) {
            return List.of();
        }
        checkClasses(trainPlan.requireLabel(), counts, names);
        return names;
    }

    /** Refuses labels that are none of a model's classes, and that would otherwise pass for missing. */
    static void checkKnown(ValueCounts counts, List<String> classes, String foundIn, String knownFrom) {
        if (counts.overflowed()) {
            throw invalid("the label has more than %d values in %s, and %s has %d classes."
                    .formatted(MAX_CLASSES, foundIn, knownFrom, classes.size()));
        }
        values(counts)
                .filter(value -> !classes.contains(value))
                .sorted()
                .findFirst()
                .ifPresent(value -> {
                    throw invalid(
                            "the label is '%s' in some rows of %s, which is not a class of %s. %s Fix it with a 'derive' step, or 'filter' those rows out."
                                    .formatted(value, foundIn, knownFrom, Suggestions.hint(value, classes)));
                });
    }

    private static Stream<String> values(ValueCounts counts) {
        return Stream.concat(counts.train().keySet().stream(), counts.validation().keySet().stream());
    }

    private static Classes binary(TrainPlan trainPlan, List<String> names) {
        if (names.size() > 2) {
            throw invalid("the objective is binary, but the label '%s' has %d classes. Leave the objective out, or use"
                            .formatted(trainPlan.requireLabel().name(), names.size())
                    + " reg:logistic for a label that is a probability.");
        }
        String positive = requireNonNullElse(trainPlan.positiveClass(), names.getLast());
        if (!names.contains(positive)) {
            throw invalid(
                    "'positiveClass' is '" + positive + "', which no row has. " + Suggestions.hint(positive, names));
        }
        return new Classes(trainPlan.requireLabel().type(), names, positive, trainPlan.threshold());
    }

    private static void checkClasses(Column label, ValueCounts counts, List<String> names) {
        if (counts.overflowed() || names.size() > MAX_CLASSES) {
            throw invalid("the label '%s' has more than %d classes. If it is a quantity, cast it to double and use a"
                            .formatted(label.name(), MAX_CLASSES)
                    + " regression objective.");
        }
        if (names.isEmpty()) {
            throw invalid("no row that passes the steps has a value for the label '" + label.name() + "'.");
        }
        if (names.size() == 1) {
            throw invalid("the label '%s' is '%s' in every row.".formatted(label.name(), names.getFirst()));
        }
    }

    private static void checkClassCount(Map<String, Object> params, int classes, Column label) {
        if (params.get("num_class") instanceof Integer given && given != classes) {
            String found =
                    classes == 1 ? "the objective regresses" : "'" + label.name() + "' has " + classes + " classes";
            throw invalid("params.num_class is " + given + ", but " + found + ". Leave it out.");
        }
    }

    private static boolean isZeroOrOne(ValueCounts counts, List<String> names) {
        return !counts.overflowed() && !names.isEmpty() && Set.of("0", "1").containsAll(names);
    }

    private static CoppiceException invalid(String reason) {
        return invalidData("Cannot train: " + reason);
    }
}
