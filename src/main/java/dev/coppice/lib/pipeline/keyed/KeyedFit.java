package dev.coppice.lib.pipeline.keyed;

import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Graph;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.KeyedTable;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Column;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One table that a keyed step must learn. Workers group their rows, and one of them makes the table of all the groups.
 *
 * @param step its index among the plan's steps
 * @param name under which the step keeps it
 * @param stage what the table will be
 * @param keys the first of the grouped columns
 * @param groups its other columns are described by the step's compiler
 */
public record KeyedFit(
        int step,
        Step.Keyed how,
        String name,
        KeyedTable.Stage stage,
        List<Column> keys,
        TableOperation.Aggregate groups) {
    /** The bits of the low part of a long. Sums of the two parts cannot overflow, and so are exact in any order. */
    public static final int LOW_BITS = 31;

    /** One value that is folded over each group. */
    record Folded(TableOperation.Fold fold, Expr value) {
        static Folded sum(Expr value) {
            return new Folded(TableOperation.Fold.SUM, value);
        }

        /** The sums of the high and of the low part of a long. */
        static List<Folded> exactSum(Graph g, Expr whole) {
            return List.of(
                    sum(g.longs(Op.SHIFT_RIGHT, whole, LOW_BITS)),
                    sum(g.longs(Op.BIT_AND, whole, (1L << LOW_BITS) - 1)));
        }
    }

    /** The number of which these are the sums of the parts. */
    public static double exactSum(long high, long low) {
        return Math.scalb((double) (high + (low >> LOW_BITS)), LOW_BITS) + (double) (low & ((1L << LOW_BITS) - 1));
    }

    static TableOperation.Aggregate groups(List<Expr> grouped, List<Folded> folded, Expr condition) {
        List<Expr> columns = Stream.concat(grouped.stream(), folded.stream().map(Folded::value))
                .toList();
        return new TableOperation.Aggregate(
                List.of(new TableOperation.Side(
                        columns, IntStream.range(0, grouped.size()).boxed().toList(), List.of(), condition)),
                folded.stream().map(Folded::fold).toList(),
                List.of(),
                Program.schema(columns));
    }

    /** The grouped values, and then the folded ones. */
    public List<Expr> columns() {
        return groups.sides().getFirst().columns();
    }

    /** True for the rows that count. */
    public Expr condition() {
        return groups.sides().getFirst().kept();
    }

    /** The columns and then the condition. */
    public List<Expr> nodes() {
        return Stream.concat(columns().stream(), Stream.of(condition())).toList();
    }
}
