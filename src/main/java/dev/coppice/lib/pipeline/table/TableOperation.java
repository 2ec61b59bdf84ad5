package dev.coppice.lib.pipeline.table;

import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A whole-table step as executors run it. Rows with equal keys meet in one partition; a sort's are cut by range. */
public sealed interface TableOperation {
    /** One for each table that is read. */
    List<Side> sides();

    Schema output();

    /**
     * What is read of one table. Doubles are never NaN, and as keys never negative zero.
     *
     * @param keys places in {@code columns}, and so are the {@code outputs}
     */
    record Side(List<Expr> columns, List<Integer> keys, List<Integer> outputs, Expr kept) {
        /** A node that is both a key and an output is carried once. */
        static Side of(List<Expr> keys, List<Expr> outputs, Expr kept) {
            List<Expr> columns =
                    Stream.concat(keys.stream(), outputs.stream()).distinct().toList();
            return new Side(
                    columns,
                    keys.stream().map(columns::indexOf).toList(),
                    outputs.stream().map(columns::indexOf).toList(),
                    kept);
        }
    }

    /** How the values of a group become one. Folding folded values gives the same, so each worker folds its own first. */
    enum Fold {
        SUM,
        MIN,
        MAX
    }

    /** An output of a group, from places in its side's columns. */
    sealed interface Measure {
        record Folded(int column) implements Measure {}

        record Ratio(int sum, int count) implements Measure {}

        record DistinctCount(int column) implements Measure {}
    }

    /**
     * The side's columns are the keys, then those whose distinct values are counted, and then one for each fold. The
     * output is the keys and the measures. Missing is a key like any other.
     */
    record Aggregate(List<Side> sides, List<Fold> folds, List<Measure> measures, Schema output)
            implements TableOperation {
        /** How many columns come before the folded ones. */
        public int grouped() {
            return sides.getFirst().columns().size() - folds.size();
        }

        /** The places of some grouped columns, and then of all the folded ones. */
        public List<Integer> withFolded(List<Integer> by) {
            return Stream.concat(
                            by.stream(),
                            IntStream.range(grouped(), grouped() + folds.size()).boxed())
                    .toList();
        }

        /** Folds those columns of this one's groups into coarser groups. */
        public Aggregate coarser(List<Integer> by) {
            Side side = sides.getFirst();
            List<Expr> columns =
                    withFolded(by).stream().map(side.columns()::get).toList();
            List<Integer> keys = IntStream.range(0, by.size()).boxed().toList();
            return new Aggregate(
                    List.of(new Side(columns, keys, List.of(), side.kept())),
                    folds,
                    List.of(),
                    Program.schema(columns));
        }
    }

    /** Of the rows with equal keys, the one in which the column {@code position} is least. */
    record First(List<Side> sides, int position, Schema output) implements TableOperation {}

    /** Missing values come last either way. The last key is the row's position, so no two rows tie. */
    record Sort(List<Side> sides, List<Boolean> descending, Schema output) implements TableOperation {}

    /**
     * One function for each column of the output. Missing is a key like any other, and comes last in the order either way.
     *
     * @param order places in the side's columns. Rows that are equal in all of them tie
     * @param tieBreakers further places, which ascend. They order ties for the functions that tell them apart
     */
    record Window(
            List<Side> sides,
            List<Integer> order,
            List<Boolean> descending,
            List<Integer> tieBreakers,
            List<WindowFunction> functions,
            Schema output)
            implements TableOperation {
        /** The places of the keys that can tell rows apart. With none, all rows are one partition. */
        public List<Integer> varyingKeys() {
            Side side = sides.getFirst();
            return side.keys().stream()
                    .filter(key -> !side.columns().get(key).isLiteral())
                    .toList();
        }
    }

    /** The outputs of the first side and then of the second. A missing key matches nothing. */
    record Join(List<Side> sides, Step.How how, Schema output) implements TableOperation {}
}
