package dev.coppice.bench;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.PinnedMemory;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.TreeShap;
import dev.coppice.lib.forest.cpu.CpuForest;
import dev.coppice.lib.forest.cpu.ShapKernel;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.Placement;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One model's figures: scoring and explaining, on each device, beside XGBoost where that can read the model. */
record ModelLines(ForestRuntime runtime, Report report, BenchModel model) {
    private static final int LARGE = 1_000_000;
    private static final int SMALL = 1024;
    private static final int MEDIUM = 10_000;
    private static final int CPU_SHAP_ROWS = 64;

    /** XGBoost adds up its contributions in float32. */
    private static final double SHAP_TOLERANCE = 1e-3;

    void onDevice(String line) {
        try (ForestEngine engine = runtime.load(model.forest(), Placement.CUDA)) {
            onDevice(line, engine, model.rows(LARGE));
        }
    }

    private void onDevice(String line, ForestEngine engine, Matrix rows) {
        if (model.xgboost() != null) {
            PairedTiming timing = PairedTiming.onGpu(engine, model.xgboost(), rows);
            report.rate(line, "M rows/s", LARGE / timing.ours() / 1e6, "XGBoost", LARGE / timing.xgboost() / 1e6);
            return;
        }
        try (DeviceMemory input = Gpu.get().upload(rows.data());
                DeviceMemory output = Gpu.get().allocate(predictions(LARGE).bytes())) {
            double seconds =
                    Stopwatch.medians(() -> engine.predictOnDevice(
                            input.address(), rows.precision(), LARGE, Output.VALUE, output.address()))[0];
            report.figure(line, "M rows/s", LARGE / seconds / 1e6);
        }
    }

    void gpu() {
        Matrix heap = model.rows(LARGE);
        try (ForestEngine engine = runtime.load(model.forest(), Placement.CUDA);
                PinnedMemory in = Gpu.get().allocatePinned(heap.bytes());
                PinnedMemory out = Gpu.get().allocatePinned(predictions(LARGE).bytes())) {
            Matrix pinned = copy(heap, in.segment());
            Matrix pinnedOut = copy(predictions(LARGE), out.segment());
            onDevice("GPU, 1M rows on the device", engine, heap);
            hostToHost(engine, pinned, pinnedOut, heap);
            smallBatch(engine, pinned, pinnedOut.slice(0, SMALL));
            explain("GPU, SHAP of 10,000 rows", "cuda", heap.slice(0, MEDIUM), engine::explain);
            if (engine.device() != Placement.CUDA) {
                throw new IllegalStateException(
                        "The CPU answered: " + runtime.gpuStatus().detail());
            }
        }
    }

    private void hostToHost(ForestEngine engine, Matrix pinned, Matrix pinnedOut, Matrix heap) {
        // A tensor follows its request's JSON, so it starts anywhere in the body.
        Matrix body = copy(
                heap, MemorySegment.ofArray(new byte[(int) heap.bytes() + 131]).asSlice(131));
        Matrix heapOut = predictions(LARGE);
        Matrix bodyOut = predictions(LARGE);
        try (DeviceMemory target = Gpu.get().allocate(pinned.bytes())) {
            double[] rates = Arrays.stream(Stopwatch.medians(
                            () -> engine.predict(pinned, Output.VALUE, pinnedOut),
                            () -> Gpu.get().copyToDevice(pinned.data(), target.address()),
                            () -> engine.predict(heap, Output.VALUE, heapOut),
                            () -> engine.predict(body, Output.VALUE, bodyOut)))
                    .map(seconds -> LARGE / seconds / 1e6)
                    .toArray();
            report.rate("GPU, 1M rows, pinned host memory to host", "M rows/s", rates[0], "the copy alone", rates[1]);
            report.rate("GPU, 1M rows, Java heap to heap", "M rows/s", rates[2], "pinned", rates[0]);
            report.rate("GPU, 1M rows, from a request's body", "M rows/s", rates[3], "pinned", rates[0]);
        }
        Matrix expected = Matrix.allocate(Precision.FLOAT32, MEDIUM, heapOut.columns());
        new CpuForest(model.forest()).predict(heap.slice(LARGE - MEDIUM, MEDIUM), Output.VALUE, expected);
        for (Matrix out : List.of(pinnedOut, heapOut, bodyOut)) {
            PairedTiming.requireAgreement(out.slice(LARGE - MEDIUM, MEDIUM), expected.data());
        }
    }

    private void smallBatch(ForestEngine engine, Matrix pinned, Matrix out) {
        String line = "GPU, 1,024 rows, pinned host memory to host";
        Runnable ours = PairedTiming.inTurn(IntStream.range(0, 16)
                .mapToObj(i -> pinned.slice(i * SMALL, SMALL))
                .<Runnable>map(rows -> () -> engine.predict(rows, Output.VALUE, out))
                .toList());
        if (model.xgboost() == null) {
            report.figure(line, "M rows/s", SMALL / Stopwatch.medians(ours)[0] / 1e6);
            return;
        }
        try (XgboostPredictor peer = new XgboostPredictor(model.xgboost(), "cuda")) {
            PairedTiming timing = PairedTiming.of(
                    ours, peer.onHost(pinned.data().address(), pinned.precision(), SMALL, pinned.columns()));
            report.rate(line, "M rows/s", SMALL / timing.ours() / 1e6, "XGBoost", SMALL / timing.xgboost() / 1e6);
        }
    }

    void oneCore(String line) {
        Matrix rows = model.rows(MEDIUM);
        if (model.xgboost() != null) {
            PairedTiming timing = PairedTiming.onCpu(model.forest(), model.xgboost(), rows, MEDIUM);
            report.rate(line, "rows/s", MEDIUM / timing.ours(), "XGBoost", MEDIUM / timing.xgboost());
            return;
        }
        CpuForest cpu = CpuForest.measured(model.forest());
        Matrix out = predictions(MEDIUM);
        report.figure(line, "rows/s", MEDIUM / Stopwatch.medians(() -> cpu.predict(rows, Output.VALUE, out))[0]);
    }

    void cpu() {
        oneCore("CPU, one thread, 10,000 rows");
        TreeShap shap = new TreeShap(model.forest());
        explain("CPU, one thread, SHAP of 64 rows", "cpu", model.rows(CPU_SHAP_ROWS), rows -> {
            double[] out = new double[(int) (rows.rows() * shap.width())];
            new ShapKernel(shap).explain(rows, 0, rows.rows(), out);
            return out;
        });
    }

    private interface Explainer {
        double[] explain(Matrix rows);
    }

    private void explain(String line, String device, Matrix rows, Explainer explainer) {
        if (model.xgboost() == null || rows.precision() == Precision.FLOAT64) {
            report.figure(line, "rows/s", rows.rows() / Stopwatch.medians(() -> explainer.explain(rows))[0]);
            return;
        }
        try (Arena arena = Arena.ofConfined();
                XgboostPredictor peer = new XgboostPredictor(model.xgboost(), device)) {
            Runnable theirs = peer.explaining(
                    copy(rows, arena.allocate(rows.bytes(), 64)).data().address(), rows.rows(), rows.columns());
            PairedTiming timing = PairedTiming.of(() -> explainer.explain(rows), theirs);
            double[] ours = explainer.explain(rows);
            MemorySegment expected =
                    MemorySegment.ofAddress(peer.predictions()).reinterpret((long) ours.length * Float.BYTES);
            PairedTiming.requireAgreement(
                    Matrix.of(ours, rows.rows(), ours.length / rows.rows()), expected, SHAP_TOLERANCE);
            report.rate(line, "rows/s", rows.rows() / timing.ours(), "XGBoost", rows.rows() / timing.xgboost());
        }
    }

    private Matrix predictions(int rows) {
        return Matrix.allocate(model.forest().precision(), rows, model.forest().width(Output.VALUE));
    }

    private static Matrix copy(Matrix rows, MemorySegment target) {
        Matrix copy = new Matrix(target, rows.precision(), rows.rows(), rows.columns());
        rows.copyTo(copy);
        return copy;
    }
}
