package dev.coppice.messages.evaluate;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A version's SHAP values over a sample of the rows. This is a stored format.
 *
 * @param rows those of the sample whose SHAP values are finite
 * @param features the strongest first
 */
public record ShapSummary(int rows, List<ShapFeature> features) {
    /**
     * One feature's part in the margins.
     *
     * @param meanAbs the mean of its absolute values, in which several classes count equally
     * @param groups the rows by their value of it. Only the strongest features have them
     */
    public record ShapFeature(
            String feature, double meanAbs, @Nullable List<ShapGroup> groups) {}

    /** The rows that have like values of a feature. {@code mean} holds their mean SHAP value for each margin. */
    public record ShapGroup(
            ShapGroupKind kind,
            @Nullable Double from,
            @Nullable Double to,
            @Nullable String category,
            int rows,
            List<Double> mean) {}

    public enum ShapGroupKind {
        /** The numbers from {@code from} to {@code to}, both included. */
        RANGE,
        CATEGORY,
        /** The categories that have no group of their own. */
        OTHER,
        /** What the model reads as missing. */
        MISSING;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
