package dev.coppice.driver.transform;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.WrittenDatasets;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.transform.OutputShare;
import dev.coppice.executor.transform.WriteTask;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.Segment;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobOutput;
import dev.coppice.messages.SavedPipeline;
import dev.coppice.messages.transform.TransformPlan;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.transform.TransformResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code transform} job on the driver. Its steps are cut after each whole-table one; each segment is fitted and then
 * run, from the files that the one before it wrote.
 */
public final class TransformJob {
    private final TransformPlan transformPlan;
    private final JobContext context;
    private final WorkerAllocation allocation;
    private final List<String> warnings = new ArrayList<>();
    private final List<TransformResult.TableStep> tableSteps = new ArrayList<>();

    private final List<DroppedRows> dropped = new ArrayList<>();

    /** The counts of each table that a segment read, in order. */
    private final List<WrittenRows> read = new ArrayList<>();

    private TransformJob(TransformPlan transformPlan, JobContext context) {
        this.transformPlan = transformPlan;
        this.context = context;
        TransformRequest request = transformPlan.request();
        allocation = context.stages()
                .acquire(requireNonNullElse(request.device(), Device.AUTO), requireNonNullElse(request.workers(), 1));
        warnings.addAll(allocation.warnings());
    }

    public static TransformPlan.Done run(DriverRequest.Transform request, JobContext context) {
        return new TransformJob(request.transformPlan(), context).run();
    }

    private TransformPlan.Done run() {
        long start = System.nanoTime();
        Snapshot source = transformPlan.input(transformPlan.request().dataset());

        try (PipelineFitting fitting = new PipelineFitting(context, allocation, transformPlan.pipeline())) {
            FittedPipeline first = fitting.readLookups(transformPlan.pipeline().start());
            List<Step> steps = first.steps();
            List<Segment> segments = Segment.of(steps);
            Snapshot table = source;
            FittedPipeline done = new FittedPipeline(List.of(), first.archives());
            for (int i = 0; i < segments.size(); i++) {
                Segment segment = segments.get(i);
                FittedPipeline fitted = fitting.fit(
                        table,
                        new FittedPipeline(segment.steps(), done.archives()),
                        new Holdout.None(),
                        null,
                        (i + 0.05) / segments.size());
                done = new FittedPipeline(done.steps(), fitted.archives())
                        .then(fitted.steps())
                        .then(segment.last() == null ? List.of() : List.of(segment.last()));
                boolean fitsLater = steps.subList(done.steps().size(), steps.size()).stream()
                        .anyMatch(Step.Fittable.class::isInstance);
                if (transformPlan.folder() == null && !fitsLater) {
                    done = done.then(steps.subList(done.steps().size(), steps.size()));
                    break;
                }
                Location folder = i == segments.size() - 1 ? requireNonNull(transformPlan.folder()) : interim(i);
                Scan scan = new Scan(table, List.of(), fitted.steps(), new Holdout.None(), fitted.archives());
                int firstRead = read.size();
                table = run(scan, segment.last(), folder, (i + 0.4) / segments.size());
                countDropped(segment, scan, read.get(firstRead));
                context.storage().delete(interim(i - 1));
            }
            SavedPipeline saved = fitting.save(source.schema(), done);
            warnings.addAll(fitting.warnings());
            Snapshot output = transformPlan.folder() == null ? null : table;
            return new TransformPlan.Done(result(output, fitting.seconds(), start), output, saved);
        }
    }

    /** {@code pass} is the segment's own, over the job's table. */
    private void countDropped(Segment segment, Scan scan, WrittenRows pass) {
        Plan plan = new Plan(scan.snapshot().schema(), scan.steps(), new Holdout.None(), segment.first());
        dropped.addAll(plan.dropped(pass.read(), pass.rows(), pass.report().dropped()));
        int index = segment.first() + segment.steps().size();
        if (segment.last() instanceof Step.Distinct) {
            dropped.add(new DroppedRows(
                    index, "distinct", pass.rows() - tableSteps.getLast().rowsOut()));
        } else if (segment.last() instanceof Step.Join join && join.how() == Step.How.INNER) {
            dropped.add(new DroppedRows(
                    index, "join", requireNonNull(tableSteps.getLast().unmatched())));
        }
    }

    private Location interim(int segment) {
        return transformPlan.pipeline().workFolder().child("segment-" + segment);
    }

    private Snapshot run(Scan scan, Step.@Nullable WholeTable last, Location folder, double progress) {
        if (last == null) {
            context.stages().report(JobEvent.phase("writing", progress));
            return write(scan, folder);
        }
        List<Scan> tables = new ArrayList<>(List.of(scan));
        last.datasets()
                .forEach(other ->
                        tables.add(new Scan(transformPlan.input(other), List.of(), List.of(), new Holdout.None())));
        TableStepRun.Done done = new TableStepRun(context, allocation, tables, last).run(folder, progress);
        read.addAll(done.outcome().inputs());
        tableSteps.add(done.report());
        warnings.addAll(done.warnings());
        return done.output();
    }

    private Snapshot write(Scan scan, Location folder) {
        List<OutputShare> shares =
                requireNonNull(transformPlan.request().output()).wantsFileForFile()
                        ? OutputShare.fileForFile(scan.snapshot(), folder, allocation.workers())
                        : OutputShare.numbered(context.splits().shares(scan.snapshot(), allocation.workers()), folder);
        List<OutputShare.Done> done = context.stages()
                .run(
                        new WriteTask(),
                        shares.stream()
                                .map(share -> new WriteTask.Input(
                                        scan.withSplits(share.splits()), share, allocation.device()))
                                .toList());
        read.add(done.stream().map(OutputShare.Done::written).reduce(WrittenRows.NONE, WrittenRows::plus));
        return WrittenDatasets.ofShares(context, shares, done);
    }

    private TransformResult result(@Nullable Snapshot output, double fitSeconds, long start) {
        JobOutput wanted = transformPlan.request().output();
        if (output != null && output.rows() == 0) {
            warnings.add("No row is left after the steps, so the output is empty.");
        }
        long millis = Duration.ofNanos(System.nanoTime() - start).toMillis() - Math.round(fitSeconds * 1000);
        ReadReport report = read.stream()
                .map(pass -> pass.report().withDropped(List.of()))
                .reduce(ReadReport.NONE, ReadReport::plus);
        return new TransformResult(
                wanted == null ? null : wanted.dataset(),
                output == null ? null : new TransformResult.Rows(read.getFirst().read(), output.rows()),
                DroppedRows.ifAny(dropped),
                output == null ? null : output.files().size(),
                report.badRows(),
                report.textRowsIfAny(),
                tableSteps,
                null,
                allocation.device(),
                allocation.workers(),
                new TransformResult.Seconds(fitSeconds, millis / 1000.0, 0),
                warnings);
    }
}
