package dev.coppice.forest.format;

import dev.coppice.forest.Link;
import dev.coppice.forest.Link.Kind;
import dev.coppice.forest.Refusals;

/** What an XGBoost objective does to the margins, and to the base score. */
record XgboostObjective(String name, Link link) {
    static XgboostObjective named(String name) {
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
            case "reg:quantileerror" -> Kind.SORT;
            default ->
                throw Refusals.unsupported(
                        "the objective " + Numerals.quote(name) + " is not supported", "Train it with another");
        };
        return new XgboostObjective(name, new Link(kind, 1));
    }

    /** @param baseScore one number for all outputs or, since XGBoost 3.1, a bracketed list */
    double[] intercepts(String baseScore, int outputs) {
        String[] scores = baseScore.replace("[", "").replace("]", "").split(",", outputs + 1);
        if (scores.length != 1 && scores.length != outputs) {
            throw Refusals.damaged("'base_score' does not have one number for each of " + outputs + " outputs");
        }
        double[] intercepts = new double[outputs];
        for (int output = 0; output < outputs; output++) {
            float score = (float) Numerals.real("base_score", scores[scores.length == 1 ? 0 : output]);
            intercepts[output] = switch (link.kind()) {
                case SIGMOID -> -Math.log(1 / score - 1);
                case EXP -> Math.log(score);
                default -> score;
            };
        }
        return intercepts;
    }
}
