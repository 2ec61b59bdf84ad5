package dev.coppice.lib.frame.duckdb;

import static dev.coppice.lib.frame.duckdb.binding.JavaFunctions.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Scorer;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.binding.DuckDbCApi;
import dev.coppice.lib.frame.duckdb.binding.JavaFunctions;
import dev.coppice.lib.frame.duckdb.sql.ProgramSql;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import dev.coppice.lib.table.ColumnType;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A scorer as a function of SQL, so that rows are scored on the threads that decode and write them. */
final class ScoreFunction implements JavaFunctions.Body {
    private final Scorer scorer;
    private final int width;
    private final boolean single;
    private final List<SideColumn> lanes;
    private final int targets;
    private final String name;
    private final String lookUp;

    ScoreFunction(DuckDb db, JavaFunctions functions, Scorer scorer) {
        this.scorer = scorer;
        width = scorer.recipe().features().size();
        single = scorer.precision() == Precision.FLOAT32;
        lanes = scorer.recipe().lanes();
        targets = lanes.size();
        JavaFunctions.Type type = single ? JavaFunctions.Type.FLOAT : JavaFunctions.Type.DOUBLE;
        List<JavaFunctions.Type> arguments = new ArrayList<>(Collections.nCopies(width, type));
        arguments.addAll(Collections.nCopies(targets, JavaFunctions.Type.FLOAT));
        name = functions.oncePerRow(db, arguments, type, scorer.outputs().size(), this);
        lookUp = functions.pure(
                db, JavaFunctions.Type.BIGINT, JavaFunctions.Type.VARCHAR, new DictionaryFunction(scorer.dictionary()));
    }

    /** SQL for the array of outputs, where the features and the side columns are the results from {@code first} on. */
    String call(int first) {
        return IntStream.range(0, width + targets)
                .mapToObj(i -> single || i >= width
                        ? HostRows.asFloat(ProgramSql.result(first + i))
                        : "coalesce(" + ProgramSql.result(first + i) + ", 'NaN'::DOUBLE)")
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    /**
     * The same as a list. DuckDB makes a list of an array each time that it takes an element, which for thousands of
     * outputs takes time and memory by the square of their number.
     */
    String list(int first) {
        return "CAST(%s AS %s[])".formatted(call(first), single ? "FLOAT" : "DOUBLE");
    }

    /** SQL for one of the scorer's columns, from the column that holds that list. */
    String output(String list, int output) {
        String number = list + "[" + (output + 1) + "]";
        return scorer.outputs().get(output).type() == ColumnType.STRING
                ? lookUp + "(CAST(" + number + " AS BIGINT))"
                : number;
    }

    @Override
    public void run(long arguments, long result) {
        int rows = DuckDbCApi.rows(arguments);
        if (rows == 0) {
            return;
        }
        long size = single ? Float.BYTES : Double.BYTES;
        try (Arena arena = Arena.ofConfined()) {
            long features = arena.allocate(size * rows * width, Long.BYTES).address();
            for (int feature = 0; feature < width; feature++) {
                spread(DuckDbCApi.data(DuckDbCApi.vector(arguments, feature)), features + feature * size, rows);
            }
            long[] labels = IntStream.range(width, width + targets)
                    .mapToLong(i -> DuckDbCApi.data(DuckDbCApi.vector(arguments, i)))
                    .toArray();
            scorer.score(
                    Block.borrowed(rows, features, lanes, labels),
                    DuckDbCApi.data(DuckDbCApi.call("array_vector_get_child", result)));
        }
    }

    /** Copies a column into its place in each row. */
    private void spread(long from, long to, int rows) {
        for (long row = 0; row < rows; row++) {
            if (single) {
                float value = MEMORY.get(JAVA_FLOAT_UNALIGNED, from + row * Float.BYTES);
                MEMORY.set(JAVA_FLOAT_UNALIGNED, to + row * width * Float.BYTES, FeatureEvaluator.finite(value));
            } else {
                double value = MEMORY.get(JAVA_DOUBLE_UNALIGNED, from + row * Double.BYTES);
                MEMORY.set(JAVA_DOUBLE_UNALIGNED, to + row * width * Double.BYTES, value);
            }
        }
    }
}
