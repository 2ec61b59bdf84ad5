package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFrame;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds where each row's key, its ties and its frames lie among the sorted rows of a window. */
final class DeviceFrames implements AutoCloseable {
    /** For each row, the rows from {@code from} up to but not including {@code to}, which is never less. */
    record Bounds(ColumnVector from, ColumnVector to) implements AutoCloseable {
        /** The caller closes it. */
        ColumnVector size() {
            return to.sub(from, DType.INT32);
        }

        @Override
        public void close() {
            from.close();
            to.close();
        }
    }

    /**
     * Runs of rows that are equal in some columns.
     *
     * @param ids each row's run, from 0
     * @param starts each run's first row, and then the number of rows
     */
    private record Runs(ColumnVector ids, ColumnVector starts) {}

    private final CloseableGroup held = new CloseableGroup();
    private final TableOperation.Window window;
    private final Table sorted;
    private final int rows;
    private final Runs keys;
    private final Bounds key;
    private @Nullable Runs ties;

    /** The table is lent until this is closed. It has a row at least. */
    DeviceFrames(TableOperation.Window window, Table sorted) {
        this.window = window;
        this.sorted = sorted;
        rows = (int) sorted.getRowCount();
        try {
            keys = runs(window.sides().getFirst().keys());
            key = new Bounds(held.add(start(keys, 0)), held.add(start(keys, 1)));
        } catch (RuntimeException | Error e) {
            held.close();
            throw e;
        }
    }

    /** Lends the bounds of each row's key. */
    Bounds key() {
        return key;
    }

    /** Lends a number for each row that rises by one from each set of ties to the next. */
    ColumnVector tieIds() {
        return ties().ids;
    }

    /** The caller closes them. */
    Bounds bounds(WindowFrame frame) {
        Long first = frame.from();
        Long last = frame.to();
        try (ColumnVector from = first == null ? key.from.incRefCount() : edge(frame.unit(), first);
                ColumnVector to = last == null ? key.to.incRefCount() : edge(frame.unit(), last + 1)) {
            return new Bounds(from.incRefCount(), to.incRefCount());
        }
    }

    /** The first row of the key that is at least this far on from each row, or else the key's end. */
    private ColumnVector edge(WindowFrame.Unit unit, long distance) {
        int steps = Math.clamp(distance, -rows, rows);
        try (ColumnSlot edge = new ColumnSlot(
                switch (unit) {
                    case ROWS -> Indices.from(steps, rows);
                    case GROUPS -> start(ties(), steps);
                    case RANGE -> search(distance);
                })) {
            edge.apply(BinaryOp.NULL_MAX, key.from);
            edge.apply(BinaryOp.NULL_MIN, key.to);
            return edge.share();
        }
    }

    /** A binary search of the order's values. What it gives for a row that lacks one is not used. */
    private ColumnVector search(long distance) {
        ColumnVector order = sorted.getColumn(window.order().getFirst());
        // Inverting the bits turns a descent into an ascent, and unlike negation cannot overflow.
        try (ColumnVector rising = window.descending().getFirst() ? order.bitInvert() : order.incRefCount();
                ColumnSlot wanted = new ColumnSlot(rising.incRefCount())) {
            // A sum that would overflow stops at the last long. Looking ahead, "at least d" is sought as "more than
            // d - 1", so that such a sum is past every row.
            boolean ahead = distance > 0;
            long offset = ahead ? distance - 1 : distance;
            wanted.apply(
                    ahead ? BinaryOp.NULL_MIN : BinaryOp.NULL_MAX, (ahead ? Long.MAX_VALUE : Long.MIN_VALUE) - offset);
            wanted.apply(BinaryOp.ADD, offset);
            boolean[] nullsFirst = {false, false};
            boolean[] descending = {false, false};
            try (Table among = new Table(keys.ids, rising);
                    Table sought = new Table(keys.ids, wanted.get())) {
                return ahead
                        ? among.upperBound(nullsFirst, sought, descending)
                        : among.lowerBound(nullsFirst, sought, descending);
            }
        }
    }

    /** The first row of the run that is so many on from each row's own. */
    private static ColumnVector start(Runs runs, int offset) {
        try (ColumnSlot run = new ColumnSlot(Indices.plus(runs.ids, offset))) {
            run.apply(BinaryOp.NULL_MAX, 0);
            run.apply(BinaryOp.NULL_MIN, runs.starts.getRowCount() - 1);
            return Indices.gather(runs.starts, run.get());
        }
    }

    private Runs ties() {
        if (ties == null) {
            ties = runs(Stream.concat(window.sides().getFirst().keys().stream(), window.order().stream())
                    .toList());
        }
        return ties;
    }

    private Runs runs(List<Integer> columns) {
        try (CloseableGroup owned = new CloseableGroup()) {
            ColumnVector row = owned.add(Indices.upTo(rows));
            ColumnVector previous = owned.add(Indices.from(-1, rows));
            ColumnSlot same = owned.add(new ColumnSlot(row.greaterThan(owned.add(Scalar.fromInt(0)))));
            for (int place : columns) {
                try (ColumnVector before = Indices.gather(sorted.getColumn(place), previous);
                        ColumnVector equal = before.equalToNullAware(sorted.getColumn(place), DType.BOOL8)) {
                    same.apply(BinaryOp.LOGICAL_AND, equal);
                }
            }
            ColumnVector first = owned.add(same.get().not());
            ColumnSlot ids = owned.add(new ColumnSlot(first.castTo(DType.INT32)));
            ids.update(ColumnVector::prefixSum);
            ids.apply(BinaryOp.SUB, 1);
            ColumnVector starts =
                    owned.add(owned.add(new Table(row)).filter(first)).getColumn(0);
            return new Runs(
                    held.add(ids.share()),
                    held.add(ColumnVector.concatenate(starts, owned.add(Indices.from(rows, 1)))));
        }
    }

    @Override
    public void close() {
        held.close();
    }
}
