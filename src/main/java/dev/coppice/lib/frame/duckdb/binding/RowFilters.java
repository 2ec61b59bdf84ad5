package dev.coppice.lib.frame.duckdb.binding;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Tests of a row's number as SQL. DuckDB cannot drop a function, so one database has one, and the high bits of its
 * argument say which test is meant.
 */
public final class RowFilters implements AutoCloseable {
    private static final int ROW_BITS = 40;

    private final JavaFunctions functions = new JavaFunctions();
    private final Map<Long, LongPredicate> tests = new ConcurrentHashMap<>();
    private @Nullable String function;

    /** One test, which queries may use until it is closed. */
    public final class Filter implements AutoCloseable {
        private final String name;
        private final long id;

        private Filter(String name, long id) {
            this.name = name;
            this.id = id;
        }

        /** A condition that holds where the test does. */
        public String sql(String row) {
            return "%s(%s + %d) = 1".formatted(name, row, id << ROW_BITS);
        }

        @Override
        public void close() {
            tests.remove(id);
        }
    }

    synchronized Filter open(DuckDb db, LongPredicate test) {
        if (function == null) {
            function = functions.pure(db, JavaFunctions.Type.BIGINT, JavaFunctions.Type.BIGINT, this::run);
        }
        long id = 0;
        while (tests.putIfAbsent(id, test) != null) {
            id++;
        }
        return new Filter(function, id);
    }

    private void run(long arguments, long result) {
        long values = DuckDbCApi.data(DuckDbCApi.vector(arguments, 0));
        long answers = DuckDbCApi.data(result);
        LongPredicate test = _ -> false;
        long id = -1;
        for (long row = 0, rows = DuckDbCApi.rows(arguments); row < rows; row++) {
            long value = MEMORY.get(JAVA_LONG_UNALIGNED, values + row * Long.BYTES);
            if (value >>> ROW_BITS != id) {
                id = value >>> ROW_BITS;
                test = requireNonNull(tests.get(id));
            }
            MEMORY.set(JAVA_LONG_UNALIGNED, answers + row * Long.BYTES, test.test(value - (id << ROW_BITS)) ? 1 : 0);
        }
    }

    @Override
    public void close() {
        functions.close();
    }
}
