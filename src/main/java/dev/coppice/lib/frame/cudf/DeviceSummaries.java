package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.GroupByAggregation;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.Summary;
import dev.coppice.lib.frame.VocabularyFile;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** The statistics of one column on the device. A table of counts holds distinct values, and the rows of each. */
final class DeviceSummaries {
    private DeviceSummaries() {}

    /** The moments of a column, which must have at least one value. */
    static Summary.Moments moments(ColumnVector values) {
        long rows = values.getRowCount() - values.getNullCount();
        try (CloseableGroup owned = new CloseableGroup()) {
            double mean = owned.add(values.sum()).getDouble() / rows;
            ColumnVector gaps = owned.add(values.sub(owned.add(Scalar.fromDouble(mean))));
            return new Summary.Moments(
                    rows,
                    mean,
                    owned.add(gaps.sumOfSquares()).getDouble(),
                    owned.add(values.min()).getDouble(),
                    owned.add(values.max()).getDouble());
        }
    }

    static Table count(ColumnVector values) {
        try (Table column = new Table(values)) {
            return Groups.sizes(column);
        }
    }

    static Table addCounts(Table counts) {
        return counts.groupBy(0).aggregate(GroupByAggregation.sum().onColumn(1));
    }

    /** Empties the buffer of counts. */
    static Summary of(Fit fit, TableBuffer counts, ScratchFiles files) {
        try (Table all = counts.isEmpty() ? null : counts.take()) {
            if (fit.how() instanceof Step.Quantiles buckets) {
                return new Summary.Cuts(
                        all == null || all.getRowCount() < 2 ? List.of() : cuts(all, buckets.quantiles()));
            }
            if (!(fit.how() instanceof Step.Categorify step)) {
                return all == null ? new Summary.Middle(0, 0, 0) : middle(all);
            }
            try (VocabularyFile file = new VocabularyFile(fit, files)) {
                if (all != null) {
                    rank(all, step, fit.value().type(), file);
                }
                return file.finish();
            }
        }
    }

    private static void rank(Table counts, Step.Categorify step, ColumnType type, VocabularyFile file) {
        try (CloseableGroup owned = new CloseableGroup()) {
            ColumnVector common =
                    owned.add(counts.getColumn(1).greaterOrEqualTo(owned.add(Scalar.fromLong(step.minCount()))));
            Table kept = owned.add(counts.filter(common));
            int size = (int) Math.min(kept.getRowCount(), step.maxSize());
            if (size == 0) {
                return;
            }
            ColumnVector order = owned.add(owned.add(kept.sortOrder(OrderByArg.desc(1), OrderByArg.asc(0)))
                    .subVector(0, size));
            ColumnVector values = owned.add(
                            owned.add(new Table(kept.getColumn(0))).gather(order))
                    .getColumn(0);
            if (type != ColumnType.STRING) {
                file.add(Columns.download(values, type), size);
                return;
            }
            HostColumnVector host = owned.add(values.copyToHost());
            int[] ends = new int[size];
            host.getOffsets().getInts(ends, 0, Integer.BYTES, size);
            file.add(
                    ends[size - 1] == 0
                            ? MemorySegment.NULL
                            : MemorySegment.ofBuffer(host.getData().asByteBuffer()),
                    ends);
        }
    }

    /** Of at least two distinct values. */
    private static List<Double> cuts(Table counts, int quantiles) {
        try (CloseableGroup owned = new CloseableGroup()) {
            Table sorted = owned.add(counts.orderBy(OrderByArg.asc(0)));
            ColumnVector upTo = owned.add(sorted.getColumn(1).prefixSum());
            long[] before = Summary.Cuts.rowsBefore(owned.add(upTo.max()).getLong(), quantiles);
            Table wanted = owned.add(new Table(owned.add(ColumnVector.fromLongs(before))));
            ColumnVector places = owned.add(
                    owned.add(new Table(upTo)).upperBound(new boolean[] {true}, wanted, new boolean[] {false}));
            ColumnVector pastLeast =
                    owned.add(places.clamp(owned.add(Scalar.fromInt(1)), owned.add(Scalar.fromInt(Integer.MAX_VALUE))));
            Values values = Columns.download(owned.add(sorted.gather(pastLeast)).getColumn(0), ColumnType.DOUBLE);
            return Arrays.stream(((Values.Doubles) values).values())
                    .boxed()
                    .distinct()
                    .toList();
        }
    }

    private static Summary middle(Table counts) {
        try (Table sorted = counts.orderBy(OrderByArg.asc(0));
                ColumnVector upTo = sorted.getColumn(1).prefixSum();
                Scalar total = upTo.max()) {
            long rows = total.getLong();
            return new Summary.Middle(rows, atRank(sorted, upTo, (rows + 1) / 2), atRank(sorted, upTo, rows / 2 + 1));
        }
    }

    private static double atRank(Table sorted, ColumnVector upTo, long rank) {
        try (Scalar wanted = Scalar.fromLong(rank);
                ColumnVector before = upTo.lessThan(wanted);
                Scalar value = sorted.getColumn(0).getScalarElement((int) Columns.sum(before))) {
            return value.getDouble();
        }
    }
}
