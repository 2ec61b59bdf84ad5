package dev.coppice.driver.evaluate;

import dev.coppice.executor.evaluate.EvaluateTask;
import dev.coppice.executor.evaluate.SegmentSums;
import dev.coppice.lib.xgboost.GroupedScores;
import dev.coppice.lib.xgboost.Jackknife;
import dev.coppice.messages.evaluate.DependenceCurve;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateResult;
import dev.coppice.messages.evaluate.LiftCurve;
import dev.coppice.messages.evaluate.RocCurve;
import dev.coppice.messages.evaluate.ShapSummary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the sums of all the workers into each version's metrics, and its differences from the first. */
final class EvaluationReport {
    private final EvaluatePlan plan;
    private final EvaluateTask.Output total;

    EvaluationReport(EvaluatePlan plan, EvaluateTask.Output total) {
        this.plan = plan;
        this.total = total;
    }

    /** {@code curves} has each version's. The metrics are those of {@code Scores}, and so a {@code score} job's. */
    List<EvaluateResult.VersionEvaluation> versions(
            List<List<DependenceCurve>> curves, Map<Integer, ShapSummary> shap) {
        List<EvaluateResult.SegmentMetrics> compared = compare(
                total.versions().stream().map(sums -> sums.scores().metrics()).toList(), total.overall());
        List<EvaluateResult.VersionEvaluation> versions = new ArrayList<>();
        for (int i = 0; i < compared.size(); i++) {
            EvaluateResult.SegmentMetrics own = compared.get(i);
            List<LiftCurve> lift =
                    Lift.curves(total.overall().versions().get(i), plan.truth().classes());
            List<RocCurve> roc =
                    Roc.curves(total.overall().versions().get(i), plan.truth().classes(), compared.size());
            versions.add(new EvaluateResult.VersionEvaluation(
                    own.model(),
                    own.version(),
                    plan.versions().get(i).trainedOnDataset(),
                    own.metrics(),
                    own.differences(),
                    total.versions().get(i).calibration().report(),
                    lift.isEmpty() ? null : lift,
                    roc.isEmpty() ? null : roc,
                    total.versions().get(i).residuals().report(),
                    plan.dependence() == null ? null : curves.get(i),
                    shap.get(i)));
        }
        return versions;
    }

    /** The segments that have rows. {@code values} has each column's. */
    List<EvaluateResult.SegmentEvaluation> segments(List<List<String>> values) {
        List<EvaluateResult.SegmentEvaluation> segments = new ArrayList<>();
        for (int column = 0; column < values.size(); column++) {
            List<String> names = values.get(column);
            for (int i = 0; i <= names.size(); i++) {
                SegmentSums sums = total.segments().get(column).get(i);
                if (sums.rows().read() > 0) {
                    segments.add(new EvaluateResult.SegmentEvaluation(
                            plan.segments().get(column).name(),
                            i < names.size() ? names.get(i) : null,
                            sums.rows(),
                            compare(
                                    sums.versions().stream()
                                            .map(GroupedScores::metrics)
                                            .toList(),
                                    sums)));
                }
            }
        }
        return segments;
    }

    private List<EvaluateResult.SegmentMetrics> compare(List<Map<String, Double>> metrics, SegmentSums sums) {
        List<Map<String, double[]>> replicates =
                sums.versions().stream().map(GroupedScores::replicates).toList();
        return IntStream.range(0, metrics.size())
                .mapToObj(i -> new EvaluateResult.SegmentMetrics(
                        plan.versions().get(i).model(),
                        plan.versions().get(i).version(),
                        metrics.get(i),
                        i == 0
                                ? null
                                : differences(
                                        metrics.get(i), replicates.get(i), metrics.getFirst(), replicates.getFirst())))
                .toList();
    }

    private static Map<String, EvaluateResult.MetricDifference> differences(
            Map<String, Double> metrics,
            Map<String, double[]> replicates,
            Map<String, Double> firstMetrics,
            Map<String, double[]> firstReplicates) {
        Map<String, EvaluateResult.MetricDifference> differences = new LinkedHashMap<>();
        metrics.forEach((name, value) -> {
            Double first = firstMetrics.get(name);
            if (first != null) {
                differences.put(name, interval(value - first, replicates.get(name), firstReplicates.get(name)));
            }
        });
        return differences;
    }

    private static EvaluateResult.MetricDifference interval(
            double difference, double @Nullable [] replicates, double @Nullable [] first) {
        double margin = replicates == null || first == null ? Double.NaN : Jackknife.margin(replicates, first);
        return Double.isFinite(margin)
                ? new EvaluateResult.MetricDifference(difference, difference - margin, difference + margin)
                : new EvaluateResult.MetricDifference(difference, null, null);
    }
}
