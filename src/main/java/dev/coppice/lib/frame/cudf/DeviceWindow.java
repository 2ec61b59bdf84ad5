package dev.coppice.lib.frame.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFrame;
import dev.coppice.lib.pipeline.table.WindowFunction;
import dev.coppice.lib.table.ColumnType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a {@code window} step on one partition: it collects the rows, sorts them once, and computes every function. */
final class DeviceWindow implements AutoCloseable {
    /** A row's number plus a distance must fit an INT32. */
    private static final long MAX_ROWS = 1_000_000_000;

    /** For a row, the places of its key and its ties, one frame's bounds, and the temporary columns of a sort or a function. */
    private static final int SCRATCH_BYTES = 104;

    private final TableOperation.Window window;
    private final DeviceBudget budget;
    private final Runnable throwIfCancelled;
    private final TableBuffer buffer = new TableBuffer();
    private long rows;
    private long textBytes;

    DeviceWindow(TableOperation.Window window, DeviceBudget budget, Runnable throwIfCancelled) {
        this.window = window;
        this.budget = budget;
        this.throwIfCancelled = throwIfCancelled;
    }

    /** The most rows that fit, if each takes {@code rowBytes}, of which {@code textBytes} are in strings. */
    static double capacity(TableOperation.Window window, DeviceBudget budget, double rowBytes, double textBytes) {
        double fitting = budget.window() / peakBytes(window, rowBytes, textBytes);
        return Math.min(MAX_ROWS, Math.min(fitting, budget.held() / textBytes));
    }

    /**
     * What a row takes at the worse of two moments: while the rows are copied, to join them or to put them in order, and
     * while the last function is computed. Strings are copied twice more when they are sorted.
     */
    static double peakBytes(TableOperation.Window window, double rowBytes, double textBytes) {
        List<WindowFunction> computed = window.functions().stream()
                .filter(function -> !(function instanceof WindowFunction.Unchanged))
                .toList();
        long texts = window.output().columns().stream()
                .filter(column -> column.type() == ColumnType.STRING)
                .count();
        long carriedTexts = window.sides().getFirst().columns().stream()
                .filter(column -> column.type() == ColumnType.STRING)
                .count();
        double copying = 2 * rowBytes + 4 * Long.BYTES;
        double computing = rowBytes
                + Long.BYTES * (double) computed.size()
                + textBytes * (2 + Math.max(0, texts - carriedTexts))
                + SCRATCH_BYTES;
        return Math.max(copying, computing);
    }

    /** The table is lent. */
    void add(Table table) {
        buffer.add(Columns.share(table));
        rows += table.getRowCount();
        textBytes += Columns.of(table).stream()
                .filter(column -> column.getType().equals(DType.STRING))
                .mapToLong(ColumnVector::getDeviceMemorySize)
                .sum();
        if (rows > capacity(window, budget, (double) buffer.bytes() / rows, (double) textBytes / rows)) {
            throw new DeviceOverflowException();
        }
    }

    void finish(PartWriter writer) {
        if (!buffer.isEmpty()) {
            try (Table output = compute()) {
                writer.write(output);
            }
        }
    }

    /** The output's columns, for the caller to close. There must be a row. */
    Table compute() {
        try (Table sorted = sorted();
                DeviceFrames frames = new DeviceFrames(window, sorted);
                CloseableGroup owned = new CloseableGroup()) {
            Map<WindowFunction, ColumnVector> results = new HashMap<>();
            Map<WindowFrame, List<WindowFunction.Framed>> byFrame = new HashMap<>();
            for (WindowFunction function :
                    window.functions().stream().distinct().toList()) {
                throwIfCancelled.run();
                switch (function) {
                    case WindowFunction.Unchanged(int column) -> results.put(function, sorted.getColumn(column));
                    case WindowFunction.Ranking ranking -> results.put(function, owned.add(rank(ranking, frames)));
                    case WindowFunction.Ntile(int buckets) -> results.put(function, owned.add(ntile(buckets, frames)));
                    case WindowFunction.Shift shift -> results.put(function, owned.add(shift(shift, sorted, frames)));
                    case WindowFunction.Framed framed ->
                        byFrame.computeIfAbsent(framed.frame(), _ -> new ArrayList<>())
                                .add(framed);
                }
            }
            byFrame.forEach((frame, functions) -> {
                try (DeviceFrames.Bounds bounds = frames.bounds(frame)) {
                    for (WindowFunction.Framed function : functions) {
                        throwIfCancelled.run();
                        results.put(function, owned.add(aggregate(function, sorted, bounds)));
                    }
                }
            });
            return Columns.table(window.functions().stream()
                    .map(function -> requireNonNull(results.get(function)))
                    .toList());
        } catch (OutOfMemoryError _) {
            // The capacity is an estimate, and nothing has been written yet.
            throw new DeviceOverflowException();
        }
    }

    private Table sorted() {
        List<Integer> keys = window.sides().getFirst().keys();
        List<Boolean> descending = Stream.of(
                        Collections.nCopies(keys.size(), false),
                        window.descending(),
                        Collections.nCopies(window.tieBreakers().size(), false))
                .flatMap(List::stream)
                .toList();
        try (Table all = buffer.take();
                ColumnVector order = StableSort.order(
                        Stream.of(keys, window.order(), window.tieBreakers())
                                .flatMap(List::stream)
                                .map(all::getColumn)
                                .toList(),
                        descending)) {
            return all.gather(order);
        }
    }

    private ColumnVector aggregate(WindowFunction.Framed function, Table sorted, DeviceFrames.Bounds bounds) {
        FrameAggregates aggregates = new FrameAggregates(bounds);
        try (ColumnSlot result = new ColumnSlot(
                function.column() == null
                        ? aggregates.countRows()
                        : aggregates.of(function.aggregate(), sorted.getColumn(function.column())))) {
            if (function.frame().byValue()) {
                try (ColumnVector placed =
                        sorted.getColumn(window.order().getFirst()).isNotNull()) {
                    result.update(all -> Columns.where(placed, all));
                }
            }
            return result.share();
        }
    }

    private static ColumnVector rank(WindowFunction.Ranking ranking, DeviceFrames frames) {
        DeviceFrames.Bounds key = frames.key();
        try (ColumnSlot rank = new ColumnSlot(
                switch (ranking) {
                    case ROW_NUMBER -> rowsBefore(frames, WindowFrame.Unit.ROWS, -1);
                    case RANK, PERCENT_RANK -> rowsBefore(frames, WindowFrame.Unit.GROUPS, -1);
                    case CUME_DIST -> rowsBefore(frames, WindowFrame.Unit.GROUPS, 0);
                    case DENSE_RANK -> {
                        try (ColumnVector first = Indices.gather(frames.tieIds(), key.from())) {
                            yield frames.tieIds().sub(first, DType.INT64);
                        }
                    }
                })) {
            if (ranking != WindowFunction.Ranking.PERCENT_RANK && ranking != WindowFunction.Ranking.CUME_DIST) {
                rank.apply(BinaryOp.ADD, 1);
                return rank.share();
            }
            try (ColumnSlot size = new ColumnSlot(key.size())) {
                if (ranking == WindowFunction.Ranking.PERCENT_RANK) {
                    size.apply(BinaryOp.SUB, 1);
                    size.apply(BinaryOp.NULL_MAX, 1);
                }
                return rank.get().trueDiv(size.get(), DType.FLOAT64);
            }
        }
    }

    /** How many of its key's rows stand at most this far on from each row. */
    private static ColumnVector rowsBefore(DeviceFrames frames, WindowFrame.Unit unit, long distance) {
        try (DeviceFrames.Bounds bounds = frames.bounds(new WindowFrame(unit, null, distance, false))) {
            return new FrameAggregates(bounds).countRows();
        }
    }

    /** The first buckets have a row more. A row's bucket is the later of those that it would have among either size. */
    private static ColumnVector ntile(int buckets, DeviceFrames frames) {
        try (ColumnSlot amongLarge = new ColumnSlot(rowsBefore(frames, WindowFrame.Unit.ROWS, -1));
                ColumnSlot amongSmall = new ColumnSlot(amongLarge.share());
                ColumnSlot size = new ColumnSlot(frames.key().size());
                ColumnSlot large = new ColumnSlot(size.share())) {
            large.apply(BinaryOp.MOD, buckets);
            amongSmall.apply(BinaryOp.SUB, large.get());
            size.apply(BinaryOp.DIV, buckets);
            try (ColumnVector oneMore = Indices.plus(size.get(), 1)) {
                amongLarge.apply(BinaryOp.DIV, oneMore);
            }
            size.apply(BinaryOp.NULL_MAX, 1);
            amongSmall.apply(BinaryOp.DIV, size.get());
            amongLarge.apply(BinaryOp.NULL_MAX, amongSmall.get());
            amongLarge.apply(BinaryOp.ADD, 1);
            return amongLarge.share();
        }
    }

    private static ColumnVector shift(WindowFunction.Shift shift, Table sorted, DeviceFrames frames) {
        try (ColumnVector other = Indices.from(shift.offset(), (int) sorted.getRowCount());
                ColumnVector inKey = shift.offset() < 0
                        ? other.greaterOrEqualTo(frames.key().from())
                        : other.lessThan(frames.key().to());
                ColumnVector values = Indices.gather(sorted.getColumn(shift.column()), other)) {
            return shift.otherwise() == null
                    ? Columns.where(inKey, values)
                    : inKey.ifElse(values, sorted.getColumn(shift.otherwise()));
        }
    }

    @Override
    public void close() {
        buffer.close();
    }
}
