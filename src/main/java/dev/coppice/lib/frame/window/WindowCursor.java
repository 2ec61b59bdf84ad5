package dev.coppice.lib.frame.window;

import com.google.common.math.LongMath;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.pipeline.table.WindowFrame;
import java.util.List;
import java.util.function.LongSupplier;

/** The current row of a window's sorted rows, with the bounds of its key and its ties. An end is the row after the last. */
final class WindowCursor {
    private final List<MappedColumn> keys;
    private final List<MappedColumn> order;
    private final boolean descending;
    private final long rows;

    long row = -1;
    long keyStart;
    long keyEnd;
    long tiesStart;
    long tiesEnd;

    /** How many sets of ties come before the row's own in its key. */
    long group;

    WindowCursor(TableOperation.Window window, List<MappedColumn> columns, long rows) {
        keys = window.sides().getFirst().keys().stream().map(columns::get).toList();
        order = window.order().stream().map(columns::get).toList();
        descending = !order.isEmpty() && window.descending().getFirst();
        this.rows = rows;
    }

    void next() {
        if (++row == keyEnd) {
            keyStart = row;
            keyEnd = endOfRun(keys, row, rows);
            group = -1;
        }
        if (row == tiesEnd) {
            tiesStart = row;
            tiesEnd = endOfRun(order, row, keyEnd);
            group++;
        }
    }

    boolean lacksOrderValue() {
        return order.getFirst().isMissing(row);
    }

    /** Follows the first row of the key that is at least this far on from the current one, or else the key's end. */
    LongSupplier edge(WindowFrame.Unit unit, long distance) {
        return switch (unit) {
            case ROWS -> () -> Math.clamp(row + distance, keyStart, keyEnd);
            case GROUPS -> new GroupEdge(distance);
            case RANGE -> new RangeEdge(distance);
        };
    }

    private final class GroupEdge implements LongSupplier {
        private final long distance;
        private long key = -1;
        private long edge;
        private long groupOfEdge;

        GroupEdge(long distance) {
            this.distance = distance;
        }

        @Override
        public long getAsLong() {
            if (key != keyStart) {
                key = keyStart;
                edge = keyStart;
                groupOfEdge = 0;
            }
            while (edge < keyEnd && groupOfEdge < group + distance) {
                edge = endOfRun(order, edge, keyEnd);
                groupOfEdge++;
            }
            return edge;
        }
    }

    /** For a row that has a value. It stops at the first that lacks one. */
    private final class RangeEdge implements LongSupplier {
        private final long distance;
        private long edge;

        RangeEdge(long distance) {
            this.distance = distance;
        }

        @Override
        public long getAsLong() {
            MappedColumn values = order.getFirst();
            long own = values.getLong(row);
            for (edge = Math.max(edge, keyStart); edge < keyEnd && !values.isMissing(edge); edge++) {
                long other = values.getLong(edge);
                if (LongMath.saturatedSubtract(descending ? own : other, descending ? other : own) >= distance) {
                    break;
                }
            }
            return edge;
        }
    }

    private static long endOfRun(List<MappedColumn> columns, long first, long limit) {
        for (long end = first + 1; end < limit; end++) {
            for (MappedColumn column : columns) {
                if (!column.same(first, end)) {
                    return end;
                }
            }
        }
        return limit;
    }
}
