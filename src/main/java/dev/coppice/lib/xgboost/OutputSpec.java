package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Threshold;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a model is to answer, and what is fitted to its held-out rows for that.
 *
 * @param labels the columns that it predicts
 * @param goal for the threshold, unless that is a number, which {@code classes} then holds
 * @param coverage of its prediction intervals, if it has any
 * @param metrics to measure beside those that its parameters ask for
 */
public record OutputSpec(
        List<String> labels,
        @Nullable Classes classes,
        boolean calibrate,
        @Nullable Threshold goal,
        @Nullable Double coverage,
        List<String> metrics) {
    /** The trees' own answers. */
    public static OutputSpec plain(List<String> labels, @Nullable Classes classes) {
        return new OutputSpec(labels, classes, false, null, null, List.of());
    }

    public OutputSpec measuring(List<String> more) {
        return new OutputSpec(labels, classes, calibrate, goal, coverage, more);
    }
}
