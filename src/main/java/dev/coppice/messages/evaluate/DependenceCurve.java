package dev.coppice.messages.evaluate;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A version's mean prediction when one feature is set to each of some values. This is a stored format.
 *
 * @param rows of the sample that each point averages over
 * @param otherCategories for a categorical feature, how many categories have no point
 */
public record DependenceCurve(
        String feature, int rows, @Nullable Integer otherCategories, List<DependencePoint> points) {
    /** It has a {@code value} or a {@code category}. {@code mean} holds a number for each of the model's values. */
    public record DependencePoint(
            @Nullable Double value, @Nullable String category, List<Double> mean) {}
}
