package dev.coppice.lib.model;

import dev.coppice.lib.error.Checks;
import java.util.List;
import java.util.Map;

/** What an XGBoost objective means for the rest of a request. */
public final class Objectives {
    public static final String REGRESSION = "reg:squarederror";
    public static final String BINARY = "binary:logistic";
    public static final String MULTICLASS = "multi:softprob";
    public static final String RANKING = "rank:ndcg";
    public static final String SURVIVAL = "survival:aft";

    /** What a model's outputs are, and so how they are measured. */
    public enum Kind {
        REGRESSION,
        BINARY,
        MULTICLASS,
        /** A probability for each of several labels. */
        MULTILABEL,
        /** Scores that order the rows of a group. */
        RANKING,
        /** A time to an event, which may be censored. */
        SURVIVAL;

        /** Whether each row is of one class. */
        public boolean hasClasses() {
            return this == BINARY || this == MULTICLASS;
        }
    }

    private Objectives() {}

    /** The kind of a model with these parameters, which name its objective. */
    public static Kind kind(Map<String, Object> params) {
        return switch (String.valueOf(params.get("objective"))) {
            case BINARY -> labels(params) > 1 ? Kind.MULTILABEL : Kind.BINARY;
            case MULTICLASS -> Kind.MULTICLASS;
            case SURVIVAL -> Kind.SURVIVAL;
            case String other -> other.startsWith("rank:") ? Kind.RANKING : Kind.REGRESSION;
        };
    }

    private static int labels(Map<String, Object> params) {
        return params.get("num_target") instanceof Integer count ? count : 1;
    }

    /** The rounds in which a random forest's trees are grown: four a round at most, since more would only take memory and delay a cancellation. */
    public static int forestRounds(int trees) {
        return trees / Integer.lowestOneBit(trees | 4);
    }

    /** The numbers in a row's prediction. */
    public static int outputs(Map<String, Object> params) {
        if (params.get("num_class") instanceof Integer classes) {
            return classes;
        }
        return params.get("quantile_alpha") instanceof List<?> quantiles ? quantiles.size() : labels(params);
    }

    public static boolean classifies(String objective) {
        return objective.equals(BINARY) || objective.equals(MULTICLASS);
    }

    /** Refuses constraints that count the features, when a column that their author may have counted is left out. */
    public static void checkNoPositions(Map<String, Object> params, String leftOut) {
        for (String name : List.of("monotone_constraints", "interaction_constraints")) {
            Checks.that(
                    params.get(name) == null || params.get(name) instanceof Map,
                    "params.%s goes by the features' positions, and '%s' is left out of the default ones. List them in 'features'."
                            .formatted(name, leftOut));
        }
    }
}
