package dev.coppice.forest.cpu;

import dev.coppice.forest.Matrix;
import dev.coppice.forest.Output;

/** One way to score rows on the calling thread. Thread-safe. */
interface Kernel {
    void predict(Matrix rows, Output output, Matrix out);

    /** An estimate from the forest's shape, good enough to choose between kernels. */
    double cycles(int rows);

    long bytes();
}
