package dev.coppice.lib.model;

import dev.coppice.lib.forest.Output;
import java.util.List;
import java.util.Optional;

/** Tells the models whose values can be measured against one label, a row at a time, from those whose cannot. */
public final class Measurable {
    /** The starts of the objectives that give scores or class numbers, which a regression's metrics would misread. */
    private static final List<String> NOT_ESTIMATES = List.of(
            "binary",
            "multi",
            "rank",
            "lambdarank",
            "survival:cox",
            "Cox",
            "SurvivalAft",
            "PairLogit",
            "YetiRank",
            "Query",
            "GroupQuantile",
            "LambdaMart",
            "Stochastic",
            "LogLinQuantile");

    private Measurable() {}

    /** Why this model's cannot, as the end of a sentence. */
    public static Optional<String> obstacle(Model model) {
        Objectives.Kind kind = model.outputStage().kind();
        String objective = model.predictor().objective();
        Provenance.Training training = model.manifest().provenance().training();
        int width = model.width(Output.VALUE);
        if (model.forest().isEmpty()) {
            return Optional.of("a k-means model has no label to be measured against.");
        }
        if (model.manifest().labels().size() > 1) {
            return Optional.of("it predicts several labels, and only one can be measured here.");
        }
        if (kind == Objectives.Kind.REGRESSION && NOT_ESTIMATES.stream().anyMatch(objective::startsWith)) {
            return Optional.of(
                    "its objective, " + objective + ", gives neither probabilities nor estimates of the label.");
        }
        if (training != null && training.request().field("labelUpperBound", String.class) != null) {
            return Optional.of(
                    "its labels are censored, which a regression's metrics would misread. A 'score' job measures it.");
        }
        return kind == Objectives.Kind.MULTICLASS || width == 1
                ? Optional.empty()
                : Optional.of("it gives " + width + " values a row, and there is one label.");
    }
}
