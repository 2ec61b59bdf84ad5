package dev.coppice.executor.tuning;

import dev.coppice.lib.xgboost.EarlyStopping;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How a segment of a trial ended.
 *
 *
 * @param rounds in the model that was scored
 * @param metrics of which the last one counts
 */
public record TrialScore(TrialSegment segment, int rounds, Map<String, Double> metrics, double seconds) {
    public Map.Entry<String, Double> last() {
        return new LinkedHashMap<>(metrics).lastEntry();
    }

    /** Lower is better, and NaN sorts last. */
    public double loss() {
        return EarlyStopping.loss(metrics);
    }
}
