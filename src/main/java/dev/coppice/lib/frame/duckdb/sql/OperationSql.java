package dev.coppice.lib.frame.duckdb.sql;

import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.Selection;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.TableOperation.Measure;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The SQL of whole-table steps, over relations of their sides' columns. */
public final class OperationSql {
    private OperationSql() {}

    /** A relation of the same columns and fewer rows, from which the step gives the same. */
    public static String shrink(TableOperation operation, String rows) {
        if (!(operation instanceof TableOperation.Aggregate aggregate)) {
            return rows;
        }
        List<Integer> grouped = IntStream.range(0, aggregate.grouped()).boxed().toList();
        List<String> columns = IntStream.range(
                        0, aggregate.sides().getFirst().columns().size())
                .mapToObj(i -> i < aggregate.grouped() ? ProgramSql.result(i) : fold(aggregate, i))
                .toList();
        return "(SELECT %s FROM %s AS s GROUP BY %s)".formatted(results(columns), rows, list("s.", grouped));
    }

    /** A relation of the step's output. */
    public static String finish(DuckDb db, TableOperation operation, List<String> sides) {
        TableOperation.Side side = operation.sides().getFirst();
        String rows = sides.getFirst();
        List<String> outputs = named("s.", side.outputs());
        return switch (operation) {
            case TableOperation.Aggregate aggregate -> {
                List<String> columns = new ArrayList<>(named("s.", side.keys()));
                aggregate.measures().forEach(measure -> columns.add(measure(aggregate, measure)));
                yield "(SELECT %s FROM %s AS s GROUP BY %s)".formatted(results(columns), rows, list("s.", side.keys()));
            }
            case TableOperation.First first ->
                "(SELECT %1$s FROM %2$s AS s WHERE s.%3$s IN (SELECT min(%3$s) FROM %2$s GROUP BY %4$s))"
                        .formatted(results(outputs), rows, ProgramSql.result(first.position()), list("", side.keys()));
            case TableOperation.Sort sort -> {
                String order = IntStream.range(0, side.keys().size())
                        .mapToObj(i -> "s." + ProgramSql.result(side.keys().get(i))
                                + (sort.descending().get(i) ? " DESC" : " ASC") + " NULLS LAST")
                        .collect(Collectors.joining(", "));
                yield "(SELECT %s FROM %s AS s ORDER BY %s)".formatted(results(outputs), rows, order);
            }
            case TableOperation.Window window -> WindowSql.of(db, window, rows);
            case TableOperation.Join join -> {
                List<String> columns = new ArrayList<>(outputs);
                columns.addAll(named("t.", join.sides().getLast().outputs()));
                yield "(SELECT %s FROM %s AS s %s JOIN %s AS t ON %s)"
                        .formatted(results(columns), rows, join.how(), sides.getLast(), matching(join));
            }
        };
    }

    /** A query of how many rows of the first side match none, and how many match several. */
    public static String matches(TableOperation.Join join, List<String> sides) {
        String keys = list("", join.sides().getLast().keys().stream().distinct().toList());
        return ("SELECT count(*) - count(n), count(*) FILTER (n > 1) FROM %s AS s"
                        + " LEFT JOIN (SELECT %s, count(*) AS n FROM %s GROUP BY ALL) AS t ON %s")
                .formatted(sides.getFirst(), keys, sides.getLast(), matching(join));
    }

    /** Hashed twice, so that a partition's keys do not crowd into a part of DuckDB's own hash tables. */
    public static String partition(TableOperation.Side side, int partitions) {
        return "CAST(hash(hash(%s)) %% %d AS INTEGER)".formatted(list("", side.keys()), partitions);
    }

    private static String matching(TableOperation.Join join) {
        List<String> left = named("s.", join.sides().getFirst().keys());
        List<String> right = named("t.", join.sides().getLast().keys());
        return IntStream.range(0, left.size())
                .mapToObj(i -> left.get(i) + " = " + right.get(i))
                .collect(Collectors.joining(" AND "));
    }

    private static String measure(TableOperation.Aggregate aggregate, Measure measure) {
        return switch (measure) {
            case Measure.Folded(int column) ->
                type(aggregate, column) == ColumnType.DOUBLE
                        ? Selection.withoutNan(fold(aggregate, column))
                        : fold(aggregate, column);
            case Measure.Ratio(int sum, int count) ->
                Selection.withoutNan(fold(aggregate, sum) + " / " + fold(aggregate, count));
            case Measure.DistinctCount(int column) -> "count(DISTINCT s." + ProgramSql.result(column) + ")";
        };
    }

    private static String fold(TableOperation.Aggregate aggregate, int column) {
        String folded = aggregate.folds().get(column - aggregate.grouped()) + "(s." + ProgramSql.result(column) + ")";
        return type(aggregate, column) == ColumnType.INTEGER ? "CAST(" + folded + " AS BIGINT)" : folded;
    }

    private static ColumnType type(TableOperation operation, int column) {
        return operation.sides().getFirst().columns().get(column).type();
    }

    private static List<String> named(String table, List<Integer> columns) {
        return columns.stream().map(column -> table + ProgramSql.result(column)).toList();
    }

    private static String list(String table, List<Integer> columns) {
        return String.join(", ", named(table, columns));
    }

    static String results(List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) + " AS " + ProgramSql.result(i))
                .collect(Collectors.joining(", "));
    }
}
