package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * A model that was trained on other rows splits inside these rows' bins, so XGBoost misreads what it predicts for them, and
 * new trees would fix errors that it does not make.
 */
final class BinningError {
    private BinningError() {}

    /** Starts each row of the matrix from the margin that makes the booster's come out as it does from the blocks. */
    static void cancel(Booster booster, QuantileMatrix matrix, Blocks blocks) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment start = arena.allocate(booster.margins(matrix).byteSize(), Float.BYTES);
            matrix.startFrom(start);
            // A slice has no margins in its cache, so it gives the sums of the trees alone.
            try (Booster fresh = booster.firstRounds(0)) {
                start.copyFrom(fresh.margins(matrix));
            }
            long at = 0;
            for (int i = 0; i < blocks.size(); i++) {
                try (Block block = blocks.open(i)) {
                    for (float exact : booster.predict(block)) {
                        start.setAtIndex(JAVA_FLOAT, at, exact - start.getAtIndex(JAVA_FLOAT, at));
                        at++;
                    }
                }
            }
            matrix.startFrom(start);
        }
    }
}
