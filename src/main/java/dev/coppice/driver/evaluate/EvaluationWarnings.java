package dev.coppice.driver.evaluate;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.executor.evaluate.EvaluateTask;
import dev.coppice.executor.evaluate.SegmentSums;
import dev.coppice.messages.evaluate.DependenceCurve;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateResult;
import java.util.ArrayList;
import java.util.List;

/** Says what an {@code evaluate} job's result leaves out, and why. */
final class EvaluationWarnings {
    private EvaluationWarnings() {}

    static List<String> of(
            EvaluatePlan plan, EvaluateTask.Output total, List<EvaluateResult.VersionEvaluation> versions) {
        List<String> warnings = new ArrayList<>();
        EvaluateResult.EvaluatedRows rows = total.overall().rows();
        boolean classifies = !plan.truth().classes().isEmpty();
        if (rows.missingLabel() > 0) {
            warnings.add("%d of the %d rows were not measured: the label '%s' is missing there, or is %s."
                    .formatted(
                            rows.missingLabel(),
                            rows.read(),
                            plan.truth().label(),
                            classifies ? "none of the versions' classes" : "infinite"));
        }
        if (rows.missingPrediction() > 0) {
            warnings.add("%d of the %d rows were not measured: a version's prediction is not finite there."
                    .formatted(rows.missingPrediction(), rows.read()));
        }
        if (rows.measured() == 0) {
            warnings.add("There are no metrics, since no row could be measured.");
        }
        for (EvaluateResult.VersionEvaluation version : versions) {
            String reference = version.model() + "@" + version.version();
            List<String> absent = plan.metrics().stream()
                    .filter(name -> !version.metrics().containsKey(name))
                    .toList();
            if (rows.measured() > 0 && !absent.isEmpty()) {
                warnings.add("Cannot compute %s for %s on these rows.".formatted(String.join(", ", absent), reference));
            }
            if (plan.shapRows() > 0 && rows.read() > 0 && version.shap() == null) {
                warnings.add(
                        "%s has no SHAP summary: its leaves are linear models, or no sampled row has finite values."
                                .formatted(reference));
            }
            for (DependenceCurve curve : requireNonNullElse(version.partialDependence(), List.<DependenceCurve>of())) {
                if (curve.points().isEmpty()
                        || curve.points().stream()
                                .anyMatch(point -> point.mean().isEmpty())) {
                    warnings.add(
                            "The partial dependence of %s on '%s' has gaps: the sample has no value of it, or a prediction is not finite."
                                    .formatted(reference, curve.feature()));
                }
            }
        }
        if (classifies && !isRanked(total.overall())) {
            warnings.add(
                    "auc and aucpr have no intervals: there are too many classes. Compare fewer versions at once.");
        }
        if (classifies && total.segments().stream().anyMatch(column -> !isRanked(column.getFirst()))) {
            warnings.add(
                    "The segments have no auc or aucpr: there are too many of them for so many classes and versions.");
        }
        if (plan.truth().classes().size() > Lift.MOST_CLASSES) {
            warnings.add("Lift and the ROC curves are left out above " + Lift.MOST_CLASSES + " classes.");
        }
        return warnings;
    }

    private static boolean isRanked(SegmentSums sums) {
        return sums.versions().getFirst().rankings().length > 0;
    }
}
