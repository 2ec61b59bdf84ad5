package dev.coppice.messages.evaluate;

import java.util.List;

/**
 * A regression's labels less its predictions. This is a stored format.
 *
 * @param byPrediction up to ten bins of about equally many rows, from the lowest predictions to the highest
 */
public record ResidualReport(
        double mean,
        double stddev,
        double min,
        double max,
        List<ResidualQuantile> quantiles,
        List<ResidualBin> byPrediction) {
    public record ResidualQuantile(double quantile, double value) {}

    /** {@code predicted} and {@code residual} are means. */
    public record ResidualBin(long rows, double predicted, double residual, double rmse) {}
}
