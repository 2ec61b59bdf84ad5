package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.GatherMap;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import java.util.List;

/**
 * Sorts by several columns, one at a time from the last. cuDF sorts a table by comparing rows, but one column of
 * numbers without nulls by radix, which reads memory in order and is stable.
 */
final class StableSort {
    private StableSort() {}

    /** The rows' numbers in sorted order, with nulls last either way. The caller closes them. */
    static ColumnVector order(List<ColumnVector> columns, List<Boolean> descending) {
        try (ColumnSlot order =
                new ColumnSlot(Indices.upTo((int) columns.getFirst().getRowCount()))) {
            for (int i = columns.size() - 1; i >= 0; i--) {
                ColumnVector column = columns.get(i);
                if (column.getNullCount() == column.getRowCount()) {
                    continue;
                }
                try (ColumnVector numbers = numbers(column)) {
                    refine(order, numbers, descending.get(i) ? OrderByArg.desc(0) : OrderByArg.asc(0));
                }
                if (column.getNullCount() > 0) {
                    try (ColumnVector missing = column.isNull();
                            ColumnVector flags = missing.castTo(DType.INT8)) {
                        refine(order, flags, OrderByArg.asc(0));
                    }
                }
            }
            return order.share();
        }
    }

    /** The values of a column, each once and in order, with any null last. The caller closes them. */
    static Table distinct(ColumnVector column) {
        try (Table all = new Table(column);
                Table distinct = all.dropDuplicates(new int[] {0}, Table.DuplicateKeepOption.KEEP_ANY, true)) {
            return distinct.orderBy(OrderByArg.asc(0, false));
        }
    }

    /** Each value's row in what {@link #distinct} gave, which is never null. The caller closes them. */
    static ColumnVector codes(ColumnVector column, Table distinct) {
        try (Table all = new Table(column);
                GatherMap found = all.leftDistinctJoinGatherMap(distinct, true);
                ColumnView codes = found.toColumnView(0, (int) found.getRowCount())) {
            return codes.copyToColumnVector();
        }
    }

    /** Numbers that sort as the values do, and that are all the same where those are null. */
    private static ColumnVector numbers(ColumnVector column) {
        if (column.getType().equals(DType.STRING)) {
            try (Table distinct = distinct(column)) {
                return codes(column, distinct);
            }
        }
        boolean doubles = column.getType().equals(DType.FLOAT64);
        try (ColumnVector numbers = column.castTo(doubles ? DType.FLOAT64 : DType.INT64);
                Scalar zero = doubles ? Scalar.fromDouble(0) : Scalar.fromLong(0)) {
            return numbers.getNullCount() == 0 ? numbers.incRefCount() : numbers.replaceNulls(zero);
        }
    }

    private static void refine(ColumnSlot order, ColumnVector numbers, OrderByArg direction) {
        try (ColumnVector arranged = Indices.gather(numbers, order.get());
                Table table = new Table(arranged);
                ColumnVector sorted = table.sortOrder(direction)) {
            order.update(present -> Indices.gather(present, sorted));
        }
    }
}
