package dev.coppice.lib.dataset;

import static dev.coppice.lib.dataset.DatasetRequest.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.ParsedValue;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.lib.text.ValueParser;
import org.jspecify.annotations.Nullable;

/**
 * Which version of a Delta table to read. By default it is the newest.
 *
 * @param timestamp a time in ISO 8601, UTC unless it has a zone, for the last version committed by then
 */
public record DeltaOptions(@Nullable Long version, @Nullable String timestamp) {
    public static final DeltaOptions NEWEST = new DeltaOptions(null, null);

    public DeltaOptions {
        require(version == null || timestamp == null, "Give delta.version or delta.timestamp, not both.");
        require(version == null || version >= 0, "delta.version cannot be negative.");
        if (timestamp != null) {
            var _ = micros(timestamp);
        }
    }

    /** The microseconds since 1970 of a {@code timestamp}. */
    public static long micros(String timestamp) {
        byte[] text = timestamp.getBytes(UTF_8);
        ParsedValue value = new ParsedValue();
        require(
                new ValueParser(TextFormat.plain(ColumnType.TIMESTAMP)).parse(text, 0, text.length, false, value)
                        == ValueParser.Result.VALUE,
                "delta.timestamp must be a time such as 2024-01-31T23:59:59Z.");
        return value.bits();
    }
}
