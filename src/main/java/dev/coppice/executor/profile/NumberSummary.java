package dev.coppice.executor.profile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.forest.engine.GpuStatus.State;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Timestamps;
import dev.coppice.lib.table.Values;
import dev.coppice.messages.profile.ColumnProfile;
import dev.coppice.messages.profile.ProfileRequest;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.datasketches.common.ArrayOfLongsSerDe;

/** The summary of a column of numbers, timestamps or booleans. It holds each value as a long that sorts as the value does. */
final class NumberSummary implements ColumnSummary {
    private static final List<Double> QUANTILES = List.of(0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99);
    private static final int BINS = 20;

    private final Column column;
    private final ValueSketch<Long> values;
    private final QuantileSketch quantiles;
    private Moments moments = Moments.NONE;
    private long count;
    private long min = Long.MAX_VALUE;
    private long max = Long.MIN_VALUE;

    NumberSummary(Column column, SketchSize size) {
        this.column = column;
        this.quantiles = new QuantileSketch(size.quantileK());
        this.values =
                new ValueSketch<>(new ArrayOfLongsSerDe(), size.numberSlots(), size.distinctBits(), this::addQuantile);
    }

    private void addQuantile(long key, long weight) {
        if (Double.isFinite(number(key))) {
            quantiles.add(number(key), weight);
        }
    }

    @Override
    public void add(Values column, int[] rows) {
        double[] finite = new double[rows.length];
        int finites = 0;
        for (int row : rows) {
            if (!column.isMissing(row)) {
                long key = key(column, row);
                count++;
                values.add(key, 1);
                if (Double.isFinite(number(key))) {
                    finite[finites++] = number(key);
                    min = Math.min(min, key);
                    max = Math.max(max, key);
                }
            }
        }
        moments = moments.plus(Moments.of(finite, _ -> 1, finites));
    }

    @Override
    public void addCounted(Values column, long[] counts) {
        long rows = LongStream.of(counts).sum();
        boolean many = values.overflows(counts.length);
        long rare = many ? values.startBatch(rows) : 0;
        double[] finite = new double[counts.length];
        long[] weights = new long[counts.length];
        int finites = 0;
        count += rows;
        for (int i = 0; i < counts.length; i++) {
            long key = key(column, i);
            if (many) {
                values.addToBatch(key, counts[i], rare);
            } else {
                values.add(key, counts[i]);
            }
            if (Double.isFinite(number(key))) {
                finite[finites] = number(key);
                weights[finites++] = counts[i];
                min = Math.min(min, key);
                max = Math.max(max, key);
            }
        }
        moments = moments.plus(Moments.of(finite, i -> weights[i], finites));
        if (many) {
            quantiles.addSorted(finite, weights, finites);
        }
    }

    /** Adding zero makes one value of the two zeros. */
    private static long key(Values column, int row) {
        return column instanceof Values.Doubles doubles
                ? sortable(Double.doubleToRawLongBits(doubles.values()[row] + 0.0))
                : ((Values.Longs) column).values()[row];
    }

    /** Maps a double's bits to a long that sorts as the double does. Applying it twice gives the bits back. */
    private static long sortable(long bits) {
        return bits ^ ((bits >> 63) & Long.MAX_VALUE);
    }

    private double number(long key) {
        return column.type() == ColumnType.DOUBLE ? Double.longBitsToDouble(sortable(key)) : (double) key;
    }

    @Override
    public State state() {
        return new State(
                count,
                Long.toString(min),
                Long.toString(max),
                moments,
                values.state(),
                values.isExact() ? null : quantiles.toBytes());
    }

    @Override
    public void merge(State other) {
        count += other.count();
        min = Math.min(min, Long.parseLong(requireNonNull(other.min())));
        max = Math.max(max, Long.parseLong(requireNonNull(other.max())));
        moments = moments.plus(other.moments());
        values.merge(other.values());
        if (other.quantiles() != null) {
            quantiles.merge(other.quantiles());
        }
    }

    @Override
    public ColumnProfile profile(long rows, ProfileRequest request) {
        boolean any = moments.count() > 0;
        Distribution spread = any && column.type() != ColumnType.BOOLEAN ? distribution() : null;
        Double deviation = moments.deviation();
        return new ColumnProfile(
                column.name(),
                column.type(),
                count,
                rows - count,
                count == moments.count() ? null : count - moments.count(),
                any ? value(min) : null,
                any ? value(max) : null,
                any && Double.isFinite(moments.mean()) ? point(moments.mean()) : null,
                deviation == null ? null : deviation / (column.type() == ColumnType.TIMESTAMP ? 1e6 : 1),
                spread == null ? null : quantiles(spread, requireNonNullElse(request.quantiles(), QUANTILES)),
                Math.min(count, values.distinct()),
                values.commonest(ColumnSummary.top(request)).stream()
                        .map(each -> new ColumnProfile.Frequent(value(each.value()), each.count()))
                        .toList(),
                spread == null ? null : histogram(spread, requireNonNullElse(request.bins(), BINS)),
                values.isExact() ? List.of() : List.of("quantiles", "distinct", "top", "histogram"));
    }

    private Distribution distribution() {
        if (!values.isExact()) {
            return quantiles.distribution();
        }
        var sorted = values.counted()
                .filter(each -> Double.isFinite(number(each.value())))
                .sorted(Comparator.comparing(ValueSketch.Counted::value))
                .toList();
        long[] upTo = sorted.stream().mapToLong(ValueSketch.Counted::count).toArray();
        Arrays.parallelPrefix(upTo, Long::sum);
        return new Distribution(
                sorted.stream().mapToDouble(each -> number(each.value())).toArray(), upTo);
    }

    private Map<String, Object> quantiles(Distribution spread, List<Double> shares) {
        Map<String, Object> found = new LinkedHashMap<>();
        shares.forEach(share -> found.put(Cells.text(share), point(spread.quantile(share))));
        return found;
    }

    private ColumnProfile.Histogram histogram(Distribution spread, int bins) {
        boolean whole = column.type() == ColumnType.INTEGER && min > -(1L << 50) && max < 1L << 50;
        double[] edges = whole
                ? Distribution.wholeEdges(number(min), number(max), bins)
                : Distribution.edges(number(min), number(max), bins);
        return new ColumnProfile.Histogram(
                Arrays.stream(edges)
                        .mapToObj(edge -> whole ? value((long) edge) : point(edge))
                        .toList(),
                spread.counts(edges));
    }

    /** One of the column's own values. JSON has no infinity, so one is written as text. */
    private Object value(long key) {
        return switch (column.type()) {
            case BOOLEAN -> key != 0;
            case TIMESTAMP -> Timestamps.format(key);
            case DOUBLE -> Double.isFinite(number(key)) ? (Object) number(key) : Cells.text(number(key));
            default -> key;
        };
    }

    /** A place among the column's values. */
    private Object point(double number) {
        return column.type() == ColumnType.TIMESTAMP ? Timestamps.format(Math.round(number)) : (Object) number;
    }
}
