package dev.coppice.messages.training;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.model.Validation;
import org.jspecify.annotations.Nullable;

/** What the default recipe may do with a job's validation rows. */
public enum RecipeRows {
    /** The request chose none, so on a small table they are dealt into the folds with the rest. */
    FREE,
    /** They only measure the model. */
    HELD_OUT,
    /** They are held out by group or by a condition, such as time. Random folds would leak across those, so these also stop the training. */
    STRUCTURED,
    /**
     * A step was fitted on the training rows' labels, so each of those rows has a part in the others' features. Validation
     * rows stop the training, and folds of the training rows never measure it.
     */
    ENCODED_BY_LABEL;

    /** Null for a request that the default recipe does not apply to. */
    public static @Nullable RecipeRows of(TrainRequest request) {
        boolean boosts = request.algorithm() == null || request.algorithm() == TrainRequest.Algorithm.XGBOOST;
        boolean bare = (request.params() == null || request.params().isEmpty())
                && request.rounds() == null
                && request.earlyStoppingRounds() == null;
        if (!boosts || !bare || request.continueFrom() != null) {
            return null;
        }
        return allowedBy(request);
    }

    /** What the request's validation allows, whatever its parameters. */
    public static RecipeRows allowedBy(TrainRequest request) {
        Validation validation = requireNonNullElse(request.validation(), Validation.DEFAULT);
        if (validation.groupBy() != null || validation.where() != null || validation.timeColumn() != null) {
            return STRUCTURED;
        }
        // A later promotion compares two versions on rows that neither was trained on.
        return validation.choosesRows() || validation.output() != null || request.promote() != null ? HELD_OUT : FREE;
    }
}
