package dev.coppice.driver.predictionlog;

import dev.coppice.lib.xgboost.GroupedScores;
import dev.coppice.lib.xgboost.Jackknife;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.messages.predictionlog.PeriodMetrics.Estimate;

/** One metric with its standard error, over rows that are independent only from one routing group to the next. */
public final class MetricEstimator {
    private final String metric;
    private final GroupedScores scores;
    private long groups;
    private long lastGroup = -1;

    /** {@code measure} has just the one metric. */
    public MetricEstimator(Measure measure, int outputs) {
        metric = measure.metrics().getFirst();
        scores = GroupedScores.empty(measure, outputs, 1);
    }

    /** {@code rowGroups} are random numbers from 0, and a group's rows follow each other. Every row has a label. */
    public void add(Predicted rows, long[] rowGroups) {
        int[] parts = new int[rowGroups.length];
        for (int row = 0; row < parts.length; row++) {
            groups += rowGroups[row] == lastGroup ? 0 : 1;
            lastGroup = rowGroups[row];
            parts[row] = (int) (lastGroup % Jackknife.GROUPS);
        }
        if (parts.length > 0) {
            scores.add(rows, parts);
        }
    }

    public Estimate estimate() {
        double[] replicates = scores.replicates().get(metric);
        double error = replicates == null ? Double.NaN : Jackknife.standardError(replicates);
        return new Estimate(groups, scores.metrics().get(metric), Double.isFinite(error) ? error : null);
    }
}
