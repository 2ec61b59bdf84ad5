package dev.coppice.driver.transform;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.WrittenDatasets;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.transform.PartitionEstimateTask;
import dev.coppice.executor.transform.SortSampleTask;
import dev.coppice.executor.transform.TableShare;
import dev.coppice.executor.transform.TableStepTask;
import dev.coppice.executor.transform.UnionTask;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.TableStepOutcome;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepFormats;
import dev.coppice.lib.pipeline.table.SortRanges;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.transform.TransformResult;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One whole-table step on the driver: it chooses the partitions, and has the workers exchange and write their rows. */
final class TableStepRun {
    private static final int MAX_PARTITIONS = 4096;

    /** A table of at most this many cells is not worth a stage to estimate its size. */
    private static final long FEW_CELLS = 1 << 20;

    private static final int MIN_SAMPLE = 4096;
    private static final int SAMPLE_A_PARTITION = 64;

    /** What the step did, and the files that it wrote. */
    record Done(TransformResult.TableStep report, TableStepOutcome outcome, Snapshot output, List<String> warnings) {}

    private final JobContext context;
    private final Step.WholeTable step;
    private final List<Scan> tables;
    private final List<TableShare> shares;

    /** {@code tables} has a scan for each side, whose splits are yet to be chosen. */
    TableStepRun(JobContext context, WorkerAllocation allocation, List<Scan> tables, Step.WholeTable step) {
        this.context = context;
        this.step = step;
        this.tables = tables;
        List<List<List<Split>>> splits = tables.stream()
                .map(table -> context.splits().shares(table.snapshot(), allocation.workers()))
                .toList();
        shares = IntStream.range(0, allocation.workers())
                .mapToObj(rank -> IntStream.range(0, tables.size())
                        .mapToObj(side ->
                                tables.get(side).withSplits(splits.get(side).get(rank)))
                        .toList())
                .map(scans -> new TableShare(scans, step, allocation.device()))
                .toList();
    }

    Done run(Location folder, double progress) {
        context.stages().report(JobEvent.phase(StepFormats.key(step), progress));
        int partitions = step instanceof Step.Union ? shares.size() : partitions();
        TableStepTask.Output all = (step instanceof Step.Union ? unite(folder) : exchange(partitions, folder))
                .stream().reduce(TableStepTask.Output::plus).orElseThrow();
        TableStepOutcome outcome = all.outcome();
        if (step instanceof Step.Join join) {
            checkMatches(join, outcome);
        }
        boolean joins = step instanceof Step.Join;
        return new Done(
                new TransformResult.TableStep(
                        StepFormats.key(step),
                        outcome.inputs().getFirst().rows(),
                        outcome.rows(),
                        partitions,
                        step.datasets().isEmpty()
                                ? null
                                : outcome.inputs().stream()
                                        .skip(1)
                                        .mapToLong(WrittenRows::rows)
                                        .sum(),
                        joins ? outcome.unmatched() : null,
                        joins ? outcome.multiplied() : null),
                outcome,
                WrittenDatasets.ofParts(context, all.parts()),
                warnings(outcome, partitions));
    }

    private List<TableStepTask.Output> exchange(int partitions, Location folder) {
        List<SortRanges.Key> bounds = bounds(partitions);
        return context.stages()
                .shuffle(
                        new TableStepTask(),
                        shares.stream()
                                .map(share -> new TableStepTask.Input(share, shares.size(), partitions, bounds, folder))
                                .toList());
    }

    private List<TableStepTask.Output> unite(Location folder) {
        return context.stages()
                .run(
                        new UnionTask(),
                        shares.stream()
                                .map(share -> new UnionTask.Input(share, shares.size(), folder))
                                .toList());
    }

    private static void checkMatches(Step.Join join, TableStepOutcome outcome) {
        List<String> faults = new ArrayList<>();
        long rows = outcome.inputs().getFirst().rows();
        if (outcome.unmatched() > 0 && join.how() == null) {
            faults.add("%d of %d rows match no row of it. Set 'how' to 'inner' to drop them, or to 'left' to keep them."
                    .formatted(outcome.unmatched(), rows));
        }
        if (outcome.multiplied() > 0 && !join.allowRepeatedKeys()) {
            faults.add(
                    "%d of %d rows match several rows of it, which makes %d rows in all. Make its keys distinct, or set 'allowRepeatedKeys' to true."
                            .formatted(outcome.multiplied(), rows, outcome.rows()));
        }
        if (!faults.isEmpty()) {
            throw invalidData("Cannot join '%s': %s".formatted(join.dataset(), String.join(" ", faults)));
        }
    }

    /** The number of partitions, which is a multiple of the number of workers. */
    private int partitions() {
        long cells = tables.getLast().snapshot().rows()
                * shares.getFirst()
                        .plan()
                        .operation()
                        .sides()
                        .getLast()
                        .columns()
                        .size();
        // More partitions would not make that of a window with one key any smaller.
        double needed = cells <= FEW_CELLS
                        || (step instanceof Step.Window window && window.keys().isEmpty())
                ? 1
                : context.stages().run(new PartitionEstimateTask(), shares).stream()
                        .mapToDouble(Double::doubleValue)
                        .sum();
        return shares.size()
                * Math.clamp((long) Math.ceil(needed / shares.size()), 1, Math.ceilDiv(MAX_PARTITIONS, shares.size()));
    }

    private List<SortRanges.Key> bounds(int partitions) {
        if (step instanceof Step.Shuffle) {
            return SortRanges.evenBounds(partitions);
        }
        if (!(step instanceof Step.Sort) || partitions == 1) {
            return List.of();
        }
        double wanted = Math.max(MIN_SAMPLE, SAMPLE_A_PARTITION * partitions);
        double fraction =
                Math.min(1, wanted / Math.max(1, tables.getFirst().snapshot().rows()));
        List<SortSampleTask.Input> inputs = shares.stream()
                .map(share -> new SortSampleTask.Input(share, fraction))
                .toList();
        return shares.getFirst()
                .plan()
                .ranges()
                .bounds(
                        context.stages().run(new SortSampleTask(), inputs).stream()
                                .flatMap(output -> output.keys().stream())
                                .toList(),
                        partitions);
    }

    private List<String> warnings(TableStepOutcome outcome, int partitions) {
        List<String> warnings = new ArrayList<>();
        if (step instanceof Step.Join join && outcome.unmatched() > 0) {
            warnings.add("%d rows matched no row of '%s', and %s."
                    .formatted(
                            outcome.unmatched(),
                            join.dataset(),
                            join.how() == Step.How.INNER ? "were dropped" : "lack its columns"));
        }
        if (step instanceof Step.Join join && outcome.multiplied() > 0) {
            warnings.add("%d rows matched several rows of '%s', and were repeated for each."
                    .formatted(outcome.multiplied(), join.dataset()));
        }
        if (outcome.onHost() > 0) {
            warnings.add("%d of the %d partitions of '%s' did not fit on the GPU, and ran on the CPU."
                    .formatted(outcome.onHost(), partitions, StepFormats.key(step)));
        }
        return warnings;
    }
}
