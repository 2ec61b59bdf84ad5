package dev.coppice.lib.frame.duckdb;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.coppice.lib.frame.duckdb.binding.DuckDbCApi;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import dev.coppice.lib.pipeline.expression.Ranges;

/** A binary search among bounds as a function of SQL, which has none. Its result for NULL means nothing. */
record RangeFunction(Ranges ranges) implements JavaFunctions.Body {
    @Override
    public void run(long arguments, long result) {
        long values = DuckDbCApi.data(DuckDbCApi.vector(arguments, 0));
        long answers = DuckDbCApi.data(result);
        for (long row = 0, rows = DuckDbCApi.rows(arguments); row < rows; row++) {
            long bits = MEMORY.get(JAVA_LONG_UNALIGNED, values + row * Long.BYTES);
            MEMORY.set(JAVA_LONG_UNALIGNED, answers + row * Long.BYTES, ranges.valueAt(bits));
        }
    }
}
