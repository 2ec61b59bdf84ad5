package dev.coppice.bench;

import dev.coppice.cuda.DeviceMemory;
import dev.coppice.cuda.Gpu;
import dev.coppice.cuda.PinnedMemory;
import dev.coppice.forest.Forest;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.forest.Precision;
import dev.coppice.forest.cpu.CpuForest;
import dev.coppice.forest.engine.ForestEngine;
import dev.coppice.forest.engine.ForestRuntime;
import dev.coppice.forest.engine.Placement;
import dev.coppice.forest.format.ForestReader;
import dev.coppice.forest.format.Rounds;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;

/** The engine's headline figures, on {@link TaxiModel}. */
final class TaxiLines {
    private static final int CPU_ROWS = 65_536;
    private static final int GPU_ROWS = 10_000_000;
    private static final int DISTINCT_ROWS = 1_000_000;

    private final ForestRuntime runtime;
    private final Report report;
    private final byte[] model = TaxiModel.train();
    private final Forest forest;

    TaxiLines(ForestRuntime runtime, Report report) {
        this.runtime = runtime;
        this.report = report;
        long start = System.nanoTime();
        forest = ForestReader.read(model, Rounds.ALL);
        runtime.load(forest, Placement.AUTO).close();
        report.figure("Read and load it, as the first model of the process", "ms", (System.nanoTime() - start) / 1e6);
        report.figure(
                "Leaves a tree",
                "",
                forest.trees().stream()
                        .mapToInt(tree -> tree.leaves())
                        .average()
                        .orElse(0));
    }

    void cpu() {
        Matrix rows = TaxiModel.rows(CPU_ROWS);
        Duel large = Duel.onCpu(forest, model, rows, CPU_ROWS);
        String line = "CPU, one thread, 65,536 rows, " + CpuForest.vectorBits() + "-bit vectors";
        report.rate(line, "M rows/s", CPU_ROWS / large.ours() / 1e6, "XGBoost", CPU_ROWS / large.xgboost() / 1e6);
        Duel one = Duel.onCpu(forest, model, rows.slice(0, 4096), 1);
        report.time("CPU, one row", "us", one.ours() * 1e6, "XGBoost", one.xgboost() * 1e6);
    }

    void gpu() {
        Gpu gpu = Gpu.get();
        Matrix distinct = TaxiModel.rows(DISTINCT_ROWS);
        try (ForestEngine engine = runtime.load(forest, Placement.CUDA);
                PinnedMemory in = gpu.allocatePinned(GPU_ROWS * distinct.rowBytes());
                PinnedMemory out = gpu.allocatePinned((long) GPU_ROWS * Float.BYTES)) {
            Matrix rows = new Matrix(in.segment(), Precision.FLOAT32, GPU_ROWS, distinct.columns());
            for (int first = 0; first < GPU_ROWS; first += DISTINCT_ROWS) {
                distinct.copyTo(rows.slice(first, DISTINCT_ROWS));
            }
            Duel duel = Duel.onGpu(engine, model, rows);
            report.rate(
                    "GPU, 10M rows on the device",
                    "M rows/s",
                    GPU_ROWS / duel.ours() / 1e6,
                    "XGBoost",
                    GPU_ROWS / duel.xgboost() / 1e6);
            hostToHost(engine, rows, new Matrix(out.segment(), Precision.FLOAT32, GPU_ROWS, 1));
            Matrix heapOut = Matrix.allocate(Precision.FLOAT32, DISTINCT_ROWS, 1);
            double heap = Stopwatch.median(() -> engine.predict(distinct, Output.VALUE, heapOut));
            report.figure("GPU, 1M rows, Java heap to heap", "M rows/s", DISTINCT_ROWS / heap / 1e6);
            smallBatches(engine, distinct);
            if (engine.device() != Placement.CUDA) {
                throw new IllegalStateException(
                        "The CPU answered: " + runtime.gpuStatus().detail());
            }
        }
    }

    private void hostToHost(ForestEngine engine, Matrix rows, Matrix out) {
        double ours = Stopwatch.median(() -> engine.predict(rows, Output.VALUE, out));
        Matrix last = Matrix.allocate(Precision.FLOAT32, CPU_ROWS, 1);
        new CpuForest(forest).predict(rows.slice(GPU_ROWS - CPU_ROWS, CPU_ROWS), Output.VALUE, last);
        Duel.requireAgreement(out.slice(GPU_ROWS - CPU_ROWS, CPU_ROWS), last.data());
        try (DeviceMemory target = Gpu.get().allocate(rows.bytes())) {
            double copy = Stopwatch.median(() -> Gpu.get().copyToDevice(rows.data(), target.address()));
            report.rate(
                    "GPU, 10M rows, pinned host memory to host",
                    "M rows/s",
                    GPU_ROWS / ours / 1e6,
                    "the copy alone",
                    GPU_ROWS / copy / 1e6);
        }
    }

    private void smallBatches(ForestEngine engine, Matrix rows) {
        try (Arena arena = Arena.ofConfined();
                XgboostPredictor peer = new XgboostPredictor(model, "cuda")) {
            long address = arena.allocate(rows.bytes()).copyFrom(rows.data()).address();
            for (int batch : new int[] {1, 32, 256, 1024}) {
                Matrix out = Matrix.allocate(Precision.FLOAT32, batch, 1);
                List<Runnable> calls = IntStream.range(0, 16)
                        .mapToObj(i -> rows.slice(i * batch, batch))
                        .<Runnable>map(part -> () -> engine.predict(part, Output.VALUE, out))
                        .toList();
                double ours = Stopwatch.median(Duel.inTurn(calls));
                double theirs = Stopwatch.median(peer.onHost(address, Precision.FLOAT32, batch, rows.columns()));
                report.time("GPU, batch of " + batch + ", host to host", "us", ours * 1e6, "XGBoost", theirs * 1e6);
            }
        }
    }
}
