package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.ReadReport;
import org.jspecify.annotations.Nullable;

/**
 * One pass over splits that Coppice decodes itself, on the CPU. For one thread at a time.
 *
 * @param <R> the form in which the caller wants rows
 */
public interface RowScan<R> extends AutoCloseable {
    /**
     * Some good rows of one split; never none.
     *
     * @param place the split's, among the scan's
     * @param numbers each row's number in its file, less {@code firstNumber}
     */
    record Rows<R>(R values, int place, long firstNumber, int[] numbers) {}

    /** The next rows, or null at the end. */
    @Nullable
    Rows<R> next();

    /** Gives no more than so many good rows in all. */
    void stopAfter(long goodRows);

    /** The good rows given so far. */
    long rows();

    ReadReport report();

    @Override
    void close();
}
