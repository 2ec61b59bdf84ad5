package dev.coppice.service.jobs.training;

import dev.coppice.lib.model.Objectives;
import dev.coppice.messages.training.TrainRequest;
import java.util.List;
import java.util.Map;

/** Which of XGBoost's parameters a random forest takes, and the defaults that do not depend on its rows. */
public final class ForestParameters {
    private static final List<String> TAKEN = ParameterRules.words(
            "trees max_depth max_leaves grow_policy min_child_weight gamma subsample colsample_bytree"
                    + " colsample_bylevel colsample_bynode seed max_bin max_cat_to_onehot max_cat_threshold"
                    + " max_cached_hist_node monotone_constraints interaction_constraints tree_method objective"
                    + " eval_metric num_class");

    private static final List<String> SHRINKING = ParameterRules.words("eta lambda alpha");
    private static final Map<String, String> SCIKIT_LEARN = Map.of(
            "max_features", "colsample_bynode, the share of the features that a split may choose from",
            "max_samples", "subsample, the share of the rows that a tree is grown on",
            "min_samples_leaf", "min_child_weight",
            "max_leaf_nodes", "max_leaves");
    private static final int MOST_TREES = 10_000;

    private ForestParameters() {}

    /** Whether it is one of those that pace boosting or shrink its leaves, which would bias a mean of trees. */
    public static boolean isDropped(String name) {
        return SHRINKING.contains(ParameterRules.canonical(name))
                || Parameters.namesRounds(name)
                || name.equals("early_stopping_rounds");
    }

    static String dropped(String field) {
        return field + " was dropped: a forest is the plain mean of its params.trees trees.";
    }

    /** Refuses scikit-learn's names, for which the nearest spelling would be another parameter. */
    static void checkName(String name) {
        String ours = SCIKIT_LEARN.get(name);
        if (ours != null) {
            throw Parameters.invalid("Unknown parameter '" + name + "' in params. Use " + ours + ".");
        }
    }

    /** Checks and completes the parameters, and gives the rounds in which the trees are grown. */
    static int settle(Map<String, Object> used, TrainRequest request, List<String> warnings) {
        if (request.rounds() != null) {
            warnings.add(dropped("'rounds'"));
        }
        if (request.earlyStoppingRounds() != null) {
            warnings.add(dropped("'earlyStoppingRounds'"));
        }
        used.keySet().stream()
                .filter(name -> !TAKEN.contains(ParameterRules.canonical(name)))
                .findFirst()
                .ifPresent(name -> {
                    throw Parameters.invalid(
                            "Cannot use params." + name + " with the algorithm randomForest. Leave it out"
                                    + (name.equals("scale_pos_weight") ? ", and name a 'weight' column." : "."));
                });
        String objective = used.getOrDefault("objective", Objectives.REGRESSION).toString();
        if (!objective.equals(Objectives.REGRESSION) && !Objectives.classifies(objective)) {
            throw Parameters.invalid("Cannot use the objective %s with the algorithm randomForest. Use %s, %s or %s."
                    .formatted(objective, Objectives.REGRESSION, Objectives.BINARY, Objectives.MULTICLASS));
        }
        int trees = (Integer) used.computeIfAbsent("trees", _ -> 100);
        if (trees > MOST_TREES) {
            throw Parameters.invalid(
                    "Cannot use " + trees + " for params.trees: it must be at most " + MOST_TREES + ".");
        }
        used.putIfAbsent("max_depth", 12);
        // The share of the rows that a bootstrap sample holds.
        used.putIfAbsent("subsample", 0.632);
        return Objectives.forestRounds(trees);
    }
}
