package dev.coppice.executor.training;

import dev.coppice.lib.drift.ColumnSketch;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.Floats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One worker's part in a version's baseline for drift. It reads a bounded sample of the worker's rows, on either device,
 * and needs no other worker. The driver gives every worker's sketch to {@code ModelBundle.withBaseline}.
 */
public final class BaselineRecorder {
    private static final int MAX_ROWS = 16_384;
    private static final int MIN_ROWS = 2048;
    private static final int VALUES = 1 << 20;

    /** Rows are read so many at a time, since each read of a GPU's memory takes some microseconds. */
    private static final int RUN_ROWS = 8;

    private final PredictionKind kind;
    private final List<ColumnSketch> predictions = new ArrayList<>();

    /** Seeded, so that the same job gives the same baseline. */
    private final SplittableRandom random = new SplittableRandom(0);

    public BaselineRecorder(PredictionKind kind) {
        this.kind = kind;
    }

    /** Takes the model's row-major values for a block. Held-out rows are best: a model is surer of those it has learnt. */
    public void predicted(float[] outputs, int rows) {
        int width = outputs.length / rows;
        int[] chosen = choose(rows, MAX_ROWS / (1 + Math.min(7, predictions.size())));
        float[] values = new float[chosen.length];
        double[] row = new double[width];
        for (int i = 0; i < chosen.length; i++) {
            int first = chosen[i] * width;
            Arrays.setAll(row, output -> outputs[first + output]);
            values[i] = (float) kind.of(row, width);
        }
        predictions.add(ColumnSketch.of(List.of(new ColumnSketch.Sample(values, (double) rows / values.length))));
    }

    /** Takes the rows that each cluster has, and those that are in none. */
    public void clustered(List<Long> sizes, long outside) {
        predictions.add(ColumnSketch.ofCounts(sizes, outside));
    }

    /** Samples the training rows, of {@code width} features, in the memory of {@code device}. */
    public Sketch finish(Blocks train, int width, Device device) {
        return new Sketch(sketches(train, width, device), kind, ColumnSketch.merge(predictions));
    }

    /** The same, with the rows' offsets as one more feature. */
    Sketch finishWithOffsets(Blocks train, int width, Device device) {
        Blocks offsets = Blocks.of(train.size(), index -> {
            Block block = train.open(index);
            return new Block(block.rows(), block.address(SideColumn.OFFSET), List.of(), new long[0], block::close);
        });
        return new Sketch(
                Stream.concat(sketches(train, width, device).stream(), sketches(offsets, 1, device).stream())
                        .toList(),
                kind,
                ColumnSketch.merge(predictions));
    }

    private List<ColumnSketch> sketches(Blocks train, int width, Device device) {
        int rowsABlock = Math.clamp(VALUES / width, MIN_ROWS, MAX_ROWS) / Math.max(1, train.size());
        List<ColumnSketch.Sample> blocks = new ArrayList<>();
        for (int i = 0; i < train.size(); i++) {
            try (Block block = train.open(i)) {
                blocks.add(sample(block, Math.max(1, rowsABlock / RUN_ROWS), width, device));
            }
        }
        return IntStream.range(0, width)
                .mapToObj(feature -> ColumnSketch.of(blocks.stream()
                        .map(block -> column(block, feature, width))
                        .toList()))
                .toList();
    }

    /** Whole rows, one after another. */
    private ColumnSketch.Sample sample(Block block, int runs, int width, Device device) {
        if (block.rows() <= runs * RUN_ROWS) {
            return new ColumnSketch.Sample(Floats.read(block.features(), block.rows() * width, device), 1);
        }
        int runValues = RUN_ROWS * width;
        int[] chosen = choose(block.rows() / RUN_ROWS, runs);
        float[] values = new float[runs * runValues];
        for (int i = 0; i < runs; i++) {
            long address = block.features() + (long) chosen[i] * runValues * Float.BYTES;
            System.arraycopy(Floats.read(address, runValues, device), 0, values, i * runValues, runValues);
        }
        return new ColumnSketch.Sample(values, (double) block.rows() / (runs * RUN_ROWS));
    }

    private static ColumnSketch.Sample column(ColumnSketch.Sample rows, int feature, int width) {
        float[] values = new float[rows.values().length / width];
        for (int row = 0; row < values.length; row++) {
            values[row] = rows.values()[row * width + feature];
        }
        return new ColumnSketch.Sample(values, rows.weight());
    }

    /** At most so many of the numbers below {@code all}, one from each equal part, since files are often sorted. */
    private int[] choose(int all, int most) {
        int count = Math.min(all, most);
        return IntStream.range(0, count)
                .map(part -> random.nextInt((int) ((long) all * part / count), (int) ((long) all * (part + 1) / count)))
                .toArray();
    }
}
