package dev.coppice.messages.evaluate;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.lib.dataset.BadRows;
import dev.coppice.lib.dataset.TextRows;
import dev.coppice.lib.model.Device;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.scoring.ScoreResult;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an {@code evaluate} job found. This is a stored format.
 *
 * @param classes a classifier's, in the order of its values. With two, the value is the probability of the second
 * @param confidence of every interval
 * @param versions in the request's order
 */
public record EvaluateResult(
        String dataset,
        String label,
        @Nullable List<String> classes,
        EvaluatedRows rows,
        BadRows badRows,
        @Nullable TextRows textRows,
        double confidence,
        List<VersionEvaluation> versions,
        List<SegmentEvaluation> segments,
        Device device,
        int workers,
        ScoreResult.Seconds seconds,
        List<String> warnings)
        implements JobResult {
    /**
     * Where the rows went. Every version is measured on the same ones.
     *
     * @param read the sum of the other three
     * @param missingLabel those whose label is missing, infinite or none of the classes
     * @param missingPrediction labelled ones for which some version gave no finite number
     */
    public record EvaluatedRows(long read, long measured, long missingLabel, long missingPrediction) {}

    /** A version's metric less the first version's. The bounds are left out where the rows are too few. */
    public record MetricDifference(
            double difference,
            @Nullable Double low,
            @Nullable Double high) {}

    /**
     * One version over all the rows. The first has no {@code differences}.
     *
     * @param trainedOnDataset whether training read these very files, so that the figures flatter it
     */
    public record VersionEvaluation(
            String model,
            int version,
            @Nullable Boolean trainedOnDataset,
            Map<String, Double> metrics,
            @Nullable Map<String, MetricDifference> differences,
            @Nullable CalibrationReport calibration,
            @Nullable List<LiftCurve> lift,
            @Nullable List<RocCurve> roc,
            @Nullable ResidualReport residuals,
            @Nullable List<DependenceCurve> partialDependence,
            @Nullable ShapSummary shap) {}

    /** The rows with one value of a column. {@code value} is null for those in which it is missing. */
    public record SegmentEvaluation(
            String column,

            @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable
            String value,

            EvaluatedRows rows,
            List<SegmentMetrics> versions) {}

    /** One version within a segment. */
    public record SegmentMetrics(
            String model,
            int version,
            Map<String, Double> metrics,
            @Nullable Map<String, MetricDifference> differences) {}
}
