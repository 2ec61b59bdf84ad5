package dev.coppice.executor.evaluate;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.List;

/** One worker's part in an {@code evaluate} job: one pass over its share, in which every version scores every row. */
public record EvaluateTask() implements Task<EvaluateTask.Input, EvaluateTask.Output> {
    /** {@code segmentValues} holds those of each segment column, over all the workers. */
    public record Input(EvaluatePlan plan, List<Split> splits, List<List<String>> segmentValues, Device device) {}

    /** {@code segments} has a list for each column, whose last entry is for the missing values. */
    public record Output(
            SegmentSums overall,
            List<List<SegmentSums>> segments,
            List<VersionSums> versions,
            List<HashSample.Row> sample,
            ReadReport report) {}

    @Override
    public Output run(Input input, TaskContext context) {
        EvaluatePlan plan = input.plan();
        Scan scan = new Scan(
                plan.snapshot(),
                input.splits(),
                List.of(),
                new Holdout.None(),
                plan.versions().stream()
                        .map(EvaluatePlan.Version::bundle)
                        .distinct()
                        .toList());
        Plan rows = scan.compile();
        EvaluatedColumns columns = new EvaluatedColumns(plan, rows, input.segmentValues());
        try (FrameExecutor executor = context.executor(input.device());
                LoadedVersions versions = new LoadedVersions(plan.versions(), context.storage(), input.device())) {
            Evaluation evaluation = new Evaluation(plan, input.segmentValues(), columns, versions);
            return evaluation.output(executor.compute(scan, columns.results(), rows.kept(), batch -> {
                context.throwIfStopped();
                evaluation.add(batch);
            }));
        }
    }
}
