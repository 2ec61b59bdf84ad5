package dev.coppice.forest.engine;

import dev.coppice.forest.Forest;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;
import dev.coppice.forest.TreeShap;
import dev.coppice.forest.cpu.CpuForest;

/** A loaded forest. Thread-safe. */
public final class ForestEngine implements AutoCloseable {
    private final Forest forest;
    private final CpuForest cpu;
    private final TreeShap shap;

    ForestEngine(Forest forest) {
        this.forest = forest;
        cpu = new CpuForest(forest);
        shap = new TreeShap(forest);
    }

    public Forest forest() {
        return forest;
    }

    public void predict(Matrix rows, Output output, Matrix out) {
        cpu.predict(rows, output, out);
    }

    public double[] explain(Matrix rows) {
        double[] out = new double[Math.toIntExact(rows.rows() * shap.width())];
        for (int row = 0; row < rows.rows(); row++) {
            shap.explain(rows, row, out);
        }
        return out;
    }

    public boolean runsInline(int rows) {
        return (long) rows * forest.trees().size() <= 10_000;
    }

    public Placement device() {
        return Placement.CPU;
    }

    public Placement deviceFor(int rows) {
        return Placement.CPU;
    }

    public long hostBytes() {
        return forest.bytes() + cpu.bytes();
    }

    public long deviceBytes() {
        return 0;
    }

    @Override
    public void close() {}
}
