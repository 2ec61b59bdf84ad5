package dev.coppice.lib.pipeline;

import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.StringFunctions;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a model does to one raw column before its steps, so that a value that arrives typed, as JSON or Parquet, means
 * what it would as text. It is compiled with the steps, and so holds on every route and device.
 *
 * @param source the table's column that gives it, if that has another name
 * @param trims whether strings lose their padding, and are missing if that is all
 * @param verbatim strings that are not trimmed, because the model knows them as they are
 * @param markers the values that mean missing, as plain text
 */
public record InputRule(
        @Nullable String source, boolean trims, List<String> verbatim, List<String> markers, Spelling spelling) {

    public static final InputRule NONE = new InputRule(null, false, List.of(), List.of(), Spelling.EXACT);

    /** What an imported model's categories were before they became text. */
    public enum Spelling {
        EXACT,
        /** {@code 2.0} is the category 2. */
        NUMBER,
        /** {@code True} is the category true. */
        BOOLEAN;

        public static Spelling of(List<String> categories) {
            if (categories.stream().allMatch(name -> name.equals("true") || name.equals("false"))) {
                return BOOLEAN;
            }
            return categories.stream().allMatch(Spelling::isNumber) ? NUMBER : EXACT;
        }

        /** A category such as {@code 007} was text, and no number is written so. */
        private static boolean isNumber(String name) {
            if (Cells.isLong(name)) {
                return name.equals(Long.toString(Long.parseLong(name)));
            }
            double number = Cells.parseDouble(name);
            return !Double.isNaN(number) && name.equals(Cells.text(number));
        }
    }

    public InputRule withSource(String column) {
        return new InputRule(column, trims, verbatim, markers, spelling);
    }

    Expr apply(Graph g, Expr value) {
        return switch (value.type()) {
            case STRING -> text(g, value);
            case INTEGER, DOUBLE -> without(g, value, markers.stream().flatMap(each -> number(g, each, value.type())));
            case BOOLEAN, TIMESTAMP, UNSUPPORTED -> value;
        };
    }

    private Expr text(Graph g, Expr value) {
        if (!trims) {
            return without(g, value, markers.stream().map(g::of));
        }
        Expr trimmed = StringFunctions.trim(g, value, " \t");
        Expr present = without(
                g, trimmed, Stream.concat(Stream.of(""), markers.stream()).map(g::of));
        Expr spelt = switch (spelling) {
            case EXACT -> present;
            case BOOLEAN -> g.coalesce(convert(g, present, ColumnType.BOOLEAN), present);
            // A double would round a long id.
            case NUMBER ->
                g.coalesce(
                        Conversions.cast(g, g.call(Op.PARSE_LONG, ColumnType.INTEGER, present), ColumnType.STRING),
                        g.coalesce(convert(g, present, ColumnType.DOUBLE), present));
        };
        return g.choose(g.isMissing(g.lookUp(value, List.copyOf(verbatim))), spelt, value);
    }

    private static Expr convert(Graph g, Expr text, ColumnType through) {
        return Conversions.cast(g, Conversions.cast(g, text, through), ColumnType.STRING);
    }

    private static Stream<Expr> number(Graph g, String marker, ColumnType type) {
        if (type == ColumnType.DOUBLE) {
            return Stream.of(g.of(Cells.parseDouble(marker)));
        }
        return Cells.isLong(marker) ? Stream.of(g.of(Long.parseLong(marker))) : Stream.empty();
    }

    private static Expr without(Graph g, Expr value, Stream<Expr> markers) {
        List<Expr> tests = markers.map(marker -> g.equal(value, marker)).toList();
        return tests.isEmpty() ? value : g.where(g.not(Graph.balanced(tests, g::or)), value);
    }
}
