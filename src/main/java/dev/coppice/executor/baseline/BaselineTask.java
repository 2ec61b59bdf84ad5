package dev.coppice.executor.baseline;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.messages.baseline.BaselinePlan;
import java.util.List;

/** One worker's part in a {@code baseline} job. Only the sampled rows leave its device, and the CPU scores those few. */
public record BaselineTask() implements Task<BaselineTask.Input, BaselineTask.Output> {
    public record Input(BaselinePlan plan, List<Split> splits, Device device) {}

    public record Output(Sketch sketch, long rows, ReadReport report) {}

    @Override
    public Output run(Input input, TaskContext context) {
        BaselinePlan plan = input.plan();
        Scan scan =
                new Scan(plan.snapshot(), input.splits(), plan.sampling(), new Holdout.None(), List.of(plan.bundle()));
        Plan rows = scan.compile();
        Model model = new Model(ModelBundle.read(context.storage(), plan.bundle()));
        try (FrameExecutor executor = context.executor(input.device());
                BaselineSampler sampler = new BaselineSampler(model, rows, plan.recipe(), 2 * plan.sampleRows())) {
            ReadReport report = executor.compute(scan, sampler.results(), rows.kept(), batch -> {
                context.throwIfStopped();
                sampler.add(batch);
            });
            return new Output(sampler.sketch(), sampler.rows(), report);
        }
    }
}
