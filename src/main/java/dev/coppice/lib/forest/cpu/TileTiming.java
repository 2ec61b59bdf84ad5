package dev.coppice.lib.forest.cpu;

import static dev.coppice.lib.forest.cpu.CpuForest.TILE_ROWS;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.SampleRows;

/**
 * Times a kernel as it runs in service. A large forest needs several tiles to reach the processor's caches, and until then
 * all kernels are about as slow. Each tile has new rows, since the same ones would keep just their own nodes there.
 */
final class TileTiming {
    private static final int MIN_TILES = 2;
    private static final int MAX_TILES = 10;
    private static final long PATIENCE_NANOS = 30_000_000;

    private TileTiming() {}

    /** The nanoseconds of the fastest tile. */
    static long fastest(Forest forest, Kernel kernel) {
        Matrix out = Matrix.allocate(forest.precision(), TILE_ROWS, forest.width(Output.MARGIN));
        long best = Long.MAX_VALUE;
        long begun = System.nanoTime();
        for (int tile = 0;
                tile < MAX_TILES && (tile < MIN_TILES || System.nanoTime() - begun < PATIENCE_NANOS);
                tile++) {
            Matrix rows = SampleRows.of(forest, TILE_ROWS, tile);
            long start = System.nanoTime();
            kernel.predict(rows, Output.MARGIN, out);
            best = Math.min(best, System.nanoTime() - start);
        }
        return best;
    }
}
