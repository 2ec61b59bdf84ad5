package dev.coppice.table;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds one batch a row at a time. Each value is read as its column's type where that loses nothing, and is otherwise
 * an error that names its row and column. A cell that is not set is missing.
 */
public final class BatchBuilder {
    private static final double EXACT_INTEGERS = 0x1p53;
    private static final int SHOWN_CHARACTERS = 60;

    private final Schema schema;
    private final Values[] columns;
    private int capacity;
    private int rows;

    public BatchBuilder(Schema schema) {
        this(schema, 1);
    }

    public BatchBuilder(Schema schema, int expectedRows) {
        this.schema = schema;
        capacity = Math.max(1, expectedRows);
        columns = new Values[schema.size()];
        for (int column = 0; column < columns.length; column++) {
            columns[column] = Values.missing(type(column), capacity);
        }
    }

    public void setMissing(int column) {
        switch (values(column)) {
            case Values.Doubles doubles -> doubles.values()[rows] = Double.NaN;
            case Values.Longs longs -> longs.missing()[rows] = true;
            case Values.Strings strings -> strings.values()[rows] = null;
        }
    }

    /** NaN is missing. */
    public void setDouble(int column, double value) {
        ColumnType type = type(column);
        if (type == ColumnType.DOUBLE) {
            put(column, value);
        } else if (Double.isNaN(value)) {
            setMissing(column);
        } else if (value == Math.rint(value) && Math.abs(value) < EXACT_INTEGERS) {
            setLong(column, (long) value);
        } else if (type == ColumnType.STRING) {
            put(column, Cells.text(value));
        } else {
            throw unreadable(column, Cells.text(value));
        }
    }

    /** A number is never a timestamp, since it does not say its unit. */
    public void setLong(int column, long value) {
        ColumnType type = type(column);
        if (type == ColumnType.INTEGER || (type == ColumnType.BOOLEAN && (value == 0 || value == 1))) {
            put(column, value);
        } else if (type == ColumnType.DOUBLE) {
            put(column, (double) value);
        } else if (type == ColumnType.STRING) {
            put(column, Long.toString(value));
        } else {
            throw unreadable(column, Long.toString(value));
        }
    }

    public void setBoolean(int column, boolean value) {
        switch (type(column)) {
            case BOOLEAN, INTEGER, DOUBLE -> setLong(column, value ? 1 : 0);
            case STRING -> put(column, String.valueOf(value));
            case TIMESTAMP, UNSUPPORTED -> throw unreadable(column, String.valueOf(value));
        }
    }

    /** A string column takes the text as it stands. In any other, spaces around it are ignored, and blank is missing. */
    public void setText(int column, @Nullable String value) {
        ColumnType type = type(column);
        if (value != null && type == ColumnType.STRING) {
            put(column, value);
            return;
        }
        String text = value == null ? "" : value.strip();
        boolean read = switch (type) {
            case DOUBLE -> readDouble(column, text);
            case INTEGER -> readInteger(column, text);
            case BOOLEAN -> readBoolean(column, text);
            case TIMESTAMP -> readTimestamp(column, text);
            case STRING, UNSUPPORTED -> false;
        };
        if (!read) {
            if (!text.isEmpty() && !text.equalsIgnoreCase("nan")) {
                throw unreadable(column, text);
            }
            setMissing(column);
        }
    }

    public void endRow() {
        makeRoom();
        rows++;
    }

    /** How many rows have been ended. */
    public int rows() {
        return rows;
    }

    /** The rows that have been ended. Rows added later do not change the batch. */
    public Batch build() {
        return new Batch(schema, List.of(columns), rows);
    }

    private boolean readDouble(int column, String text) {
        double value = Cells.parseDouble(text);
        put(column, value);
        return !Double.isNaN(value);
    }

    private boolean readInteger(int column, String text) {
        if (Cells.isLong(text)) {
            put(column, Long.parseLong(text));
            return true;
        }
        if (text.length() > SHOWN_CHARACTERS || !Double.isFinite(Cells.parseDouble(text))) {
            return false;
        }
        try {
            put(column, new BigDecimal(text).longValueExact());
            return true;
        } catch (ArithmeticException | NumberFormatException notWhole) {
            return false;
        }
    }

    private boolean readBoolean(int column, String text) {
        for (int i = 0; i < Cells.TRUE_WORDS.size(); i++) {
            boolean value = text.equalsIgnoreCase(Cells.TRUE_WORDS.get(i));
            if (value || text.equalsIgnoreCase(Cells.FALSE_WORDS.get(i))) {
                put(column, value ? 1L : 0L);
                return true;
            }
        }
        return false;
    }

    private boolean readTimestamp(int column, String text) {
        long micros = Timestamps.parse(text);
        if (micros != Timestamps.INVALID) {
            put(column, micros);
        }
        return micros != Timestamps.INVALID;
    }

    private void put(int column, double value) {
        ((Values.Doubles) values(column)).values()[rows] = value;
    }

    private void put(int column, long value) {
        Values.Longs longs = (Values.Longs) values(column);
        longs.values()[rows] = value;
        longs.missing()[rows] = false;
    }

    private void put(int column, String value) {
        ((Values.Strings) values(column)).values()[rows] = value;
    }

    private Values values(int column) {
        makeRoom();
        return columns[column];
    }

    private void makeRoom() {
        if (rows == capacity) {
            capacity = Math.max(16, Math.addExact(capacity, capacity));
            Arrays.setAll(columns, column -> {
                Values larger = Values.missing(type(column), capacity);
                columns[column].copyTo(larger, 0, rows);
                return larger;
            });
        }
    }

    private ColumnType type(int column) {
        return schema.columns().get(column).type();
    }

    private CoppiceException unreadable(int column, String text) {
        String wanted = switch (type(column)) {
            case BOOLEAN -> "true or false";
            case INTEGER -> "a whole number of 64 bits";
            case DOUBLE -> "a number";
            case TIMESTAMP -> "a timestamp such as 2016-01-31T23:59:59";
            case STRING, UNSUPPORTED -> "of a supported type";
        };
        String shown = text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
        return new CoppiceException(
                ErrorCode.INVALID_DATA,
                "Cannot read row %d, column '%s': '%s' is not %s. Correct it, or send it as missing."
                        .formatted(rows + 1, schema.columns().get(column).name(), shown, wanted));
    }
}
