package dev.coppice.lib.forest.cpu;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Tree;
import java.util.Arrays;

/** The only kernel for linear leaves, which LightGBM alone has, so in float64. It takes a tile of rows through one tree at a time. */
record LinearKernel(Forest forest) implements Kernel {
    /** The inputs, or the margins, of a tile: 256 KiB. */
    private static final int TILE_NUMBERS = 1 << 15;

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        int features = rows.columns();
        int outputs = forest.width(Output.MARGIN);
        int widest = Math.max(features, outputs);
        int tile = Math.min(rows.rows(), Math.clamp(TILE_NUMBERS / widest, 1, CpuForest.TILE_ROWS));
        double[] values = new double[tile * features];
        double[] margins = new double[tile * outputs];
        float[] spare = new float[tile * widest];
        for (int first = 0; first < rows.rows(); first += tile) {
            int count = Math.min(tile, rows.rows() - first);
            Transfers.read(rows, first, count, values, spare);
            Arrays.setAll(margins, i -> forest.intercept(i % outputs));
            for (Tree tree : forest.trees()) {
                for (int row = 0; row < count; row++) {
                    margins[row * outputs + tree.output()] += tree.predict(values, row * features, forest.library());
                }
            }
            Transfers.write(margins, outputs, forest.link(output), out, first, count, spare);
        }
    }

    @Override
    public double cycles(int rows) {
        return 150.0 * rows * forest.trees().size();
    }

    @Override
    public long bytes() {
        return 0;
    }
}
