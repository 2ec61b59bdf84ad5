package dev.coppice.lib.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Timestamps;
import dev.coppice.lib.table.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes CSV from which each value can be read back: RFC 4180 in UTF-8, with line feeds. A missing value is an empty
 * field, and an empty string a quoted one. A double always has a point or an exponent. It closes nothing.
 */
public final class CsvBatchWriter {
    private static final int BUFFER_CHARACTERS = 32 << 10;

    private final OutputStream out;
    private final ColumnType[] types;
    private final UnaryOperator<String> strings;
    private final StringBuilder text = new StringBuilder();

    /** Writes the header. {@code strings} is applied to each name and string. */
    public CsvBatchWriter(OutputStream out, Schema schema, UnaryOperator<String> strings) throws IOException {
        this.out = out;
        this.strings = strings;
        types = schema.columns().stream().map(column -> column.type()).toArray(ColumnType[]::new);
        for (String name : schema.names()) {
            string(name);
            text.append(',');
        }
        text.setCharAt(text.length() - 1, '\n');
        flush();
    }

    public void write(Batch batch) throws IOException {
        Values[] columns = batch.columns().toArray(Values[]::new);
        for (int row = 0; row < batch.rows(); row++) {
            for (int i = 0; i < columns.length; i++) {
                value(columns[i], types[i], row);
                text.append(i + 1 < columns.length ? ',' : '\n');
            }
            if (text.length() > BUFFER_CHARACTERS) {
                flush();
            }
        }
        flush();
    }

    private void flush() throws IOException {
        out.write(text.toString().getBytes(UTF_8));
        text.setLength(0);
    }

    private void value(Values values, ColumnType type, int row) {
        if (values.isMissing(row)) {
            // pandas would drop a blank line.
            text.append(types.length == 1 && type != ColumnType.STRING ? "\"\"" : "");
            return;
        }
        switch (values) {
            case Values.Strings column -> string(column.values()[row]);
            case Values.Doubles column -> number(column.values()[row]);
            case Values.Longs column when type == ColumnType.INTEGER -> text.append(column.values()[row]);
            case Values.Longs column when type == ColumnType.BOOLEAN -> text.append(column.values()[row] != 0);
            case Values.Longs column -> text.append(Timestamps.format(column.values()[row]));
        }
    }

    private void number(double value) {
        double size = Math.abs(value);
        // Java writes these without an exponent, and faster than Cells does.
        if (size == 0 || (size >= 1e-3 && size < 1e7)) {
            text.append(value);
        } else {
            text.append(Cells.text(value)).append(size < 1e16 && value == Math.rint(value) ? ".0" : "");
        }
    }

    private void string(@Nullable String value) {
        String written = strings.apply(String.valueOf(value));
        if (needsQuotes(written)) {
            text.append('"').append(written.replace("\"", "\"\"")).append('"');
        } else {
            text.append(written);
        }
    }

    /** Other usual delimiters are quoted too, for readers that guess theirs. */
    private static boolean needsQuotes(String value) {
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c < ' ' || c == '"' || c == ',' || c == ';' || c == '|') {
                return true;
            }
        }
        return value.isEmpty() || value.charAt(0) == ' ' || value.charAt(value.length() - 1) == ' ';
    }
}
