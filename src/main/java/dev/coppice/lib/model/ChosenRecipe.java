package dev.coppice.lib.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job chose when its request left the parameters to it. This is a stored format.
 *
 * @param folds how many models each member is the mean of, each trained without one fold; 1 for a single model
 * @param outOfFold whether the validation metrics are of the training rows, each predicted by the models that left it out
 * @param members the heaviest first. One with no weight was tried, and is not in the model
 */
public record ChosenRecipe(int folds, boolean outOfFold, List<Member> members) {
    /**
     * One set of parameters.
     *
     * @param weight its share of the model's margins
     * @param loss its least RMSE or log loss on the rows that stopped it; null if nothing did
     */
    public record Member(
            Map<String, Object> params,
            int rounds,
            double weight,
            @Nullable Double loss) {}
}
