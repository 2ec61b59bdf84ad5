package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.evaluator.Evaluator;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.table.Values;
import java.util.List;

/** The primitives that are joins against a small table. The caller closes whatever it is given. */
final class Lookups {
    private Lookups() {}

    static Table keys(Expr lookup) {
        List<?> keys = lookup.keys();
        try (ColumnVector column = switch (lookup.arg(0).type()) {
            case STRING -> ColumnVector.fromStrings(keys.toArray(String[]::new));
            case DOUBLE -> ColumnVector.fromBoxedDoubles(keys.toArray(Double[]::new));
            default -> ColumnVector.fromBoxedLongs(keys.toArray(Long[]::new));
        }) {
            return new Table(column);
        }
    }

    static ColumnVector indexIn(Table keys, ColumnVector values) {
        try (CloseableGroup owned = new CloseableGroup()) {
            ColumnView positions = positions(values, keys, owned);
            ColumnVector found = owned.add(positions.greaterOrEqualTo(owned.add(Scalar.fromInt(0))));
            return Columns.where(found, owned.add(positions.castTo(DType.INT64)));
        }
    }

    /** The value of each one's range. There must be a row. A null sorts first, so its place is a valid one too. */
    static ColumnVector inRanges(Ranges ranges, ColumnVector values) {
        try (CloseableGroup owned = new CloseableGroup()) {
            ColumnVector bounds = owned.add(
                    ranges.ofDoubles()
                            ? ColumnVector.fromDoubles(ranges.doubleBounds())
                            : ColumnVector.fromLongs(ranges.longBounds()));
            ColumnVector places = owned.add(owned.add(new Table(bounds))
                    .upperBound(new boolean[] {true}, owned.add(new Table(values)), new boolean[] {false}));
            Table answers = owned.add(new Table(owned.add(ColumnVector.fromLongs(ranges.values()))));
            return Columns.where(
                    owned.add(values.isNotNull()),
                    owned.add(answers.gather(places)).getColumn(0));
        }
    }

    /** Has the JVM compute a node of one argument for each distinct value, so that the rows stay on the device. */
    static ColumnVector onHost(Expr node, ColumnVector argument) {
        try (CloseableGroup owned = new CloseableGroup()) {
            Table distinct = owned.add(owned.add(new Table(argument))
                    .dropDuplicates(new int[] {0}, Table.DuplicateKeepOption.KEEP_ANY, true));
            int count = (int) distinct.getRowCount();
            Values answers = Evaluator.apply(
                    node, Columns.download(distinct.getColumn(0), node.arg(0).type()), count);
            Table table = owned.add(new Table(owned.add(Columns.upload(answers, node.type(), count))));
            return owned.add(table.gather(positions(argument, distinct, owned)))
                    .getColumn(0)
                    .incRefCount();
        }
    }

    /** Each value's row in {@code keys}, or a negative number. Null finds null. */
    static ColumnView positions(ColumnVector values, Table keys, CloseableGroup owner) {
        return owner.add(owner.add(owner.add(new Table(values)).leftDistinctJoinGatherMap(keys, true))
                .toColumnView(0, (int) values.getRowCount()));
    }
}
