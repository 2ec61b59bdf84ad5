package dev.coppice.driver.evaluate;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.training.ValueCounting;
import dev.coppice.executor.training.CountTask;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.table.Column;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lists the values of the segment columns, so that too many fail the job early, and every worker sizes its sums alike. */
final class SegmentValues {
    private SegmentValues() {}

    /** Each column's values, sorted. */
    static List<List<String>> find(EvaluatePlan plan, List<List<Split>> shares, Device device, Stages stages) {
        if (plan.segments().isEmpty()) {
            return List.of();
        }
        stages.report(JobEvent.phase("counting", 0.05));
        List<String> names = plan.segments().stream().map(Column::name).toList();
        Map<String, ValueCounts> counted = ValueCounting.total(
                stages,
                shares.stream()
                        .map(splits -> new Scan(plan.snapshot(), splits, List.of(), new Holdout.None()))
                        .map(scan -> new CountTask.Input(List.of(scan), names, EvaluateRequest.MAX_SEGMENTS, device))
                        .toList());
        List<List<String>> found = new ArrayList<>();
        int total = 0;
        for (Column column : plan.segments()) {
            ValueCounts counts = requireNonNull(counted.get(column.name()));
            List<String> values = ValueCounting.sorted(counts.train().keySet(), column.type());
            total += values.size();
            if (total > EvaluateRequest.MAX_SEGMENTS || counts.overflowed()) {
                throw invalidData(
                        "The columns in 'segments' may have %d values in all, and '%s' takes them past that. Leave it out, or group its values in a transform job."
                                .formatted(EvaluateRequest.MAX_SEGMENTS, column.name()));
            }
            found.add(values);
        }
        return found;
    }
}
