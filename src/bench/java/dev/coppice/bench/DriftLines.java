package dev.coppice.bench;

import dev.coppice.executor.training.BaselineRecorder;
import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.drift.TrafficCounter;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.cpu.CpuForest;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.Arena;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What watching for drift adds to scoring a row, on one thread, and what recording a baseline adds to training. */
final class DriftLines {
    private static final int ROWS = 65_536;

    /** Small batches take this many rows in turn, all in one timed call, so that its time is an average. */
    private static final int VARIED_ROWS = 4096;

    /** Small forests, beside which the difference is not lost in noise. */
    private static final List<GridCell> MODELS = List.of(
            new GridCell(GridCell.Kind.REGRESSION, 11, 4, 16, ROWS),
            new GridCell(GridCell.Kind.CATEGORICAL, 35, 4, 16, ROWS),
            new GridCell(GridCell.Kind.MULTICLASS, 128, 4, 16, ROWS),
            new GridCell(GridCell.Kind.REGRESSION, 512, 4, 16, ROWS));

    private DriftLines() {}

    static void run(Report report) {
        report.section("Drift: scoring and counting a row, beside scoring alone; one thread, 16 trees of depth 4");
        DoubleSummaryStatistics added = new DoubleSummaryStatistics();
        for (GridCell cell : MODELS) {
            Forest forest = cell.forest(GridModel.json(cell));
            CpuForest cpu = new CpuForest(forest);
            Matrix rows = cell.batch(ROWS);
            String model = cell.features() + " features, " + cell.kind().name().toLowerCase(Locale.ROOT);
            TrafficCounter counter = new TrafficCounter(baseline(
                    cell, cpu, rows, millis -> report.figure(model + ": record the baseline, once", "ms", millis)));
            for (int batch : new int[] {1, 256, ROWS}) {
                Matrix some = rows.slice(0, Math.max(batch, VARIED_ROWS));
                Matrix out = Matrix.allocate(forest.precision(), batch, cell.outputs());
                List<Matrix> parts = IntStream.range(0, some.rows() / batch)
                        .mapToObj(i -> some.slice(i * batch, batch))
                        .toList();
                double[] seconds = Stopwatch.medians(
                        () -> parts.forEach(part -> {
                            cpu.predict(part, Output.VALUE, out);
                            counter.count(part, out);
                        }),
                        () -> parts.forEach(part -> cpu.predict(part, Output.VALUE, out)));
                double nanos = 1e9 / some.rows();
                report.time(
                        String.format(Locale.ROOT, "%s, batch %,d", model, batch),
                        "ns",
                        seconds[0] * nanos,
                        "without drift",
                        seconds[1] * nanos);
                added.accept((seconds[0] - seconds[1]) * nanos);
            }
        }
        report.figure("Added to a row: the mean of those lines", "ns", added.getAverage());
        report.figure("Added to a row: the most", "ns", added.getMax());
    }

    /** As a worker and the driver make it. */
    private static Baseline baseline(GridCell cell, CpuForest cpu, Matrix rows, DoubleConsumer millis) {
        float[] predictions = new float[ROWS * cell.outputs()];
        cpu.predict(rows, Output.VALUE, Matrix.of(predictions, ROWS, cell.outputs()));
        List<Feature> features = IntStream.range(0, cell.features())
                .mapToObj(i -> new Feature("f" + i, ColumnType.DOUBLE, null))
                .toList();
        Map<String, CategoryCodes> codes = IntStream.range(0, cell.features())
                .filter(cell::isCategorical)
                .boxed()
                .collect(Collectors.toMap(i -> "f" + i, _ -> CategoryCodes.of(numerals(GridCell.CATEGORIES))));
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocate(rows.bytes()).copyFrom(rows.data()).address();
            long start = System.nanoTime();
            BaselineRecorder recorder =
                    new BaselineRecorder(cell.outputs() == 1 ? PredictionKind.NUMBER : PredictionKind.CLASS);
            recorder.predicted(predictions, ROWS);
            Sketch sketch = recorder.finish(new OneBlock(ROWS, address), cell.features(), Device.CPU);
            Baseline baseline = Baseline.of(List.of(sketch), features, codes, numerals(cell.outputs()));
            millis.accept((System.nanoTime() - start) / 1e6);
            return baseline;
        }
    }

    private static List<String> numerals(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    private record OneBlock(int rows, long address) implements Blocks {
        @Override
        public int size() {
            return 1;
        }

        @Override
        public Block open(int index) {
            return Block.borrowed(rows, address, List.of());
        }
    }
}
