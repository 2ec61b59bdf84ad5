package dev.coppice.lib.pipeline.table;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;

import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Binder;
import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.ExpressionParser;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.WindowFunction.Aggregate;
import dev.coppice.lib.pipeline.table.WindowFunction.Ranking;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.statement.select.AllColumns;
import org.jspecify.annotations.Nullable;

/** Compiles a {@code window} step. */
final class Windows {
    private static final Pattern OVER = Pattern.compile("(?is)(.*\\))\\s*+OVER\\s*+\\(([^()]*+)\\)\\s*+");

    private record Output(String name, ColumnType type, WindowFunction function) {}

    /** One entry of {@code columns}. */
    private record Call(
            String name,
            String function,
            List<Expression> arguments,
            @Nullable String frame,
            String place) {}

    private final Plan plan;
    private final Graph g;
    private final Step.Window step;
    private final List<Expr> carried = new ArrayList<>();
    private final List<Column> orderBy;
    private final String place;

    private Windows(Plan plan, Step.Window step, String place) {
        this.plan = plan;
        g = plan.graph();
        this.step = step;
        this.place = place;
        orderBy = plan.match(step.orderBy(), place);
    }

    /** {@code position} rises with a row's place in the dataset. */
    static TableOperation compile(Plan plan, Step.Window step, Expr position, String place) {
        return new Windows(plan, step, place).compile(position);
    }

    private TableOperation compile(Expr position) {
        // Without keys, a constant sends all the rows to one partition.
        List<Integer> keys =
                step.keys().isEmpty() ? List.of(carry(g.of(0))) : carryKeys(plan.match(step.keys(), place));
        List<Integer> order = carryKeys(orderBy);
        List<Output> outputs = outputs();
        List<Integer> tieBreakers = outputs.stream().noneMatch(output -> output.function.separatesTies())
                ? List.of()
                : step.tiesByValue() ? carryKeys(plan.output().columns()) : List.of(carry(position));
        return new TableOperation.Window(
                List.of(new TableOperation.Side(List.copyOf(carried), keys, List.of(), plan.kept())),
                order,
                TablePlan.descending(orderBy, plan.match(step.descending(), place), "orderBy"),
                tieBreakers.stream()
                        .filter(column -> !keys.contains(column) && !order.contains(column))
                        .toList(),
                outputs.stream().map(Output::function).toList(),
                new Schema(outputs.stream()
                        .map(output -> new Column(output.name, output.type))
                        .toList()));
    }

    /** The table's columns, and then the step's own. One that has an earlier column's name takes its place. */
    private List<Output> outputs() {
        Map<String, Output> outputs = new LinkedHashMap<>();
        for (Column column : plan.output().columns()) {
            int carriedAs = carry(g.defined(plan.scope().use(column.name(), place)));
            outputs.put(
                    Schema.key(column.name()),
                    new Output(column.name(), column.type(), new WindowFunction.Unchanged(carriedAs)));
        }
        Set<String> named = new HashSet<>();
        step.columns().forEach((name, text) -> {
            if (name.isBlank() || !named.add(Schema.key(name))) {
                throw new ExpressionException(
                        "the name '" + name + "' is blank or given twice. Give the column another.");
            }
            String here = place + ".columns." + name;
            outputs.put(Schema.key(name), ExpressionException.at(here, () -> output(call(name.strip(), text, here))));
        });
        return List.copyOf(outputs.values());
    }

    private static Call call(String name, String text, String place) {
        Matcher over = OVER.matcher(text);
        boolean framed = over.matches();
        if (!(ExpressionParser.parse(framed ? over.group(1) : text) instanceof Function call)) {
            throw notAWindowFunction();
        }
        List<Expression> arguments = call.getParameters() == null ? List.of() : List.copyOf(call.getParameters());
        // Whatever else SQL allows in a call, such as DISTINCT, would make it print otherwise.
        String plain =
                arguments.stream().map(Object::toString).collect(Collectors.joining(", ", call.getName() + "(", ")"));
        if (!plain.equals(call.toString())) {
            throw notAWindowFunction();
        }
        return new Call(name, call.getName().toUpperCase(Locale.ROOT), arguments, framed ? over.group(2) : null, place);
    }

    private Output output(Call call) {
        Output output = switch (call.function) {
            case "ROW_NUMBER", "RANK", "DENSE_RANK" -> ranking(call, INTEGER);
            case "PERCENT_RANK", "CUME_DIST" -> ranking(call, DOUBLE);
            case "NTILE" -> {
                checkArguments(call, 1, 1);
                yield new Output(call.name, INTEGER, new WindowFunction.Ntile(rows(call, 0)));
            }
            case "LAG" -> shift(call, -1);
            case "LEAD" -> shift(call, 1);
            case "COUNT", "SUM", "MEAN", "MIN", "MAX", "FIRST", "LAST" ->
                framed(call, Aggregate.valueOf(call.function));
            case "AVG" -> framed(call, Aggregate.MEAN);
            default -> throw notAWindowFunction();
        };
        if (call.frame != null && !(output.function instanceof WindowFunction.Framed)) {
            throw new ExpressionException("only an aggregate takes a frame. Remove the OVER.");
        }
        boolean ordered = !(output.function instanceof WindowFunction.Framed framed)
                || !framed.frame().equals(WindowFrame.WHOLE_KEY);
        if (ordered && orderBy.isEmpty() && (step.tiesByValue() || !output.function.separatesTies())) {
            throw new ExpressionException("it depends on the order of the rows. Give the step an 'orderBy'.");
        }
        return output;
    }

    private static Output ranking(Call call, ColumnType type) {
        checkArguments(call, 0, 0);
        return new Output(call.name, type, Ranking.valueOf(call.function));
    }

    private Output shift(Call call, int direction) {
        checkArguments(call, 1, 3);
        int offset = direction * (call.arguments.size() > 1 ? rows(call, 1) : 1);
        Expr value = argument(call, 0);
        Integer otherwise = null;
        if (call.arguments.size() == 3 && !argument(call, 2).isNull()) {
            List<Expr> both = Conversions.unify(g, List.of(value, argument(call, 2)), "it");
            value = both.getFirst();
            otherwise = carry(g.defined(both.getLast()));
        }
        return new Output(
                call.name, value.type(), new WindowFunction.Shift(carry(g.defined(value)), offset, otherwise));
    }

    private Output framed(Call call, Aggregate aggregate) {
        checkArguments(call, 1, 1);
        WindowFrame frame = frame(call, aggregate);
        Expression first = call.arguments.getFirst();
        boolean everyRow = aggregate == Aggregate.COUNT
                && first instanceof AllColumns
                && first.toString().equals("*");
        Expr value = everyRow ? g.of(1) : argument(call, 0);
        value = switch (aggregate) {
            case SUM, MEAN -> g.defined(Conversions.require(g, value, DOUBLE, call.function.toLowerCase(Locale.ROOT)));
            case MIN, MAX -> g.canonical(value);
            case COUNT, FIRST, LAST -> g.defined(value);
        };
        // Rows that lack the order's value come last, where only a frame with no end would reach them.
        if (frame.byValue() && frame.to() == null && !orderBy.isEmpty()) {
            value = g.where(g.not(g.isMissing(plan.groupKey(orderBy.getFirst().name()))), value);
        }
        Integer column = everyRow && value.isLiteral() ? null : carry(value);
        return new Output(
                call.name,
                aggregate == Aggregate.COUNT ? INTEGER : value.type(),
                new WindowFunction.Framed(aggregate, column, frame));
    }

    private WindowFrame frame(Call call, Aggregate aggregate) {
        boolean picksARow = aggregate == Aggregate.FIRST || aggregate == Aggregate.LAST;
        if (call.frame == null && orderBy.isEmpty() && !picksARow) {
            return WindowFrame.WHOLE_KEY;
        }
        WindowFrame frame = FrameParser.parse(
                call.frame != null ? call.frame : (picksARow ? "ROWS" : "RANGE") + " UNBOUNDED PRECEDING",
                orderBy.stream().map(Column::type).toList());
        if (picksARow && frame.unit() != WindowFrame.Unit.ROWS) {
            throw new ExpressionException("first and last take only a frame of ROWS.");
        }
        return frame.from() == null && frame.to() == null && !picksARow ? WindowFrame.WHOLE_KEY : frame;
    }

    private Expr argument(Call call, int index) {
        return Binder.value(g, call.arguments.get(index), name -> plan.scope().use(name, call.place), call.place);
    }

    private int rows(Call call, int index) {
        Expr given = argument(call, index);
        if (given.isLiteral()
                && given.type() == INTEGER
                && given.value() instanceof Long count
                && count >= 1
                && count <= FrameParser.MAX_ROWS) {
            return count.intValue();
        }
        throw new ExpressionException(
                "'%s' must be a whole number from 1 to %d.".formatted(call.arguments.get(index), FrameParser.MAX_ROWS));
    }

    private static void checkArguments(Call call, int least, int most) {
        if (call.arguments.size() < least || call.arguments.size() > most) {
            throw notAWindowFunction();
        }
    }

    private List<Integer> carryKeys(List<Column> columns) {
        return columns.stream()
                .map(column -> carry(g.canonical(plan.scope().use(column.name(), place))))
                .toList();
    }

    /** The value's place among the side's columns. */
    private int carry(Expr value) {
        if (!carried.contains(value)) {
            carried.add(value);
        }
        return carried.indexOf(value);
    }

    private static ExpressionException notAWindowFunction() {
        return new ExpressionException(
                "it must be one call of lag(x, rows, default), lead(x, rows, default), row_number(),"
                        + " rank(), dense_rank(), percent_rank(), cume_dist(), ntile(n), count(*), count(x), sum(x), mean(x), min(x),"
                        + " max(x), first(x) or last(x). Compute with its result in a later derive step.");
    }
}
