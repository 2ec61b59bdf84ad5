package dev.coppice.lib.arrow;

import dev.coppice.lib.table.ColumnType;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The type of an Arrow column's values. A dictionary has the type of its entries. */
public sealed interface ArrowType {
    /** Has no values. */
    record Null() implements ArrowType {}

    record Bool() implements ArrowType {}

    record Int(int bits, boolean signed) implements ArrowType {}

    record FloatingPoint(int bits) implements ArrowType {}

    record Decimal(int bits, int precision, int scale) implements ArrowType {}

    /** Days in 32 bits, or milliseconds in 64. */
    record Date(TimeUnit unit) implements ArrowType {
        int bits() {
            return unit == TimeUnit.DAYS ? Integer.SIZE : Long.SIZE;
        }
    }

    /** With a zone it counts from midnight in UTC, so the zone changes no value. */
    record Timestamp(TimeUnit unit, @Nullable String zone) implements ArrowType {}

    record Text(TextLayout layout) implements ArrowType {}

    /** Can be passed over, but not read. {@code name} is the format's own, such as {@code List}. */
    record Unsupported(String name) implements ArrowType {}

    /** The format's Utf8, LargeUtf8 and Utf8View. */
    enum TextLayout {
        OFFSETS,
        LARGE_OFFSETS,
        VIEWS
    }

    static ArrowType of(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> new Bool();
            case INTEGER -> new Int(Long.SIZE, true);
            case DOUBLE -> new FloatingPoint(Double.SIZE);
            case STRING -> new Text(TextLayout.OFFSETS);
            case TIMESTAMP -> new Timestamp(TimeUnit.MICROSECONDS, null);
            case UNSUPPORTED -> new Null();
        };
    }

    /** The type that the same column has in Parquet. Null for a column with no values, which fits any. */
    default @Nullable ColumnType columnType() {
        return switch (this) {
            case Null _ -> null;
            case Bool _ -> ColumnType.BOOLEAN;
            case Int _ -> ColumnType.INTEGER;
            case FloatingPoint _, Decimal _ -> ColumnType.DOUBLE;
            case Date _, Timestamp _ -> ColumnType.TIMESTAMP;
            case Text _ -> ColumnType.STRING;
            case Unsupported _ -> ColumnType.UNSUPPORTED;
        };
    }
}
