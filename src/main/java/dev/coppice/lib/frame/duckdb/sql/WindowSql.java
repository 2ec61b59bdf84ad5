package dev.coppice.lib.frame.duckdb.sql;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.duckdb.scan.Selection;
import dev.coppice.lib.pipeline.table.SumDigits;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFrame;
import dev.coppice.lib.pipeline.table.WindowFunction;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The SQL of a {@code window} step. Each function's order is a prefix of one list, so DuckDB sorts only once. */
public final class WindowSql {
    /** Below this, an order's value and a frame's distance cannot add up to more than a BIGINT holds. */
    private static final double SAFE_ORDER = 0x1p62;

    private final DuckDb db;
    private final TableOperation.Window window;
    private final String rows;
    private final Map<Integer, SumDigits> digits = new HashMap<>();
    private final boolean hugeOrder;

    private WindowSql(DuckDb db, TableOperation.Window window, String rows) {
        this.db = db;
        this.window = window;
        this.rows = rows;
        boolean ranged = window.functions().stream()
                .anyMatch(function -> function instanceof WindowFunction.Framed framed
                        && framed.frame().unit() == WindowFrame.Unit.RANGE);
        hugeOrder = ranged && measure("max(abs(x::DOUBLE))", 1, window.order().getFirst())[0] >= SAFE_ORDER;
    }

    /** A relation of the step's output. It reads the columns that are summed or ranged over, to learn their magnitudes. */
    static String of(DuckDb db, TableOperation.Window window, String rows) {
        WindowSql sql = new WindowSql(db, window, rows);
        return "(SELECT %s FROM %s AS s)"
                .formatted(
                        OperationSql.results(
                                window.functions().stream().map(sql::value).toList()),
                        rows);
    }

    /** A query of the rows by key, order and tie-breakers. */
    public static String sorted(TableOperation.Window window, String rows) {
        List<String> terms = Stream.of(keys(window), order(window, ""), tieBreakers(window))
                .flatMap(List::stream)
                .toList();
        return "FROM " + rows + " AS s" + clause(" ORDER BY ", terms);
    }

    private String value(WindowFunction function) {
        String over = over(function, "");
        return switch (function) {
            case WindowFunction.Unchanged(int column) -> column(column);
            case WindowFunction.Ranking ranking -> ranking.name().toLowerCase(Locale.ROOT) + "()" + over;
            case WindowFunction.Ntile(int buckets) -> "ntile(" + buckets + ")" + over;
            case WindowFunction.Shift shift ->
                "%s(%s, %d, %s)%s"
                        .formatted(
                                shift.offset() < 0 ? "lag" : "lead",
                                column(shift.column()),
                                Math.abs(shift.offset()),
                                shift.otherwise() == null ? "NULL" : column(shift.otherwise()),
                                over);
            case WindowFunction.Framed framed ->
                framed.frame().byValue()
                        ? "CASE WHEN %s IS NOT NULL THEN %s END"
                                .formatted(column(window.order().getFirst()), aggregate(framed))
                        : aggregate(framed);
        };
    }

    private String aggregate(WindowFunction.Framed function) {
        boolean unordered = window.order().isEmpty() && !function.separatesTies();
        String over = over(function, unordered ? "" : frame(function.frame()));
        String value = function.column() == null ? "*" : column(function.column());
        String count = "count(" + value + ")" + over;
        return switch (function.aggregate()) {
            case COUNT -> count;
            case SUM -> sum(requireNonNull(function.column()), over);
            case MEAN -> sum(requireNonNull(function.column()), over) + " / " + count;
            case MIN, MAX -> function.aggregate() + "(" + value + ")" + over;
            case FIRST, LAST -> function.aggregate() + "_VALUE(" + value + " IGNORE NULLS)" + over;
        };
    }

    private String sum(int column, String over) {
        SumDigits cut = digits.computeIfAbsent(column, this::digitsOf);
        String value = column(column);
        String finite = cut.places().stream()
                .map(place ->
                        "sum(%s)%s::BIGINT::DOUBLE * %s".formatted(digit(value, place), over, number(place.unit())))
                .collect(Collectors.joining(" + ", "(", ")"));
        return cut.infinite()
                ? Selection.withoutNan(
                        "(%s + sum(CASE WHEN isinf(%2$s) THEN %2$s ELSE 0 END)%3$s)".formatted(finite, value, over))
                : finite;
    }

    /** Without fmod, which in glibc before 2.38 takes a step for each bit of the quotient. */
    private static String digit(String value, SumDigits.Place place) {
        return "CASE WHEN abs(%1$s) >= %2$s THEN 0 ELSE (trunc(%1$s / %3$s) - trunc(%1$s / %4$s) * %5$s)::BIGINT END"
                .formatted(
                        value,
                        number(place.limit()),
                        number(place.unit()),
                        number(place.nextUnit()),
                        number(place.base()));
    }

    private SumDigits digitsOf(int column) {
        double[] found = measure("""
                coalesce(min(abs(x)) FILTER (x <> 0 AND isfinite(x)), 1), coalesce(max(abs(x)) FILTER (x <> 0 AND isfinite(x)), 1),
                count(*) FILTER (x <> trunc(x))::DOUBLE, count(*) FILTER (isinf(x))::DOUBLE""", 4, column);
        return new SumDigits(found[0], found[1], found[2] == 0, found[3] > 0);
    }

    /** So many aggregates, all doubles, of a column that they call x. */
    private double[] measure(String aggregates, int count, int column) {
        double[] found = new double[count];
        db.batches(
                "SELECT %s FROM (SELECT %s AS x FROM %s AS s)".formatted(aggregates, column(column), rows),
                new Schema(IntStream.range(0, count)
                        .mapToObj(i -> new Column(ProgramSql.result(i), ColumnType.DOUBLE))
                        .toList()),
                batch -> {
                    Arrays.setAll(found, i -> ((Values.Doubles) batch.columns().get(i)).values()[0]);
                    return true;
                });
        return found;
    }

    private String over(WindowFunction function, String frame) {
        List<String> order = new ArrayList<>(order(window, hugeOrder ? "::HUGEINT" : ""));
        if (function.separatesTies()) {
            order.addAll(tieBreakers(window));
        }
        return " OVER (" + clause("PARTITION BY ", keys(window)) + clause(" ORDER BY ", order) + frame + ")";
    }

    private static List<String> keys(TableOperation.Window window) {
        return window.varyingKeys().stream().map(WindowSql::column).toList();
    }

    private static List<String> order(TableOperation.Window window, String cast) {
        return IntStream.range(0, window.order().size())
                .mapToObj(i -> column(window.order().get(i)) + cast
                        + (window.descending().get(i) ? " DESC" : " ASC") + " NULLS LAST")
                .toList();
    }

    private static List<String> tieBreakers(TableOperation.Window window) {
        return window.tieBreakers().stream()
                .map(place -> column(place) + " ASC NULLS LAST")
                .toList();
    }

    private static String clause(String start, List<String> terms) {
        return terms.isEmpty() ? "" : start + String.join(", ", terms);
    }

    /** DuckDB seeks a range's end among all the key's rows, but knows where the ties start. */
    private static String frame(WindowFrame frame) {
        boolean upToTies =
                frame.unit() == WindowFrame.Unit.RANGE && Long.valueOf(-1).equals(frame.to());
        return " %s BETWEEN %s AND %s"
                .formatted(
                        frame.unit(),
                        bound(frame.from(), "PRECEDING"),
                        upToTies ? "CURRENT ROW EXCLUDE GROUP" : bound(frame.to(), "FOLLOWING"));
    }

    private static String bound(@Nullable Long distance, String unbounded) {
        if (distance == null) {
            return "UNBOUNDED " + unbounded;
        }
        return distance == 0 ? "CURRENT ROW" : Math.abs(distance) + (distance < 0 ? " PRECEDING" : " FOLLOWING");
    }

    private static String column(int place) {
        return "s." + ProgramSql.result(place);
    }

    private static String number(double value) {
        return ExpressionSql.literal(ColumnType.DOUBLE, value);
    }
}
