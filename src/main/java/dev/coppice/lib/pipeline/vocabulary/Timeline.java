package dev.coppice.lib.pipeline.vocabulary;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The times of the rows of an as-of lookup, which lie in the order of their keys' codes and then of time. Thread-safe.
 *
 * @param starts by code, the first row of that key; and last the number of rows
 */
public record Timeline(TableColumn starts, TableColumn times) {
    public record Id(TableColumn.Id starts, TableColumn.Id times) {}

    /** The number of rows that have a lower code, or this code and an earlier time. */
    public long rowsBefore(long code, long time) {
        long first = starts.bits(code);
        // The loop has no branch on the data, which could not be predicted.
        long left = starts.bits(code + 1) - first;
        while (left > 1) {
            long half = left >>> 1;
            first += times.bits(first + half - 1) < time ? half : 0;
            left -= half;
        }
        return left == 1 && times.bits(first) < time ? first + 1 : first;
    }

    /** Each row's code. */
    public long[] codes() {
        long[] codes = new long[times.rows()];
        for (int code = 0; code < starts.rows() - 1; code++) {
            Arrays.fill(codes, (int) starts.bits(code), (int) starts.bits(code + 1L), code);
        }
        return codes;
    }

    /** Whether every key's rows lie within the table. */
    boolean isSound() {
        return starts.rows() > 0
                && starts.bits(0) == 0
                && starts.bits(starts.rows() - 1L) == times.rows()
                && IntStream.range(1, starts.rows()).allMatch(code -> starts.bits(code - 1L) <= starts.bits(code));
    }
}
