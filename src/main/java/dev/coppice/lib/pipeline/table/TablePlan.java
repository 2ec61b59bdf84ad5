package dev.coppice.lib.pipeline.table;

import static dev.coppice.lib.table.ColumnType.INTEGER;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Hashing;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepCompiler;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steps that work row by row and then one whole-table step, compiled to an {@link TableOperation}. Not thread-safe. */
public final class TablePlan {
    /** A file may have this many rows, and a dataset 2^23 files. */
    private static final long FILE_ROWS = 1L << 40;

    private final Plan plan;
    private final Graph g;
    private final TableOperation operation;

    /**
     * @param joined the columns of the dataset that a {@code join} names
     * @param first the first step's place in the request
     */
    public TablePlan(Schema input, List<Step> before, Step.WholeTable step, @Nullable Schema joined, int first) {
        plan = new Plan(input, before, new Holdout.None(), first);
        g = plan.graph();
        String place = StepCompiler.place(step, first + before.size());
        operation = ExpressionException.at(place, () -> switch (step) {
            case Step.GroupBy group -> Aggregates.compile(plan, group, place);
            case Step.Join join ->
                Joins.compile(plan, Plan.compile(requireNonNull(joined), List.of(), new Holdout.None()), join, place);
            case Step.Window window -> Windows.compile(plan, window, position(), place);
            case Step.Union _ -> throw new IllegalArgumentException("A union exchanges no rows, and has a UnionPlan");
            case Step.Distinct distinct -> distinct(distinct, place);
            case Step.Sort sort -> sort(sort, place);
            case Step.Shuffle shuffle ->
                sorted(List.of(Hashing.row(g, shuffle.seed(), Hashing.SHUFFLE)), List.of(false), place);
        });
    }

    public TableOperation operation() {
        return operation;
    }

    /** How a sort's rows are cut into partitions. */
    public SortRanges ranges() {
        return new SortRanges(g, (TableOperation.Sort) operation);
    }

    static List<Expr> everyColumn(Plan plan, String place) {
        return plan.output().names().stream()
                .map(name -> plan.graph().defined(plan.scope().use(name, place)))
                .toList();
    }

    private List<Expr> keys(List<Column> columns, String place) {
        return columns.stream()
                .map(column -> g.canonical(plan.scope().use(column.name(), place)))
                .toList();
    }

    private TableOperation distinct(Step.Distinct distinct, String place) {
        List<Column> columns = plan.match(distinct.columns(), place);
        if (columns.size() == plan.output().size()) {
            List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
            TableOperation.Side side =
                    new TableOperation.Side(keys(plan.output().columns(), place), all, List.of(), plan.kept());
            return new TableOperation.Aggregate(List.of(side), List.of(), List.of(), plan.output());
        }
        TableOperation.Side side = TableOperation.Side.of(keys(columns, place), everyColumn(plan, place), plan.kept());
        List<Expr> carried =
                Stream.concat(side.columns().stream(), Stream.of(position())).toList();
        return new TableOperation.First(
                List.of(new TableOperation.Side(carried, side.keys(), side.outputs(), side.kept())),
                side.columns().size(),
                plan.output());
    }

    private TableOperation sort(Step.Sort sort, String place) {
        List<Column> by = plan.match(sort.by(), place);
        return sorted(keys(by, place), descending(by, plan.match(sort.descending(), place), "by"), place);
    }

    /** For each column of an order, which stood in {@code field}, whether it descends. */
    static List<Boolean> descending(List<Column> order, List<Column> descending, String field) {
        for (Column column : descending) {
            if (!order.contains(column)) {
                throw new ExpressionException(
                        "'descending' names '%s', which is not in '%s'. Add it there.".formatted(column.name(), field));
            }
        }
        return order.stream().map(descending::contains).toList();
    }

    private TableOperation sorted(List<Expr> keys, List<Boolean> descending, String place) {
        List<Expr> all = Stream.concat(keys.stream(), Stream.of(position())).toList();
        return new TableOperation.Sort(
                List.of(TableOperation.Side.of(all, everyColumn(plan, place), plan.kept())),
                Stream.concat(descending.stream(), Stream.of(false)).toList(),
                plan.output());
    }

    /** Rises with the row's place in the dataset. */
    private Expr position() {
        Expr file = g.longs(Op.MULTIPLY_LONG, g.leaf(Op.FILE_KEY, INTEGER, null), FILE_ROWS);
        return g.longs(Op.ADD_LONG, file, g.leaf(Op.ROW, INTEGER, null));
    }
}
