package dev.coppice.executor.evaluate;

import dev.coppice.lib.xgboost.GroupedScores;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.RowSubsets;
import dev.coppice.messages.evaluate.EvaluateResult;
import java.util.Arrays;
import java.util.List;

/**
 * What the rows of one segment, or all the rows, came to. Adding changes it in place.
 *
 * @param outcomes the rows by {@link ScoredRows.Outcome}
 */
public record SegmentSums(long[] outcomes, List<GroupedScores> versions) {
    /** {@code segments} is how many share the memory. */
    static SegmentSums empty(List<Measure> measures, int outputs, int segments) {
        return new SegmentSums(
                new long[ScoredRows.Outcome.values().length],
                measures.stream()
                        .map(measure -> GroupedScores.empty(measure, outputs, segments * measures.size()))
                        .toList());
    }

    @SuppressWarnings("EnumOrdinal") // The counts never outlive the job.
    void add(ScoredRows batch, int[] rows) {
        for (int row : rows) {
            outcomes[batch.outcomes()[row].ordinal()]++;
        }
        int[] measured = batch.measured(rows);
        if (measured.length > 0) {
            int[] groups = RowSubsets.take(batch.groups(), measured);
            for (int i = 0; i < versions.size(); i++) {
                versions.get(i).add(RowSubsets.take(batch.versions().get(i), measured), groups);
            }
        }
    }

    public void merge(SegmentSums other) {
        Arrays.setAll(outcomes, i -> outcomes[i] + other.outcomes[i]);
        for (int i = 0; i < versions.size(); i++) {
            versions.get(i).merge(other.versions.get(i));
        }
    }

    public EvaluateResult.EvaluatedRows rows() {
        return new EvaluateResult.EvaluatedRows(Arrays.stream(outcomes).sum(), outcomes[0], outcomes[1], outcomes[2]);
    }
}
