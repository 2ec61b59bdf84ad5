package dev.coppice.lib.forest.cpu;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;

/** One way to score rows on the calling thread. Thread-safe. */
interface Kernel {
    void predict(Matrix rows, Output output, Matrix out);

    /** An estimate from the forest's shape. It says which kernels are worth timing, and from how many rows a tile pays. */
    double cycles(int rows);

    long bytes();
}
