package dev.coppice.executor.transform;

import dev.coppice.executor.ShuffleBlocks;
import dev.coppice.executor.ShuffleTask;
import dev.coppice.executor.TaskContext;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FittedStatistic;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.keyed.KeyedPass;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** One {@link KeyedPass}. The groups of each table go to the one worker that builds it. */
public record KeyedFitTask() implements ShuffleTask<KeyedFitTask.Input, KeyedFitTask.Output> {
    /** {@code folder} is where tables are stored. */
    public record Input(KeyedPass pass, Location folder, Device device, int workers) {}

    /** {@code tables} holds those that this worker built, by the index of their fit. */
    public record Output(long badRows, Map<Integer, FittedStatistic> tables) {}

    @Override
    public boolean needsNoShuffle(Input input) {
        return input.workers() == 1;
    }

    @Override
    public Output runAtOnce(Input input, TaskContext context) {
        try (FrameExecutor executor = context.executor(input.device());
                ScratchFiles scratch = new ScratchFiles(context.share())) {
            ShuffleBlocks blocks = new ShuffleBlocks();
            return build(input, group(input, executor, scratch.keeping(blocks.side(0))), blocks, executor, context);
        }
    }

    @Override
    public Output send(Input input, TaskContext context, IntFunction<FileSink> outbox) {
        try (FrameExecutor executor = context.executor(input.device())) {
            return new Output(group(input, executor, outbox.apply(0)), Map.of());
        }
    }

    @Override
    public Output receive(Input input, Output sent, ShuffleBlocks inbox, TaskContext context) {
        try (FrameExecutor executor = context.executor(input.device())) {
            return build(input, sent.badRows(), inbox, executor, context);
        }
    }

    /** Returns the number of bad rows that were skipped. */
    private static long group(Input input, FrameExecutor executor, FileSink blocks) {
        return executor.fitter()
                .group(input.pass().scan(), input.pass().fits(), blocks)
                .badRows()
                .count();
    }

    private static Output build(
            Input input, long badRows, ShuffleBlocks blocks, FrameExecutor executor, TaskContext context) {
        List<KeyedFit> fits = input.pass().fits();
        Map<Integer, FittedStatistic> tables = new HashMap<>();
        try (ScratchFiles scratch = new ScratchFiles(context.share())) {
            for (int index : ShuffleBlocks.owned(context.rank(), input.workers(), fits.size())) {
                tables.put(
                        index,
                        input.pass()
                                .build(
                                        fits.get(index),
                                        blocks.blocks(0, index),
                                        executor.fitter(),
                                        scratch,
                                        context.storage(),
                                        input.folder()));
            }
        }
        return new Output(badRows, tables);
    }
}
