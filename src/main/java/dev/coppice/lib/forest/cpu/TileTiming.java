package dev.coppice.lib.forest.cpu;

import static dev.coppice.lib.forest.cpu.CpuForest.TILE_ROWS;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.SampleRows;
import dev.coppice.lib.forest.Timing;
import java.util.HashMap;
import java.util.Map;

/**
 * Times kernels as they run in service. A large forest needs several tiles to reach the processor's caches, and until then
 * all kernels are about as slow. Each tile has new rows, since the same ones would keep just their own nodes there.
 */
final class TileTiming {
    private static final Timing TIMING = new Timing(10, 30_000_000);

    private final Forest forest;
    private final Map<Integer, Matrix> tiles = new HashMap<>();

    TileTiming(Forest forest) {
        this.forest = forest;
    }

    /** The nanoseconds of the fastest tile. */
    long fastest(Kernel kernel) {
        Matrix out = Matrix.allocate(forest.precision(), TILE_ROWS, forest.width(Output.MARGIN));
        return TIMING.fastest(
                tile -> {
                    Matrix rows = tiles.computeIfAbsent(tile, seed -> SampleRows.of(forest, TILE_ROWS, seed));
                    return () -> kernel.predict(rows, Output.MARGIN, out);
                },
                System::nanoTime);
    }
}
