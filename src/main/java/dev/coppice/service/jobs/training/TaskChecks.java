package dev.coppice.service.jobs.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.training.RecipeRows;
import dev.coppice.messages.training.TrainRequest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles what kind of model a request's columns ask for, and refuses the options that such a model cannot honour. */
final class TaskChecks {
    private TaskChecks() {}

    /** The request with the validation that a ranker needs. */
    static TrainRequest withGroupsKept(TrainRequest request) {
        String group = request.group();
        return group == null
                ? request
                : request.with(
                        "validation",
                        requireNonNullElse(request.validation(), Validation.DEFAULT)
                                .keepingGroups(group));
    }

    /** Adds the parameters that follow from the columns. */
    static void settle(TrainRequest request, List<Column> labels, Map<String, Object> params) {
        Checks.that(
                Stream.of(request.group(), request.labelUpperBound(), request.labels())
                                .filter(Objects::nonNull)
                                .count()
                        < 2,
                "'group', 'labelUpperBound' and 'labels' each ask for another kind of model. Keep one.");
        if (request.group() != null || request.labelUpperBound() != null) {
            params.putIfAbsent("objective", request.group() != null ? Objectives.RANKING : Objectives.SURVIVAL);
        }
        Object count = labels.size() > 1 ? params.putIfAbsent("num_target", labels.size()) : params.get("num_target");
        Checks.that(
                count == null || count.equals(labels.size()),
                "params.num_target is the number of 'labels'. Leave it out.");
        Objectives.Kind kind = Objectives.kind(params);
        paired(
                request.group(),
                "group",
                kind == Objectives.Kind.RANKING,
                "the objectives rank:ndcg, rank:map and rank:pairwise");
        paired(
                request.labelUpperBound(),
                "labelUpperBound",
                kind == Objectives.Kind.SURVIVAL,
                "the objective survival:aft");
        if (labels.size() > 1) {
            checkSeveral(labels, params);
        }
        if (request.calibrates()) {
            Checks.that(
                    request.offset() == null,
                    "Cannot use 'calibrate' with an 'offset': it would scale the offset too.");
            Checks.that(
                    !"multi_output_tree".equals(params.get("multi_strategy")),
                    "Cannot use 'calibrate' with params.multi_strategy multi_output_tree.");
        }
        Checks.that(
                request.classWeights() == null || !params.containsKey("scale_pos_weight"),
                "'classWeights' and params.scale_pos_weight do the same. Keep one.");
        Checks.that(
                request.group() == null
                        || request.promote() == null
                        || request.promote().metric() == null,
                "Cannot use 'promote.metric' for a ranker: the comparison does not bring a group's rows together. Give both versions one 'test' dataset.");
    }

    private static void paired(@Nullable String column, String field, boolean needed, String objectives) {
        Checks.that(column != null || !needed, "'%s' is required for %s.".formatted(field, objectives));
        Checks.that(
                column == null || needed, "'%s' is for %s. Leave params.objective out.".formatted(field, objectives));
    }

    private static void checkSeveral(List<Column> labels, Map<String, Object> params) {
        Checks.that(Set.copyOf(labels).size() == labels.size(), "'labels' names a column twice.");
        labels.forEach(label -> Checks.that(
                label.type() != ColumnType.STRING,
                "Cannot use the string column '" + label.name()
                        + "' in 'labels'. Derive a boolean or a number from it."));
        Object objective = params.get("objective");
        Checks.that(
                objective == null
                        || !(objective.equals(Objectives.MULTICLASS)
                                || objective.equals("reg:quantileerror")
                                || objective.equals("survival:cox")),
                "Cannot use 'labels' with the objective " + objective + ", which takes one label.");
    }

    /** Refuses what only boosted trees can do. */
    static void checkAlgorithm(TrainRequest request) {
        TrainRequest.Algorithm algorithm = requireNonNullElse(request.algorithm(), TrainRequest.Algorithm.XGBOOST);
        Map<String, Boolean> given = new TreeMap<>(Map.of(
                "labels", request.labels() != null,
                "labelUpperBound", request.labelUpperBound() != null,
                "offset", request.offset() != null,
                "group", request.group() != null,
                "calibrate", request.calibrates(),
                "budgetSeconds", request.budgetSeconds() != null));
        if (algorithm == TrainRequest.Algorithm.KMEANS) {
            given.putAll(Map.of(
                    "classWeights",
                    request.classWeights() != null,
                    "intervals",
                    request.intervals() != null,
                    "validation.folds",
                    request.folds() > 0));
        }
        given.forEach((field, present) -> Checks.that(
                !present || algorithm == TrainRequest.Algorithm.XGBOOST,
                "Cannot use '%s' with the algorithm %s."
                        .formatted(field, algorithm == TrainRequest.Algorithm.KMEANS ? "kmeans" : "randomForest")));
    }

    /** Refuses what needs held-out rows that the request does not give. {@code heldOut} is whether it has any, folds aside. */
    static void checkValidation(TrainRequest request, boolean heldOut, int earlyStoppingRounds) {
        boolean measured = heldOut || request.folds() > 0;
        Map<String, Boolean> needs = new TreeMap<>(Map.of(
                "earlyStoppingRounds", earlyStoppingRounds > 0,
                "calibrate", request.calibrates(),
                "intervals", request.intervals() != null,
                "threshold", request.thresholdGoal() != null,
                "budgetSeconds", request.budgetSeconds() != null));
        needs.forEach((field, needed) -> Checks.that(
                measured || !needed, "'" + field + "' needs validation rows, and this validation holds none out."));
        Checks.that(
                heldOut || request.promote() == null || request.promote().metric() == null,
                "'promote.metric' needs validation rows, and this validation holds none out"
                        + (measured ? " of the version." : "."));
        Checks.that(
                request.folds() == 0 || request.continueFrom() == null,
                "Cannot use 'validation.folds' with 'continueFrom': that version may have been trained on every fold.");
        Checks.that(
                request.budgetSeconds() == null || RecipeRows.of(request) != null,
                "'budgetSeconds' chooses 'params', 'rounds' and 'earlyStoppingRounds' for a new model. Leave those and 'continueFrom' out, or use a 'tune' job.");
        Checks.that(
                request.budgetSeconds() == null || request.folds() == 0,
                "Cannot use 'budgetSeconds' with 'validation.folds': each fold would choose another model. Use a 'tune' job.");
    }

    /** Refuses a dataset whose columns have the names that saved out-of-fold predictions take. */
    static void checkSavedFolds(Schema dataset) {
        for (String name : dataset.names()) {
            Checks.that(
                    !Schema.key(name).matches(Validation.FOLD_COLUMN + "|prediction(_.*)?"),
                    "Cannot save 'validation.output': the folds and their predictions take names such as '" + name
                            + "'. Register the dataset with a 'rename'.");
        }
    }
}
