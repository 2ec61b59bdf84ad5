package dev.coppice.driver.scoring;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.WrittenDatasets;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.scoring.ScoreTask;
import dev.coppice.executor.transform.OutputShare;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.xgboost.Scores;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.scoring.ScorePlan;
import dev.coppice.messages.scoring.ScoreResult;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code score} job on the driver. */
public final class ScoreJob {
    private static final int CLASSES_SHOWN = 20;

    private ScoreJob() {}

    public static ScorePlan.Done run(DriverRequest.Score request, JobContext context) {
        ScorePlan scorePlan = request.scorePlan();
        WorkerAllocation allocation = context.stages().acquire(scorePlan.device(), scorePlan.workers());
        context.stages().report(JobEvent.phase("scoring", 0.05));
        List<OutputShare> shares = scorePlan.output().wantsFileForFile()
                ? OutputShare.fileForFile(scorePlan.snapshot(), request.folder(), allocation.workers())
                : OutputShare.numbered(
                        context.splits().shares(scorePlan.snapshot(), allocation.workers()), request.folder());
        List<ScoreTask.Output> outputs = context.stages()
                .run(
                        new ScoreTask(),
                        shares.stream()
                                .map(share -> new ScoreTask.Input(scorePlan, share, allocation.device()))
                                .toList());

        context.stages().report(JobEvent.phase("registering", 0.95));
        List<OutputShare.Done> parts =
                outputs.stream().map(ScoreTask.Output::done).toList();
        WrittenRows written = parts.stream().map(OutputShare.Done::written).reduce(WrittenRows.NONE, WrittenRows::plus);
        Scores.Sums sums = outputs.stream()
                .map(ScoreTask.Output::sums)
                .reduce(Scores.Sums::plus)
                .orElseThrow();
        return new ScorePlan.Done(
                WrittenDatasets.ofShares(context, shares, parts),
                new ScoreResult.Rows(written.read(), written.rows(), sums.rows()),
                written.report(),
                sums.metrics(),
                allocation.device(),
                allocation.workers(),
                Stream.concat(
                                allocation.warnings().stream(),
                                unmeasured(scorePlan.recipe().label(), written.rows(), sums.rows()).stream())
                        .toList());
    }

    /** Why some rows, or all of them, have no part in the metrics. */
    private static Optional<String> unmeasured(@Nullable Label label, long rows, long measured) {
        if (label == null || measured == rows) {
            return Optional.empty();
        }
        List<String> classes = label.classes();
        return Optional.of("%s: the label '%s' is missing there%s."
                .formatted(
                        measured == 0
                                ? "There are no metrics, since no row could be measured"
                                : "%d of the %d rows were not measured".formatted(rows - measured, rows),
                        String.join("' or '", label.columns()),
                        classes == null
                                ? ""
                                : ", or is none of the model's classes ("
                                        + classes.stream().limit(CLASSES_SHOWN).collect(Collectors.joining(", "))
                                        + ")"));
    }
}
