package dev.coppice.lib.forest.engine;

import dev.coppice.lib.forest.Accelerator;
import dev.coppice.lib.forest.CpuPredictor;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Timing;
import dev.coppice.lib.forest.cpu.CpuForest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a predictor's batches run, by their size.
 *
 * @param inlineRows the most that the CPU scores within {@link #INLINE_NANOS}
 * @param gpuRows the least that go to the GPU, or {@link #NEVER}
 * @param rowsACore how many one core takes of a batch that is shared among them
 * @param times what batches of 1, 2, 4... rows took
 */
record Routing(int inlineRows, int gpuRows, int rowsACore, List<Times> times) {
    record Times(long cpuNanos, long gpuNanos) {}

    static final int NEVER = Integer.MAX_VALUE;

    /** The CPU is used only after a fault, so it is not worth timing. */
    static final Routing ALL_ON_GPU = new Routing(0, 0, 4 * CpuForest.TILE_ROWS, List.of());

    private static final long INLINE_NANOS = 100_000;

    /** A caller that must not block hands a batch for the GPU to another thread, and the answer back, which takes about this long. */
    private static final long HANDOVER_NANOS = 30_000;

    /** A core's share takes about this long, which dwarfs the cost of handing it over. */
    private static final long SHARE_NANOS = 500_000;

    private static final int MAX_ROWS = 4096;
    private static final int MAX_NUMBERS = 1 << 18;

    /** Times both devices on growing batches, which also brings the predictor into their caches. */
    static Routing measure(CpuPredictor cpu, Accelerator.@Nullable Resident gpu) {
        int widest = Math.max(cpu.features(), cpu.width(Output.MARGIN));
        int most = Math.clamp(MAX_NUMBERS / widest, 1, MAX_ROWS);
        Matrix rows = cpu.sample(most);
        Matrix out = Matrix.allocate(rows.precision(), most, cpu.width(Output.VALUE));
        return choose(
                most,
                n -> Timing.BRIEF.fastest(() -> cpu.predict(rows.slice(0, n), Output.VALUE, out.slice(0, n))),
                n -> gpu == null
                        ? Long.MAX_VALUE
                        : Timing.BRIEF.fastest(() -> gpu.predict(rows.slice(0, n), Output.VALUE, out.slice(0, n))));
    }

    /** Tries batches of 1, 2, 4... rows, up to {@code most} or until the CPU has clearly had enough. */
    static Routing choose(int most, IntToLongFunction cpuNanos, IntToLongFunction gpuNanos) {
        int inlineRows = 0;
        int gpuRows = NEVER;
        List<Times> times = new ArrayList<>();
        for (int rows = 1; ; rows *= 2) {
            long cpu = cpuNanos.applyAsLong(rows);
            long gpu = gpuNanos.applyAsLong(rows);
            inlineRows = cpu <= INLINE_NANOS ? rows : inlineRows;
            times.add(new Times(cpu, gpu));
            gpuRows = gpu < cpu - HANDOVER_NANOS ? Math.min(gpuRows, rows) : NEVER;
            if (2 * rows > most || (cpu > SHARE_NANOS && (gpu < cpu || gpu == Long.MAX_VALUE))) {
                long tiles = Math.ceilDiv(rows * SHARE_NANOS / Math.max(1, cpu) + 1, CpuForest.TILE_ROWS);
                return new Routing(
                        inlineRows, gpuRows, (int) Math.min(tiles, 1024) * CpuForest.TILE_ROWS, List.copyOf(times));
            }
        }
    }

    /** What was measured for the least batch that holds so many rows. Null beyond the largest. */
    @Nullable
    Times timesFor(int rows) {
        int step = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, rows - 1));
        return step < times.size() ? times.get(step) : null;
    }
}
