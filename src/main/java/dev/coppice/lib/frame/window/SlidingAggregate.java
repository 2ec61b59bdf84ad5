package dev.coppice.lib.frame.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.table.SumDigits;
import dev.coppice.lib.pipeline.table.WindowFrame;
import dev.coppice.lib.pipeline.table.WindowFunction;
import dev.coppice.lib.pipeline.table.WindowFunction.Aggregate;
import dev.coppice.lib.table.Values;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** An aggregate of a frame whose ends only move forward, so that each row enters it once and leaves it once. */
final class SlidingAggregate implements RowFunction {
    private final WindowCursor cursor;
    private final Aggregate aggregate;
    private final boolean byValue;
    private final @Nullable MappedColumn values;
    private final LongSupplier start;
    private final LongSupplier end;
    private final SumDigits.Running sum = new SumDigits.Running();

    /** For an aggregate that picks a row: a queue of the rows that may yet be picked, with the present choice at its head. */
    private final @Nullable MemorySegment candidates;

    private long head;
    private long tail;
    private long from;
    private long to;
    private long count;

    SlidingAggregate(
            WindowFunction.Framed function,
            List<MappedColumn> columns,
            WindowCursor cursor,
            MappedFiles files,
            long rows) {
        WindowFrame frame = function.frame();
        this.cursor = cursor;
        aggregate = function.aggregate();
        byValue = frame.byValue();
        values = function.column() == null ? null : columns.get(function.column());
        start = frame.from() == null ? () -> cursor.keyStart : cursor.edge(frame.unit(), frame.from());
        end = frame.to() == null ? () -> cursor.keyEnd : cursor.edge(frame.unit(), frame.to() + 1);
        candidates = switch (aggregate) {
            case COUNT, SUM, MEAN -> null;
            case MIN, MAX, FIRST, LAST -> files.longs(rows);
        };
    }

    @Override
    public void write(Values target, int at) {
        if (byValue && cursor.lacksOrderValue()) {
            return;
        }
        for (long limit = end.getAsLong(); to < limit; to++) {
            move(to, 1);
        }
        for (long limit = start.getAsLong(); from < limit; from++) {
            move(from, -1);
        }
        if (aggregate == Aggregate.COUNT) {
            RowFunction.set(target, at, count);
        } else if (count > 0 && candidates != null) {
            requireNonNull(values).copy(candidates.getAtIndex(JAVA_LONG, head), target, at);
        } else if (count > 0) {
            RowFunction.set(target, at, aggregate == Aggregate.SUM ? sum.value() : sum.value() / count);
        }
    }

    /** A row enters with the sign 1, and leaves with -1. */
    private void move(long row, int sign) {
        if (values != null && values.isMissing(row)) {
            return;
        }
        count += sign;
        if (candidates == null) {
            if (aggregate != Aggregate.COUNT) {
                sum.add(requireNonNull(values).getDouble(row), sign);
            }
        } else if (sign > 0) {
            while (tail > head && displaces(row, candidates.getAtIndex(JAVA_LONG, tail - 1))) {
                tail--;
            }
            candidates.setAtIndex(JAVA_LONG, tail++, row);
        } else if (candidates.getAtIndex(JAVA_LONG, head) == row) {
            head++;
        }
    }

    private boolean displaces(long later, long earlier) {
        return switch (aggregate) {
            case MIN -> requireNonNull(values).compare(later, earlier) <= 0;
            case MAX -> requireNonNull(values).compare(later, earlier) >= 0;
            default -> aggregate == Aggregate.LAST;
        };
    }
}
