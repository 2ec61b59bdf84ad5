package dev.coppice.forest.engine;

import dev.coppice.forest.Accelerator;
import dev.coppice.forest.Forest;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.forest.Precision;
import dev.coppice.forest.SampleRows;
import dev.coppice.forest.SyntheticForest;
import dev.coppice.forest.cpu.CpuForest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs every kind of forest through the kernels, so that no model's first requests, or its timing, meet cold code. */
final class WarmUp {
    private static final int VARIANTS = 8;
    private static final int ROUNDS = 60;
    private static final int SMALL_CALLS = 100;

    /** Enough for the GPU's pipeline and its kernel for large batches. */
    private static final int GPU_ROWS = 1 << 17;

    private static @Nullable CompletableFuture<Void> cpuWarm;

    private WarmUp() {}

    private record Case(Forest forest, Matrix rows, Matrix out) {
        static Case of(int variant, Precision precision, int count) {
            Forest forest = SyntheticForest.of(variant);
            Matrix rows = Matrix.allocate(precision, count, forest.features().size());
            int varied = Math.min(count, CpuForest.TILE_ROWS);
            SampleRows.of(forest, varied, variant).copyTo(rows.slice(0, varied));
            return new Case(forest, rows, Matrix.allocate(precision, count, forest.width(Output.VALUE)));
        }
    }

    /** Until the JIT has compiled it, vector code is a hundred times slower. That is once for the whole process. */
    static synchronized CompletableFuture<Void> cpu() {
        if (cpuWarm == null) {
            cpuWarm = CompletableFuture.runAsync(
                    WarmUp::exerciseCpu,
                    Thread.ofPlatform().name("forest-warm-up").daemon()::start);
        }
        return cpuWarm;
    }

    private static void exerciseCpu() {
        List<Runnable> calls = new ArrayList<>();
        for (int variant = 0; variant < VARIANTS; variant++) {
            Case sample =
                    Case.of(variant, variant % 3 == 0 ? Precision.FLOAT64 : Precision.FLOAT32, CpuForest.TILE_ROWS);
            CpuForest cpu = new CpuForest(sample.forest());
            calls.add(() -> {
                cpu.predict(sample.rows(), Output.VALUE, sample.out());
                for (int row = 0; row < SMALL_CALLS; row++) {
                    cpu.predict(
                            sample.rows().slice(row, 1 + row % 2),
                            Output.VALUE,
                            sample.out().slice(row, 1 + row % 2));
                }
            });
        }
        for (int round = 0; round < ROUNDS; round++) {
            calls.forEach(Runnable::run);
        }
    }

    /** The driver loads a kernel at its first launch. */
    static void exercise(Accelerator accelerator) {
        for (int variant = 0; variant < VARIANTS / 2; variant++) {
            Case sample = Case.of(variant, Precision.FLOAT32, GPU_ROWS);
            try (Accelerator.Resident resident = accelerator.load(sample.forest())) {
                resident.predict(sample.rows(), Output.VALUE, sample.out());
                for (int call = 0; call < Integer.getInteger("x.warm", 10 * SMALL_CALLS); call++) {
                    resident.predict(
                            sample.rows().slice(call, 1),
                            Output.VALUE,
                            sample.out().slice(call, 1));
                }
            }
        }
    }
}
