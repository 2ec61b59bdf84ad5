package dev.coppice.service.jobs.evaluate;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Provenance;
import dev.coppice.service.serving.StoredModel;
import java.util.List;

/** Refuses versions whose values cannot be measured against one label. */
final class ComparableVersions {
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

    private ComparableVersions() {}

    /** What all of them predict. */
    static Objectives.Kind kind(List<StoredModel> models) {
        StoredModel first = models.getFirst();
        for (StoredModel stored : models) {
            checkMeasurable(stored);
            Checks.that(
                    kindOf(stored) == kindOf(first),
                    "Cannot compare the versions in 'models': %s is %s, and %s is %s."
                            .formatted(
                                    first.reference(),
                                    named(kindOf(first)),
                                    stored.reference(),
                                    named(kindOf(stored))));
        }
        return kindOf(first);
    }

    private static void checkMeasurable(StoredModel stored) {
        Model model = stored.model();
        String refusal = "Cannot use " + stored.reference() + " in 'models': ";
        Checks.that(model.forest().isPresent(), refusal + "a k-means model has no label to be measured against.");
        String objective = model.predictor().objective();
        Checks.that(
                kindOf(stored) != Objectives.Kind.REGRESSION
                        || NOT_ESTIMATES.stream().noneMatch(objective::startsWith),
                refusal + "its objective, " + objective + ", gives neither probabilities nor estimates of the label.");
        Provenance.Training training = model.manifest().provenance().training();
        Checks.that(
                training == null || training.request().field("labelUpperBound", String.class) == null,
                refusal
                        + "its labels are censored, which a regression's metrics would misread. A 'score' job measures it.");
        int width = model.width(Output.VALUE);
        Checks.that(
                kindOf(stored) == Objectives.Kind.MULTICLASS || width == 1,
                refusal + "it gives " + width + " values a row, and there is one label.");
    }

    private static Objectives.Kind kindOf(StoredModel stored) {
        return stored.model().outputStage().kind();
    }

    private static String named(Objectives.Kind kind) {
        return switch (kind) {
            case REGRESSION, MULTILABEL, RANKING, SURVIVAL -> "a regression";
            case BINARY -> "a binary classifier";
            case MULTICLASS -> "a multiclass classifier";
        };
    }
}
