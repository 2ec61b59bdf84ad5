package dev.coppice.lib.frame.duckdb;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.coppice.lib.frame.duckdb.binding.DuckDbCApi;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A function of SQL from an index, which is never NULL, to its string. A literal list would repeat all the strings in
 * the query for each column that uses them.
 */
record DictionaryFunction(List<String> strings) implements JavaFunctions.Body {
    @Override
    public void run(long arguments, long result) {
        long indices = DuckDbCApi.data(DuckDbCApi.vector(arguments, 0));
        int rows = DuckDbCApi.rows(arguments);
        Map<Integer, MemorySegment> encoded = new HashMap<>();
        try (Arena arena = Arena.ofConfined()) {
            for (long row = 0; row < rows; row++) {
                MemorySegment text = encoded.computeIfAbsent(
                        (int) MEMORY.get(JAVA_LONG_UNALIGNED, indices + row * Long.BYTES),
                        index -> arena.allocateFrom(strings.get(index)));
                // DuckDB copies the bytes. The last is a terminator, and no part of the string.
                DuckDbCApi.call("vector_assign_string_element_len", result, row, text.address(), text.byteSize() - 1);
            }
        }
    }
}
