package dev.coppice.lib.arrow;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.lib.text.ValueParser;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Gives an Arrow column one of Coppice's types. The rules are {@link BatchBuilder}'s; the usual pairs skip its row-by-row calls. */
final class ColumnConversion {
    private ColumnConversion() {}

    static Values convert(ArrowColumn column, Column target, TextFormat format) {
        ColumnType to = target.type();
        return switch (column.type()) {
            case ArrowType.Null _ -> Values.missing(to, column.rows());
            case ArrowType.Bool _ when to == ColumnType.BOOLEAN -> column.values();
            case ArrowType.FloatingPoint _ when to == ColumnType.DOUBLE -> column.values();
            case ArrowType.Text _ when to == ColumnType.STRING -> column.values();
            case ArrowType.Int type when to == ColumnType.INTEGER && fitsLong(type) -> column.values();
            case ArrowType.Int type when to == ColumnType.DOUBLE && fitsLong(type) -> doubles(column);
            case ArrowType.Date(TimeUnit unit) when to == ColumnType.TIMESTAMP -> micros(column, unit, target);
            case ArrowType.Timestamp time when to == ColumnType.TIMESTAMP -> micros(column, time.unit(), target);
            default -> rowByRow(column, target, format);
        };
    }

    private static boolean fitsLong(ArrowType.Int type) {
        return type.signed() || type.bits() < Long.SIZE;
    }

    private static Values doubles(ArrowColumn column) {
        Values.Longs longs = (Values.Longs) column.values();
        double[] values = new double[column.rows()];
        for (int row = 0; row < values.length; row++) {
            values[row] = longs.missing()[row] ? Double.NaN : (double) longs.values()[row];
        }
        return new Values.Doubles(values);
    }

    /** Nanoseconds are cut off, as the last digits of a written time are. */
    private static Values micros(ArrowColumn column, TimeUnit unit, Column target) {
        Values.Longs longs = (Values.Longs) column.values();
        if (unit == TimeUnit.MICROSECONDS) {
            return longs;
        }
        long[] values = new long[column.rows()];
        for (int row = 0; row < values.length; row++) {
            long value = longs.missing()[row] ? 0 : longs.values()[row];
            values[row] = unit == TimeUnit.NANOSECONDS ? Math.floorDiv(value, 1000) : unit.toMicros(value);
            // TimeUnit saturates, and neither end is a whole millisecond.
            if (values[row] == Long.MAX_VALUE || values[row] == Long.MIN_VALUE) {
                throw invalidData(BatchBuilder.unreadable(row + 1, target, requireNonNull(column.text(row))));
            }
        }
        return new Values.Longs(values, longs.missing());
    }

    private static Values rowByRow(ArrowColumn column, Column target, TextFormat format) {
        BatchBuilder batch =
                new BatchBuilder(new Schema(List.of(target)), List.of(new ValueParser(format)), column.rows());
        for (int row = 0; row < column.rows(); row++) {
            if (!column.values().isMissing(row)) {
                set(batch, column, row);
            }
            batch.endRow();
        }
        return batch.build().columns().getFirst();
    }

    private static void set(BatchBuilder batch, ArrowColumn column, int row) {
        long whole = column.values() instanceof Values.Longs longs ? longs.values()[row] : 0;
        switch (column.type()) {
            case ArrowType.Bool _ -> batch.setBoolean(0, whole != 0);
            case ArrowType.Int type when type.signed() || whole >= 0 -> batch.setLong(0, whole);
            case ArrowType.FloatingPoint _ -> batch.setDouble(0, ((Values.Doubles) column.values()).values()[row]);
            case ArrowType.Decimal _ -> setDecimal(batch, requireNonNull(column.text(row)));
            default -> batch.setText(0, column.text(row));
        }
    }

    private static void setDecimal(BatchBuilder batch, String digits) {
        if (digits.indexOf('.') >= 0) {
            batch.setDouble(0, Cells.parseDouble(digits));
        } else if (Cells.isLong(digits)) {
            batch.setLong(0, Long.parseLong(digits));
        } else {
            batch.setText(0, digits);
        }
    }
}
