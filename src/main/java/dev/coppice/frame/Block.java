package dev.coppice.frame;

/** Some encoded rows: in host memory from DuckDB, and in device memory, with no work pending on it, from cuDF. */
public interface Block extends AutoCloseable {
    int rows();

    /** The address of the features: row-major float32, unless a {@link Scorer} asks for doubles, with NaN for missing. */
    long features();

    /** The address of the labels: float32. */
    long labels();

    @Override
    void close();
}
