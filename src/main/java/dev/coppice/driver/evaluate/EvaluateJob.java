package dev.coppice.driver.evaluate;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.evaluate.EvaluateTask;
import dev.coppice.executor.evaluate.HashSample;
import dev.coppice.executor.evaluate.SegmentSums;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.xgboost.Jackknife;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.evaluate.DependenceCurve;
import dev.coppice.messages.evaluate.EvaluatePlan;
import dev.coppice.messages.evaluate.EvaluateResult;
import dev.coppice.messages.scoring.ScoreResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An {@code evaluate} job on the driver: it lists the segments, measures in one pass, and then draws any curves and explains a sample. */
public final class EvaluateJob {
    private EvaluateJob() {}

    public static EvaluateResult run(DriverRequest.Evaluate request, JobContext context) {
        long start = System.nanoTime();
        EvaluatePlan plan = request.evaluatePlan();
        WorkerAllocation allocation = context.stages().acquire(plan.device(), plan.workers());
        List<List<Split>> shares = context.splits().shares(plan.snapshot(), allocation.workers());
        List<List<String>> segmentValues = SegmentValues.find(plan, shares, allocation.device(), context.stages());

        context.stages().report(JobEvent.phase("evaluating", 0.1));
        List<EvaluateTask.Output> outputs = context.stages()
                .run(
                        new EvaluateTask(),
                        shares.stream()
                                .map(splits -> new EvaluateTask.Input(plan, splits, segmentValues, allocation.device()))
                                .toList());
        EvaluateTask.Output total =
                outputs.stream().reduce((sum, next) -> plus(sum, next, plan)).orElseThrow();
        List<List<DependenceCurve>> curves = DependenceStage.run(plan, total.sample(), allocation, context.stages());

        EvaluationReport report = new EvaluationReport(plan, total);
        List<EvaluateResult.VersionEvaluation> versions =
                report.versions(curves, ShapStage.run(plan, total.sample(), allocation.workers(), context.stages()));
        return new EvaluateResult(
                plan.dataset(),
                plan.truth().label(),
                plan.truth().classes().isEmpty() ? null : plan.truth().classes(),
                total.overall().rows(),
                total.report().badRows(),
                total.report().textRowsIfAny(),
                Jackknife.CONFIDENCE,
                versions,
                report.segments(segmentValues),
                allocation.device(),
                allocation.workers(),
                new ScoreResult.Seconds(
                        Duration.ofNanos(System.nanoTime() - start).toMillis() / 1000.0),
                Stream.concat(allocation.warnings().stream(), EvaluationWarnings.of(plan, total, versions).stream())
                        .toList());
    }

    /** {@code next} is of later rows. The result takes over the arrays of {@code sum}. */
    private static EvaluateTask.Output plus(EvaluateTask.Output sum, EvaluateTask.Output next, EvaluatePlan plan) {
        sum.overall().merge(next.overall());
        for (int column = 0; column < sum.segments().size(); column++) {
            List<SegmentSums> segments = sum.segments().get(column);
            for (int i = 0; i < segments.size(); i++) {
                segments.get(i).merge(next.segments().get(column).get(i));
            }
        }
        HashSample sample = new HashSample(plan.sampleRows());
        Stream.concat(sum.sample().stream(), next.sample().stream())
                .forEachOrdered(row -> sample.add(row.hash(), row.features()));
        return new EvaluateTask.Output(
                sum.overall(),
                sum.segments(),
                IntStream.range(0, sum.versions().size())
                        .mapToObj(
                                i -> sum.versions().get(i).plus(next.versions().get(i)))
                        .toList(),
                sample.rows(),
                sum.report().plus(next.report()));
    }
}
