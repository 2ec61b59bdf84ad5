package dev.coppice.lib.arrow;

import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.TextFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow column with nothing rounded. Booleans, integers, dates and timestamps are longs, in their own unit, and an
 * unsigned one keeps its bits. Floats are doubles. A decimal is its digits, as a string.
 */
public record ArrowColumn(ArrowType type, Values values, int rows) {
    public static List<ArrowColumn> of(Batch batch) {
        return IntStream.range(0, batch.schema().size())
                .mapToObj(i -> new ArrowColumn(
                        ArrowType.of(batch.schema().columns().get(i).type()),
                        batch.columns().get(i),
                        batch.rows()))
                .toList();
    }

    public static ArrowColumn concat(ArrowType type, List<ArrowColumn> parts) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        int rows = parts.stream().map(ArrowColumn::rows).reduce(0, Math::addExact);
        Values all = allocate(type, rows);
        int at = 0;
        for (ArrowColumn part : parts) {
            part.values.copyTo(all, at, part.rows);
            at += part.rows;
        }
        return new ArrowColumn(type, all, rows);
    }

    /** Missing values, of the kind that holds this type. */
    static Values allocate(ArrowType type, int rows) {
        ColumnType holder = type.columnType();
        return Values.missing(holder == null || type instanceof ArrowType.Decimal ? ColumnType.STRING : holder, rows);
    }

    /**
     * The values as a column of Coppice's, exactly as if each had come in JSON. One that does not fit is an error that
     * names its row, counted from this column's first. {@code format} says how text is read as another type.
     */
    public Values as(Column target, TextFormat format) {
        return ColumnConversion.convert(this, target, format);
    }

    /** A value with all of its digits, or null if it is missing. A timestamp with a zone is in UTC, and ends in Z. */
    public @Nullable String text(int row) {
        if (values.isMissing(row) || !(values instanceof Values.Longs longs)) {
            return Cells.text(values, ColumnType.STRING, row);
        }
        long value = longs.values()[row];
        return switch (type) {
            case ArrowType.Bool _ -> String.valueOf(value != 0);
            case ArrowType.Int whole when !whole.signed() -> Long.toUnsignedString(value);
            case ArrowType.Date(TimeUnit unit)
            when isInCalendar(value, unit) -> LocalDate.from(time(value, unit)).toString();
            case ArrowType.Timestamp time
            when isInCalendar(value, time.unit()) ->
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time(value, time.unit()))
                        + (time.zone() == null ? "" : "Z");
            default -> Long.toString(value);
        };
    }

    private static boolean isInCalendar(long value, TimeUnit unit) {
        long seconds = unit.toSeconds(value);
        return seconds > LocalDateTime.MIN.toEpochSecond(ZoneOffset.UTC)
                && seconds < LocalDateTime.MAX.toEpochSecond(ZoneOffset.UTC);
    }

    private static LocalDateTime time(long value, TimeUnit unit) {
        return LocalDateTime.ofInstant(Instant.EPOCH.plus(value, unit.toChronoUnit()), ZoneOffset.UTC);
    }
}
