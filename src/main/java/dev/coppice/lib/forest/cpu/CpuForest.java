package dev.coppice.lib.forest.cpu;

import dev.coppice.lib.forest.CpuPredictor;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.SampleRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A forest laid out for the CPU. Thread-safe; each call runs on its caller's thread alone. */
public final class CpuForest implements CpuPredictor {
    /** Large batches are scored this many rows at a time, so its multiples waste nothing. */
    public static final int TILE_ROWS = 512;

    /** A kernel whose estimate is more than this many times the best is not worth timing. */
    private static final double ESTIMATE_ERROR = 3;

    /** A tile that takes fewer cycles than this would be timed as noise. */
    private static final double MIN_TIMED_CYCLES = 100_000;

    private static final int MAX_TIMED_FEATURES = 4096;

    static {
        JitDirectives.add();
    }

    private final Forest forest;
    private final Kernel walk;

    /** The fastest kernel for a whole tile. It may be the walk. */
    private final Kernel tiled;

    /** Chooses among the kernels by their estimates alone. */
    public CpuForest(Forest forest) {
        this(forest, CpuForest::estimate);
    }

    /** Chooses among the kernels by timing them, which needs the JIT to have compiled them: see {@link CpuWarmUp}. */
    public static CpuForest measured(Forest forest) {
        return new CpuForest(forest, new TileTiming(forest)::fastest);
    }

    private static double estimate(Kernel kernel) {
        return kernel.cycles(TILE_ROWS);
    }

    /** {@code tileCost} is asked once for each kernel that is worth timing. */
    private CpuForest(Forest forest, ToDoubleFunction<Kernel> tileCost) {
        this.forest = forest;
        if (forest.hasLinearLeaves()) {
            walk = new LinearKernel(forest);
            tiled = walk;
            return;
        }
        walk = WalkKernel.of(forest).orElseGet(() -> new PlainKernel(forest));
        List<Kernel> all = Stream.of(Optional.of(walk), SliceKernel.of(forest), LevelKernel.of(forest))
                .flatMap(Optional::stream)
                .toList();
        double least = all.stream().mapToDouble(CpuForest::estimate).min().orElseThrow();
        List<Kernel> close = all.stream()
                .filter(kernel -> estimate(kernel) <= ESTIMATE_ERROR * least)
                .toList();
        boolean timed = close.size() > 1
                && least >= MIN_TIMED_CYCLES
                && forest.features().size() <= MAX_TIMED_FEATURES;
        tiled = close.stream()
                .map(kernel -> Map.entry(kernel, timed ? tileCost.applyAsDouble(kernel) : estimate(kernel)))
                .min(Map.Entry.comparingByValue())
                .orElseThrow()
                .getKey();
    }

    /** The width of the vectors that this JVM gives the kernels. */
    public static int vectorBits() {
        return Vectors.WIDTH * Byte.SIZE;
    }

    @Override
    public int features() {
        return forest.features().size();
    }

    @Override
    public int width(Output output) {
        return forest.width(output);
    }

    @Override
    public Matrix sample(int rows) {
        return SampleRows.of(forest, rows, 0);
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        checkShapes(rows, output, out);
        int count = rows.rows();
        (count >= TILE_ROWS / 2 || tiled.cycles(count) < walk.cycles(count) ? tiled : walk).predict(rows, output, out);
    }

    @Override
    public long bytes() {
        return forest.bytes() + walk.bytes() + (tiled.equals(walk) ? 0 : tiled.bytes());
    }
}
