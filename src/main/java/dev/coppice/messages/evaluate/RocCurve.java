package dev.coppice.messages.evaluate;

import java.util.List;

/**
 * How well one class is told from the rest, at falling thresholds. The points give both the ROC curve and that of
 * precision by recall. This is a stored format.
 */
public record RocCurve(String label, List<RocPoint> points) {
    /** The rows in which the class's probability is at least {@code threshold}. */
    public record RocPoint(double threshold, double falsePositiveRate, double recall, double precision) {}
}
