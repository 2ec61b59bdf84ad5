package dev.coppice.lib.pipeline.keyed;

import static dev.coppice.lib.table.ColumnType.DOUBLE;
import static dev.coppice.lib.table.ColumnType.INTEGER;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.pipeline.expression.Conversions;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.ExpressionException;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles {@code groupStats}. Rows are grouped by their keys and their fold, which is 0 unless the step has folds. Each
 * group gives the count, the least and the greatest of its values.
 *
 * <p>A mean and a deviation take a second pass. It brings each value into its group's range, from 0 to below 1, and takes
 * the exact sums of that and of its square, in units of 2^-{@value #UNIT_BITS}. No order of the rows can change those, and a
 * group keeps its digits however far it lies from zero or from the other groups.
 */
public final class GroupStatsStep {
    public static final int UNIT_BITS = 60;

    /** What the second pass reads of the first: what it subtracts from a value, and then multiplies it by. */
    public static final List<Column> RANGES = List.of(new Column("least", DOUBLE), new Column("scale", DOUBLE));

    private final Graph g;
    private final KeyedSteps steps;
    private final KeyedSteps.Position at;
    private final Step.GroupStats step;

    GroupStatsStep(Graph g, KeyedSteps steps, KeyedSteps.Position at, Step.GroupStats step) {
        this.g = g;
        this.steps = steps;
        this.at = at;
        this.step = step;
    }

    /** The table's columns, one for each statistic. */
    public static List<Column> columns(Step.GroupStats step) {
        return step.stats().stream()
                .map(stat -> new Column(stat.toString(), stat == Step.GroupStat.COUNT ? INTEGER : DOUBLE))
                .toList();
    }

    void apply(@Nullable KeyedTable table) {
        List<Column> columns = columns(step);
        List<Expr> keys = step.keys().stream().map(at::use).toList();
        if (step.column() != null && at.scope().has(step.column())) {
            steps.summarizes(at, at.scope().entry(step.column(), at.place()).value());
        }
        List<Expr> values;
        if (table == null || table.stage() == KeyedTable.Stage.RANGES) {
            await(table);
            values = columns.stream()
                    .map(column -> steps.unfitted(at, column.name(), column.type(), keys))
                    .toList();
        } else if (table.columns().equals(columns)) {
            values = steps.columns(
                    at, table, KeyedSteps.code(g, table, step.keys(), keys), step.outOfFold(), () -> g.of(true));
        } else {
            throw KeyedSteps.mismatch();
        }
        for (int i = 0; i < columns.size(); i++) {
            at.add(step.prefix() + columns.get(i).name(), steps.output(values.get(i), step.outOfFold()), "prefix");
        }
    }

    private void await(@Nullable KeyedTable ranges) {
        List<String> names = new ArrayList<>(step.keys());
        List<Expr> grouped = new ArrayList<>(
                names.stream().map(name -> steps.input(at, name)).toList());
        names.add("fold");
        grouped.add(step.outOfFold() == null ? g.of(0L) : steps.fold(at, step.outOfFold()));
        Expr value = value();
        List<KeyedFit.Folded> folded = new ArrayList<>(List.of(
                KeyedFit.Folded.sum(g.of(1L)),
                new KeyedFit.Folded(TableOperation.Fold.MIN, value),
                new KeyedFit.Folded(TableOperation.Fold.MAX, value)));
        if (ranges != null) {
            folded.addAll(sums(value, ranges, KeyedSteps.code(g, ranges, names, grouped)));
        }
        boolean first = ranges == null
                && (step.stats().contains(Step.GroupStat.MEAN) || step.stats().contains(Step.GroupStat.DEVIATION));
        KeyedTable.Stage last = step.outOfFold() == null ? KeyedTable.Stage.SERVING : KeyedTable.Stage.TRAINING;
        // The ranges are kept for each fold, which is one more key to them.
        List<Column> keys = IntStream.range(0, first ? names.size() : names.size() - 1)
                .mapToObj(i -> new Column(names.get(i), grouped.get(i).type()))
                .toList();
        steps.await(rows -> new KeyedFit(
                at.index(),
                step,
                requireNonNullElse(step.column(), "rows"),
                first ? KeyedTable.Stage.RANGES : last,
                keys,
                KeyedFit.groups(
                        grouped.stream().map(g::key).toList(),
                        folded,
                        g.and(g.and(at.kept(), rows), g.not(g.isMissing(value))))));
    }

    private Expr value() {
        if (step.column() == null) {
            return g.of(0.0);
        }
        Expr column = steps.input(at, step.column());
        if (!Conversions.isNumber(column.type())) {
            throw new ExpressionException("'%s' is %s, not a number. Cast it first."
                    .formatted(step.column(), Conversions.named(column.type())));
        }
        return g.canonical(Conversions.cast(g, column, DOUBLE));
    }

    private List<KeyedFit.Folded> sums(Expr value, KeyedTable ranges, Expr code) {
        Expr above = g.call(Op.SUBTRACT, DOUBLE, value, KeyedSteps.gather(g, ranges.column(0), code));
        Expr scaled = g.call(Op.MULTIPLY, DOUBLE, above, KeyedSteps.gather(g, ranges.column(1), code));
        return Stream.of(scaled, g.call(Op.MULTIPLY, DOUBLE, scaled, scaled))
                .map(part -> Conversions.cast(g, g.math(Op.MULTIPLY, part, Math.scalb(1.0, UNIT_BITS)), INTEGER))
                .flatMap(units -> KeyedFit.Folded.exactSum(g, units).stream())
                .toList();
    }
}
