package dev.coppice.executor.scoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelImport;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.messages.scoring.Explain;
import dev.coppice.testing.Tables;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A block of several slices, on the host and, in a subclass, on the GPU. */
class ExplainingScorerTest {
    private static final int ROWS = 70_001;

    private final Arena arena = Arena.ofAuto();
    private final Model model = new Model(ModelImport.bundle(Tables.stump(10), Manifest.RoundsServed.ALL));

    Device device() {
        return Device.CPU;
    }

    /** The address of a copy on the device, which lasts until the test ends. */
    long place(MemorySegment content) {
        return arena.allocate(content.byteSize(), Long.BYTES).copyFrom(content).address();
    }

    Matrix fetch(Matrix placed) {
        return placed;
    }

    @Test
    void everyRowHasItsOwnValues() {
        assertThat(score(new Explain.All(), () -> {}))
                .isEqualTo(rows(new double[] {10, -0.5, 0, 10.5}, new double[] {11, 0.5, 0, 10.5}));
    }

    @Test
    void everyRowHasItsOwnReasons() {
        assertThat(score(new Explain.Top(2), () -> {}))
                .isEqualTo(rows(new double[] {10, 0, -0.5, 1, 0}, new double[] {11, 0, 0.5, 1, 0}));
    }

    @Test
    void stopsWithinABlockWhenCancelled() {
        AtomicInteger slices = new AtomicInteger();

        assertThatThrownBy(() -> score(new Explain.All(), () -> {
                    if (slices.incrementAndGet() == 2) {
                        throw new CancellationException();
                    }
                }))
                .isInstanceOf(CancellationException.class);
    }

    /** The outputs, rounded to six places. Each row's label is its prediction, so any error means a misplaced label. */
    private double[] score(Explain explain, Runnable throwIfCancelled) {
        float[] labels = new float[ROWS];
        IntStream.range(0, ROWS).forEach(row -> labels[row] = high(row) ? 11 : 10);
        Block block = Block.borrowed(
                ROWS,
                place(MemorySegment.ofArray(rows(new double[] {1, 7}, new double[] {9, 7}))),
                List.of(SideColumn.LABEL),
                place(MemorySegment.ofArray(labels)));
        Manifest manifest = model.manifest();
        Recipe recipe = new Recipe(
                manifest.columns(), Map.of(), List.of(), manifest.features(), new Label("y", null), Map.of());
        Measure measure = Measure.usual(model.outputStage().kind(), 0.5);
        try (ForestRuntime runtime = new ForestRuntime();
                ModelScorer plain = new ModelScorer(model, recipe, measure, device(), runtime)) {
            ExplainingScorer scorer = new ExplainingScorer(plain, model, explain, device(), throwIfCancelled);
            int width = scorer.outputs().size();
            long outputs = place(Matrix.allocate(Precision.FLOAT64, ROWS, width).data());

            scorer.score(block, outputs);

            assertThat(plain.sums().rows()).isEqualTo(ROWS);
            assertThat(plain.sums().metrics()).containsEntry("mae", 0.0);
            Matrix written = fetch(plain.at(outputs, ROWS, width));
            return IntStream.range(0, ROWS * width)
                    .mapToDouble(i -> Math.round(written.get(i / width, i % width) * 1e6) / 1e6)
                    .toArray();
        }
    }

    private static boolean high(int row) {
        return row % 7 < 3;
    }

    private static double[] rows(double[] low, double[] high) {
        return IntStream.range(0, ROWS)
                .boxed()
                .flatMapToDouble(row -> DoubleStream.of(high(row) ? high : low))
                .toArray();
    }
}
