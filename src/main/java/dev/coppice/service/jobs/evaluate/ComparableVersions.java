package dev.coppice.service.jobs.evaluate;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.model.Measurable;
import dev.coppice.lib.model.Objectives;
import dev.coppice.service.serving.StoredModel;
import java.util.List;

/** Refuses versions whose values cannot be measured against one label. */
final class ComparableVersions {
    private ComparableVersions() {}

    /** What all of them predict. */
    static Objectives.Kind kind(List<StoredModel> models) {
        StoredModel first = models.getFirst();
        for (int i = 0; i < models.size(); i++) {
            StoredModel stored = models.get(i);
            checkMeasurable(stored, "/models/" + i);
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

    private static void checkMeasurable(StoredModel stored, String pointer) {
        Measurable.obstacle(stored.model()).ifPresent(obstacle -> {
            throw invalidRequest("Cannot use " + stored.reference() + " in 'models': " + obstacle)
                    .at(pointer);
        });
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
