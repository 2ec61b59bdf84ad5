package dev.coppice.forest.cpu;

import dev.coppice.forest.Forest;
import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;

/** A forest laid out for the CPU. Thread-safe; each call runs on its caller's thread alone. */
public final class CpuForest {
    private final Forest forest;
    private final Kernel walk;

    public CpuForest(Forest forest) {
        this.forest = forest;
        walk = new WalkKernel(forest);
    }

    public void predict(Matrix rows, Output output, Matrix out) {
        forest.checkShapes(rows, output, out);
        walk.predict(rows, output, out);
    }

    /** The heap that the layouts take. */
    public long bytes() {
        return walk.bytes();
    }
}
