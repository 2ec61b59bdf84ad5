package dev.coppice.lib.model;

import dev.coppice.lib.forest.Matrix;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a regression's labels lie from its predictions. This is a stored format.
 *
 * @param coverage the share of the labels that the intervals are to hold
 * @param bands by rising prediction
 * @param least that a label can be, for an objective that takes no negative ones
 */
public record PredictionIntervals(
        double coverage, List<Band> bands, @Nullable Double least) {
    /**
     * What is added to some predictions for the ends of their intervals.
     *
     * @param upTo the greatest prediction of the band; null in the last
     */
    public record Band(@Nullable Double upTo, double lower, double upper) {}

    public PredictionIntervals {
        bands = List.copyOf(bands);
        if (bands.isEmpty()) {
            throw new IllegalArgumentException("Intervals without a band");
        }
    }

    public double lower(double prediction) {
        return bounded(prediction + band(prediction).lower());
    }

    public double upper(double prediction) {
        return bounded(prediction + band(prediction).upper());
    }

    /** Both ends for each row of a column of predictions. */
    public Matrix around(Matrix predictions) {
        Matrix ends = Matrix.allocate(predictions.precision(), predictions.rows(), 2);
        for (int row = 0; row < predictions.rows(); row++) {
            ends.set(row, 0, lower(predictions.get(row, 0)));
            ends.set(row, 1, upper(predictions.get(row, 0)));
        }
        return ends;
    }

    private double bounded(double end) {
        return least == null ? end : Math.max(least, end);
    }

    private Band band(double prediction) {
        for (Band band : bands) {
            if (band.upTo() != null && prediction <= band.upTo()) {
                return band;
            }
        }
        return bands.getLast();
    }
}
