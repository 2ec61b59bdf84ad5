package dev.coppice.driver.evaluate;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.executor.training.CountTask;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ValueCounts;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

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
        List<CountTask.Output> outputs = stages.run(
                new CountTask(),
                shares.stream()
                        .map(splits -> new Scan(plan.snapshot(), splits, List.of(), new Holdout.None()))
                        .map(scan -> new CountTask.Input(List.of(scan), names, EvaluateRequest.MAX_SEGMENTS, device))
                        .toList());
        List<List<String>> found = new ArrayList<>();
        int total = 0;
        for (Column column : plan.segments()) {
            List<ValueCounts> counts = outputs.stream()
                    .map(output -> requireNonNull(output.counts().getFirst().get(column.name())))
                    .toList();
            List<String> values = counts.stream()
                    .flatMap(each -> each.train().keySet().stream())
                    .distinct()
                    .sorted(order(column.type()))
                    .toList();
            total += values.size();
            if (total > EvaluateRequest.MAX_SEGMENTS || counts.stream().anyMatch(ValueCounts::overflowed)) {
                throw invalidData(
                        "The columns in 'segments' may have %d values in all, and '%s' takes them past that. Leave it out, or group its values in a transform job."
                                .formatted(EvaluateRequest.MAX_SEGMENTS, column.name()));
            }
            found.add(values);
        }
        return found;
    }

    private static Comparator<String> order(ColumnType type) {
        return switch (type) {
            case INTEGER -> Comparator.comparingLong(Long::parseLong);
            case DOUBLE -> Comparator.comparingDouble(Cells::parseDouble);
            default -> Comparator.naturalOrder();
        };
    }
}
