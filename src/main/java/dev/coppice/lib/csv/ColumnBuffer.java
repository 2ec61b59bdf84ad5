package dev.coppice.lib.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import dev.coppice.lib.text.ParsedValue;
import dev.coppice.lib.text.ValueParser;
import java.util.Arrays;

/** The decoded values of one column, laid out as Arrow and cuDF want them. It is reused from one piece to the next. */
public final class ColumnBuffer {
    private final ColumnType type;
    private long[] values = new long[0];
    private long[] validity = new long[0];
    private byte[] text = new byte[0];

    ColumnBuffer(ColumnType type) {
        this.type = type;
    }

    /** A copy of the first {@code rows} values. */
    public static ColumnBuffer of(ColumnType type, Values values, int rows) {
        ColumnBuffer buffer = new ColumnBuffer(type);
        buffer.reserve(rows);
        for (int row = 0; row < rows; row++) {
            if (values.isMissing(row)) {
                buffer.setMissing(row);
                continue;
            }
            switch (values) {
                case Values.Doubles doubles -> buffer.set(row, Double.doubleToRawLongBits(doubles.values()[row]));
                case Values.Longs longs -> buffer.set(row, longs.values()[row]);
                case Values.Strings strings -> {
                    byte[] text = requireNonNull(strings.values()[row]).getBytes(UTF_8);
                    buffer.setString(row, text, 0, text.length);
                }
            }
        }
        return buffer;
    }

    public ColumnType type() {
        return type;
    }

    /** Each row's bits, 0 where it is missing. For strings, where each ends in {@link #text}. */
    public long[] values() {
        return values;
    }

    /** A bit for each row, set where it has a value. */
    public long[] validity() {
        return validity;
    }

    public byte[] text() {
        return text;
    }

    /** The bytes of the strings of the first {@code rows} rows. */
    public int textBytes(int rows) {
        return rows == 0 || type != ColumnType.STRING ? 0 : (int) values[rows - 1];
    }

    public boolean isMissing(int row) {
        return (validity[row >> 6] >>> row & 1) == 0;
    }

    void reserve(int rows) {
        values = Arrays.copyOf(values, rows);
        validity = Arrays.copyOf(validity, Math.ceilDiv(rows, Long.SIZE));
    }

    /** Sets a row from its text, or returns false if that is bad. */
    boolean parse(int row, ValueParser parser, byte[] bytes, int from, int to, boolean quoted, ParsedValue value) {
        ValueParser.Result result = parser.parse(bytes, from, to, quoted, value);
        if (result == ValueParser.Result.MISSING) {
            setMissing(row);
        } else if (result == ValueParser.Result.BAD) {
            return false;
        } else if (type == ColumnType.STRING) {
            setString(row, bytes, value.start(), value.end());
        } else {
            set(row, value.bits());
        }
        return true;
    }

    void setMissing(int row) {
        values[row] = textBytes(row);
        validity[row >> 6] &= ~(1L << row);
    }

    void set(int row, long bits) {
        values[row] = bits;
        validity[row >> 6] |= 1L << row;
    }

    void setString(int row, byte[] bytes, int from, int to) {
        int at = textBytes(row);
        if (at + to - from > text.length) {
            text = Arrays.copyOf(text, Math.max(at + to - from, 2 * text.length));
        }
        System.arraycopy(bytes, from, text, at, to - from);
        set(row, (long) at + to - from);
    }

    Values toValues(int rows) {
        Values result = Values.missing(type, rows);
        for (int row = 0; row < rows; row++) {
            if (isMissing(row)) {
                continue;
            }
            switch (result) {
                case Values.Doubles doubles -> doubles.values()[row] = Double.longBitsToDouble(values[row]);
                case Values.Strings strings ->
                    strings.values()[row] = new String(text, textBytes(row), (int) values[row] - textBytes(row), UTF_8);
                case Values.Longs longs -> {
                    longs.values()[row] = values[row];
                    longs.missing()[row] = false;
                }
            }
        }
        return result;
    }
}
