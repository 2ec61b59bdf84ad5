package dev.coppice.lib.forest.cpu;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.SplitColumns;

/** Turns a tile's rows into {@link Scratch#columns}, one for each of a forest's split columns, in the forest's precision. */
final class TileColumns {
    /** Rows that are read together, before they are turned into columns. */
    private static final int BLOCK_NUMBERS = 4096;

    private final Forest forest;
    private final int[] features;
    private final int blockRows;

    TileColumns(Forest forest) {
        this.forest = forest;
        features = forest.columns().all().stream()
                .mapToInt(SplitColumns.Column::feature)
                .toArray();
        blockRows = Math.clamp(BLOCK_NUMBERS / forest.features().size(), 8, CpuForest.TILE_ROWS);
    }

    /** The room that it needs in {@link Scratch#rows}. */
    int numbers() {
        return blockRows * forest.features().size();
    }

    void read(Matrix rows, int firstRow, int count, Scratch scratch) {
        for (int first = 0; first < count; first += blockRows) {
            int block = Math.min(blockRows, count - first);
            Transfers.read(rows, firstRow + first, block, scratch.rows, scratch.spare);
            if (rows.precision() == Precision.FLOAT64 && forest.precision() == Precision.FLOAT32) {
                for (int i = 0; i < block * rows.columns(); i++) {
                    scratch.rows[i] = (float) scratch.rows[i];
                }
            }
            for (int i = 0; i < features.length; i++) {
                gatherLoop(
                        scratch.rows,
                        features[i],
                        rows.columns(),
                        scratch.columns,
                        i * Scratch.COLUMN_STRIDE + first,
                        block);
            }
        }
    }

    private static void gatherLoop(double[] from, int first, int stride, double[] to, int start, int count) {
        for (int row = 0, at = first; row < count; row++, at += stride) {
            to[start + row] = from[at];
        }
    }
}
