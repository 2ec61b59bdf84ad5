package dev.coppice.driver.baseline;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.baseline.BaselineSampler;
import dev.coppice.executor.baseline.BaselineTask;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.drift.ColumnDrift;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.baseline.BaselinePlan;
import java.util.ArrayList;
import java.util.List;

/** A {@code baseline} job on the driver: it merges the workers' sketches, and cuts them into bins. */
public final class BaselineJob {
    private BaselineJob() {}

    public static BaselinePlan.Done run(DriverRequest.TakeBaseline request, JobContext context) {
        BaselinePlan plan = request.baselinePlan();
        WorkerAllocation allocation = context.stages().acquire(plan.device(), plan.workers());
        context.stages().report(JobEvent.phase("sampling", 0.1));
        List<BaselineTask.Output> outputs = context.stages()
                .run(
                        new BaselineTask(),
                        context.splits().shares(plan.snapshot(), allocation.workers()).stream()
                                .map(splits -> new BaselineTask.Input(plan, splits, allocation.device()))
                                .toList());
        long rows = outputs.stream().mapToLong(BaselineTask.Output::rows).sum();
        if (rows == 0) {
            throw invalidData("Cannot take a baseline: the dataset has no rows.");
        }
        List<String> warnings = new ArrayList<>(allocation.warnings());
        if (rows < ColumnDrift.MIN_ROWS) {
            warnings.add("The baseline rests on only %d rows, so it can show only a large drift.".formatted(rows));
        }
        Model model = new Model(ModelBundle.read(context.storage(), plan.bundle()));
        return new BaselinePlan.Done(
                BaselineSampler.baseline(
                        model, outputs.stream().map(BaselineTask.Output::sketch).toList()),
                rows,
                outputs.stream().map(BaselineTask.Output::report).reduce(ReadReport.NONE, ReadReport::plus),
                allocation.device(),
                allocation.workers(),
                warnings);
    }
}
