package dev.coppice.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.error.Suggestions;
import dev.coppice.frame.ValueCounts;
import dev.coppice.model.Classes;
import dev.coppice.pipeline.Label;
import dev.coppice.spec.Objectives;
import dev.coppice.spec.TrainTask;
import dev.coppice.table.Column;
import dev.coppice.table.ColumnType;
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
 */
record Target(
        Map<String, Object> params, Label label, @Nullable Classes classes) {
    static final int MAX_CLASSES = 1000;

    /** How many distinct labels must be counted to settle the target: 0 for none. */
    static int labelsToCount(TrainTask task) {
        Object objective = task.params().get("objective");
        if (objective != null) {
            return Objectives.classifies(objective.toString()) ? MAX_CLASSES : 0;
        }
        // A third value shows that a number is not just 0 or 1, which most files do in their first rows.
        return isNumber(task.label()) && !task.params().containsKey("num_class") ? 2 : MAX_CLASSES;
    }

    /** @param counts of the label, over training and validation rows, if {@link #labelsToCount} asked for any */
    static Target of(TrainTask task, @Nullable ValueCounts counts) {
        Map<String, Object> params = new LinkedHashMap<>(task.params());
        Column column = task.label();
        List<String> names = counts == null
                ? List.of()
                : Vocabularies.sorted(
                        Stream.concat(counts.train().keySet().stream(), counts.validation().keySet().stream())
                                .toList(),
                        column.type());
        if (counts == null || (labelsToCount(task) == 2 && !isZeroOrOne(counts, names))) {
            params.putIfAbsent("objective", Objectives.REGRESSION);
            Objectives.checkNoBinaryOptions(task.request(), String.valueOf(params.get("objective")));
            checkClassCount(params, 1, column);
            return new Target(params, new Label(column.name(), null), null);
        }
        checkClasses(column, counts, names);
        params.putIfAbsent("objective", names.size() == 2 ? Objectives.BINARY : Objectives.MULTICLASS);
        checkClassCount(params, names.size(), column);
        if (Objectives.MULTICLASS.equals(params.get("objective"))) {
            Objectives.checkNoBinaryOptions(task.request(), Objectives.MULTICLASS);
            params.put("num_class", names.size());
            return new Target(params, new Label(column.name(), names), new Classes(column.type(), names, null, null));
        }
        params.remove("num_class");
        Classes classes = binary(task, names);
        return new Target(params, new Label(column.name(), classes.byCode()), classes);
    }

    private static Classes binary(TrainTask task, List<String> names) {
        if (names.size() > 2) {
            throw invalid("the objective is binary, but the label '%s' has %d classes. Leave the objective out, or use"
                            .formatted(task.label().name(), names.size())
                    + " reg:logistic for a label that is a probability.");
        }
        String positive = requireNonNullElse(task.request().positiveClass(), names.getLast());
        if (!names.contains(positive)) {
            throw invalid(
                    "'positiveClass' is '" + positive + "', which no row has. " + Suggestions.hint(positive, names));
        }
        return new Classes(task.label().type(), names, positive, task.threshold());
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

    private static boolean isNumber(Column column) {
        return column.type() == ColumnType.INTEGER || column.type() == ColumnType.DOUBLE;
    }

    private static CoppiceException invalid(String reason) {
        return new CoppiceException(ErrorCode.INVALID_DATA, "Cannot train: " + reason);
    }
}
