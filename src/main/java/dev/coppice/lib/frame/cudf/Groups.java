package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.GroupByAggregation;
import ai.rapids.cudf.GroupByAggregationOnColumn;
import ai.rapids.cudf.GroupByOptions;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.TableOperation.Measure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Grouping on the device. Tables are lent, and the caller closes what it is given. */
final class Groups {
    private Groups() {}

    /** Each distinct row that has no missing value, and then how often it occurs. */
    static Table sizes(Table keys) {
        int width = keys.getNumberOfColumns();
        GroupByOptions options =
                GroupByOptions.builder().withIgnoreNullKeys(true).build();
        try (Table groups = keys.groupBy(options, firstOf(width))
                        .aggregate(GroupByAggregation.count().onColumn(0));
                ColumnVector sizes = groups.getColumn(width).castTo(DType.INT64)) {
            List<ColumnVector> columns = new ArrayList<>(Columns.of(groups));
            columns.set(width, sizes);
            return Columns.table(columns);
        }
    }

    /** The same columns in fewer rows, from which the step gives the same. */
    static Table shrink(TableOperation operation, Table rows) {
        return switch (operation) {
            case TableOperation.Aggregate aggregate
            when aggregate.folds().isEmpty() ->
                rows.dropDuplicates(firstOf(aggregate.grouped()), Table.DuplicateKeepOption.KEEP_ANY, true);
            case TableOperation.Aggregate aggregate ->
                rows.groupBy(firstOf(aggregate.grouped())).aggregate(aggregations(aggregate, aggregate.grouped()));
            case TableOperation.First first -> {
                try (Table ordered = rows.orderBy(OrderByArg.asc(first.position()))) {
                    yield ordered.dropDuplicates(
                            Columns.indices(first.sides().getFirst().keys()),
                            Table.DuplicateKeepOption.KEEP_FIRST,
                            true);
                }
            }
            case TableOperation.Sort _, TableOperation.Join _, TableOperation.Window _ -> Columns.share(rows);
        };
    }

    /** The step's output, from all of its rows shrunk together. */
    static Table finish(TableOperation.Aggregate aggregate, Table shrunk) {
        int keys = aggregate.sides().getFirst().keys().size();
        try (CloseableGroup owned = new CloseableGroup()) {
            Table groups = keys == aggregate.grouped()
                    ? shrunk
                    : owned.add(shrunk.groupBy(firstOf(keys)).aggregate(aggregations(aggregate, keys)));
            List<ColumnVector> columns = new ArrayList<>(Columns.of(groups).subList(0, keys));
            aggregate.measures().forEach(measure -> columns.add(owned.add(measure(measure, groups))));
            return Columns.table(columns);
        }
    }

    private static ColumnVector measure(Measure measure, Table groups) {
        return switch (measure) {
            case Measure.DistinctCount(int column) -> groups.getColumn(column).castTo(DType.INT64);
            case Measure.Folded(int column) -> {
                ColumnVector folded = groups.getColumn(column);
                yield folded.getType().equals(DType.FLOAT64) ? folded.nansToNulls() : folded.incRefCount();
            }
            case Measure.Ratio(int sum, int count) -> {
                try (ColumnVector ratio = groups.getColumn(sum).div(groups.getColumn(count), DType.FLOAT64)) {
                    yield ratio.nansToNulls();
                }
            }
        };
    }

    /** One for each column from {@code first} on, so that every column keeps its place. */
    private static GroupByAggregationOnColumn[] aggregations(TableOperation.Aggregate aggregate, int first) {
        return IntStream.range(first, aggregate.grouped() + aggregate.folds().size())
                .mapToObj(column -> (column < aggregate.grouped()
                                ? GroupByAggregation.nunique()
                                : fold(aggregate.folds().get(column - aggregate.grouped())))
                        .onColumn(column))
                .toArray(GroupByAggregationOnColumn[]::new);
    }

    private static GroupByAggregation fold(TableOperation.Fold fold) {
        return switch (fold) {
            case SUM -> GroupByAggregation.sum();
            case MIN -> GroupByAggregation.min();
            case MAX -> GroupByAggregation.max();
        };
    }

    private static int[] firstOf(int count) {
        return IntStream.range(0, count).toArray();
    }
}
