package dev.coppice.lib.forest.format;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Link.Kind;
import dev.coppice.lib.forest.ModelErrors;

/** What an XGBoost objective does to the margins, and to the base score. */
public record XgboostObjective(String name, Link link) {
    private static final float EPSILON = (float) Link.LEAST_GAP;

    /** {@code version} is that of the XGBoost that trained the model: major, minor and patch. */
    public static XgboostObjective named(String name, int[] version) {
        Kind kind = switch (name) {
            case "reg:squarederror",
                    "reg:linear",
                    "reg:squaredlogerror",
                    "reg:pseudohubererror",
                    "reg:absoluteerror",
                    "binary:logitraw",
                    "rank:pairwise",
                    "rank:ndcg",
                    "rank:map" -> Kind.IDENTITY;
            case "reg:logistic", "binary:logistic" -> Kind.SIGMOID;
            case "count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft" -> Kind.EXP;
            case "binary:hinge" -> Kind.STEP;
            case "multi:softprob" -> Kind.SOFTMAX;
            case "multi:softmax" -> Kind.ARGMAX;
            // XGBoost has sorted each row's quantiles since 3.4.
            case "reg:quantileerror" -> version[0] == 3 && version[1] >= 4 ? Kind.SORT : Kind.IDENTITY;
            case "reg:expectileerror" -> Kind.GAPS;
            default ->
                throw ModelErrors.unsupported(
                        "the objective " + ModelErrors.quote(name) + " is not supported", "Train it with another");
        };
        return new XgboostObjective(name, new Link(kind, 1));
    }

    /** The margins of a base score: one number for all outputs or, since XGBoost 3.1, a bracketed list. */
    public double[] intercepts(String baseScore, int outputs) {
        String[] scores = baseScore.replace("[", "").replace("]", "").split(",", outputs + 1);
        if (scores.length != 1 && scores.length != outputs) {
            throw ModelErrors.damaged("'base_score' does not have one number for each of " + outputs + " outputs");
        }
        double[] intercepts = new double[outputs];
        float previous = 0;
        for (int output = 0; output < outputs; output++) {
            float score = (float) Numerals.real("base_score", scores[scores.length == 1 ? 0 : output]);
            intercepts[output] = switch (link.kind()) {
                case SIGMOID -> -Math.log(1 / Math.clamp(score, EPSILON, 1 - EPSILON) - 1);
                case EXP -> Math.log(score);
                case GAPS -> output == 0 ? score : inverseSoftplus(Math.max(score - previous - EPSILON, EPSILON));
                default -> score;
            };
            previous = score;
        }
        return intercepts;
    }

    /** The base score whose margin is 0. */
    public double neutralBaseScore() {
        return switch (link.kind()) {
            case SIGMOID -> 0.5;
            case EXP -> 1;
            default -> 0;
        };
    }

    private static double inverseSoftplus(double gap) {
        return gap + Math.log(-Math.expm1(-gap));
    }
}
