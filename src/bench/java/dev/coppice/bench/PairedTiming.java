package dev.coppice.bench;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.cpu.CpuForest;
import dev.coppice.lib.forest.engine.ForestEngine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The seconds that we and XGBoost take for the same batches on the same device. The predictions must agree. */
record PairedTiming(double ours, double xgboost) {
    static PairedTiming of(Runnable ours, Runnable xgboost) {
        double[] seconds = Stopwatch.medians(ours, xgboost);
        return new PairedTiming(seconds[0], seconds[1]);
    }

    double ratio() {
        return xgboost / ours;
    }

    /** One thread each. Calls take {@code batch} of the rows in turn, so that small ones do not repeat one path. */
    static PairedTiming onCpu(Forest forest, byte[] model, Matrix rows, int batch) {
        try (Arena arena = Arena.ofConfined();
                XgboostPredictor peer = new XgboostPredictor(model, "cpu")) {
            Matrix all = new Matrix(arena.allocate(rows.bytes(), 64), rows.precision(), rows.rows(), rows.columns());
            rows.copyTo(all);
            CpuForest cpu = CpuForest.measured(forest);
            Matrix out = Matrix.allocate(forest.precision(), batch, forest.width(Output.VALUE));
            List<Runnable> ours = new ArrayList<>();
            List<Runnable> theirs = new ArrayList<>();
            for (int first = 0; first + batch <= all.rows(); first += batch) {
                Matrix part = all.slice(first, batch);
                ours.add(() -> cpu.predict(part, Output.VALUE, out));
                theirs.add(peer.onHost(part.data().address(), part.precision(), batch, part.columns()));
            }
            ours.getFirst().run();
            theirs.getFirst().run();
            requireAgreement(out, MemorySegment.ofAddress(peer.predictions()).reinterpret(floatBytes(out)));
            return of(inTurn(ours), inTurn(theirs));
        }
    }

    /** The rows start in device memory, and the predictions end there. */
    static PairedTiming onGpu(ForestEngine engine, byte[] model, Matrix rows) {
        Gpu gpu = Gpu.get();
        Matrix out = Matrix.allocate(
                engine.forest().precision(), rows.rows(), engine.forest().width(Output.VALUE));
        try (DeviceMemory input = gpu.upload(rows.data().asSlice(0, rows.bytes()));
                DeviceMemory output = gpu.allocate(out.bytes());
                XgboostPredictor peer = new XgboostPredictor(model, "cuda")) {
            Runnable launch = peer.onDevice(input.address(), rows.precision(), rows.rows(), rows.columns());
            PairedTiming timing = of(
                    () -> engine.predictOnDevice(
                            input.address(), rows.precision(), rows.rows(), Output.VALUE, output.address()),
                    () -> {
                        launch.run();
                        gpu.synchronize();
                    });
            MemorySegment expected = MemorySegment.ofArray(new float[out.rows() * out.columns()]);
            gpu.copyToHost(peer.predictions(), expected);
            gpu.copyToHost(output.address(), out.data());
            requireAgreement(out, expected);
            return timing;
        }
    }

    static Runnable inTurn(List<Runnable> calls) {
        int[] next = {0};
        return () -> calls.get(Math.floorMod(next[0]++, calls.size())).run();
    }

    private static long floatBytes(Matrix matrix) {
        return (long) Float.BYTES * matrix.rows() * matrix.columns();
    }

    static void requireAgreement(Matrix ours, MemorySegment floats) {
        requireAgreement(ours, floats, 1e-5);
    }

    static void requireAgreement(Matrix ours, MemorySegment floats, double tolerance) {
        Matrix theirs = new Matrix(floats, Precision.FLOAT32, ours.rows(), ours.columns());
        for (int row = 0; row < ours.rows(); row++) {
            for (int column = 0; column < ours.columns(); column++) {
                double expected = theirs.get(row, column);
                if (!(Math.abs(ours.get(row, column) - expected) <= tolerance * Math.max(1, Math.abs(expected)))) {
                    throw new IllegalStateException(
                            "Row " + row + " is " + ours.get(row, column) + ", and should be " + expected);
                }
            }
        }
    }
}
