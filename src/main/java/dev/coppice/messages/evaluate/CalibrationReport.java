package dev.coppice.messages.evaluate;

import java.util.List;

/**
 * How often what a classifier predicts comes true: the positive class, or with more than two the likeliest one. This is
 * a stored format.
 *
 * @param error the mean distance between {@code predicted} and {@code observed}, with each bin counted by its rows
 * @param bins those that have rows
 */
public record CalibrationReport(double predicted, double observed, double error, List<CalibrationBin> bins) {
    /** The rows whose probability is at least {@code from} and below {@code to}. The last bin also holds 1. */
    public record CalibrationBin(double from, double to, long rows, double predicted, double observed) {}
}
