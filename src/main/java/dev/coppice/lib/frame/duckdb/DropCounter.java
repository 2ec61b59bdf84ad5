package dev.coppice.lib.frame.duckdb;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.coppice.lib.frame.duckdb.binding.DuckDbCApi;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import dev.coppice.lib.pipeline.expression.FilterChain;
import java.util.Arrays;
import java.util.List;

/**
 * A function of SQL that gives back its argument, a row's {@link FilterChain#passed}, and counts it. Streamed text can be
 * read only once, so no second query could.
 */
final class DropCounter implements JavaFunctions.Body {
    private final long[] total;

    DropCounter(FilterChain chain) {
        total = new long[chain.filters()];
    }

    @Override
    public void run(long arguments, long result) {
        long values = DuckDbCApi.data(DuckDbCApi.vector(arguments, 0));
        long answers = DuckDbCApi.data(result);
        long[] counts = new long[total.length + 1];
        for (long row = 0, rows = DuckDbCApi.rows(arguments); row < rows; row++) {
            long passed = MEMORY.get(JAVA_LONG_UNALIGNED, values + row * Long.BYTES);
            counts[(int) passed]++;
            MEMORY.set(JAVA_LONG_UNALIGNED, answers + row * Long.BYTES, passed);
        }
        synchronized (this) {
            Arrays.setAll(total, i -> total[i] + counts[i]);
        }
    }

    synchronized List<Long> dropped() {
        return Arrays.stream(total).boxed().toList();
    }
}
