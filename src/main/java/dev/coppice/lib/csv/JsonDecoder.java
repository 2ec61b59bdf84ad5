package dev.coppice.lib.csv;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.text.Bytes;
import dev.coppice.lib.text.ParsedValue;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.lib.text.ValueParser;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decodes lines of JSON into the wanted columns. A key that a line lacks is missing. For one thread at a time. */
final class JsonDecoder {
    /** A key that is wanted, or that has wanted keys below it. */
    private static final class Key {
        private final String name;
        private final Map<String, Key> children = new HashMap<>();
        private int[] outputs = new int[0];
        private int lastRecord = -1;

        Key(String name) {
            this.name = name;
        }
    }

    private final Key root = new Key("");
    private final JsonLine line = new JsonLine();
    private final ParsedValue value = new ParsedValue();
    private final RowLayout.Field[] fields;
    private final ColumnBuffer[] columns;
    private final ValueParser blanks;
    private int record;
    private int row;
    private int recordLine;
    private @Nullable RowFault fault;

    /** {@code fields} has null for each of the columns that is not in the file. */
    JsonDecoder(RowLayout layout, RowLayout.Field[] fields, ColumnBuffer[] columns) {
        this.fields = fields;
        this.columns = columns;
        blanks = blanks(layout.dialect());
        for (int output = 0; output < fields.length; output++) {
            if (fields[output] != null) {
                List<String> names = layout.keys().get(fields[output].index()).names();
                Key key = root;
                for (int depth = 1; depth <= names.size(); depth++) {
                    String name = String.join(".", names.subList(0, depth));
                    key = key.children.computeIfAbsent(names.get(depth - 1), _ -> new Key(name));
                }
                key.outputs = IntStream.concat(IntStream.of(key.outputs), IntStream.of(output))
                        .toArray();
            }
        }
    }

    /** Finds missing whatever is so in any column but a string. */
    private static ValueParser blanks(Dialect dialect) {
        return new ValueParser(TextFormat.plain(ColumnType.DOUBLE).withNullValues(dialect.nullValues()));
    }

    /** Fills one row of the columns from the scanner's record, or says why it cannot. */
    @Nullable
    RowFault read(RecordScanner in, int position, int into) {
        record = position;
        row = into;
        recordLine = in.recordLine();
        fault = null;
        for (ColumnBuffer column : columns) {
            column.setMissing(row);
        }
        String malformed = line.parse(in, parser -> readObject(parser, root));
        return malformed == null ? fault : new RowFault(RowFault.Kind.BAD_JSON, recordLine, record, 0, malformed);
    }

    private void readObject(JsonParser parser, Key object) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            Key key = object.children.get(name);
            JsonToken token = parser.nextToken();
            if (key == null || fault != null) {
                parser.skipChildren();
                continue;
            }
            if (key.lastRecord == record) {
                fail(RowFault.Kind.BAD_JSON, 0, "the key '%s' stands twice. Keep one".formatted(key.name));
                parser.skipChildren();
            } else if (token == JsonToken.START_OBJECT && key.outputs.length == 0) {
                readObject(parser, key);
            } else if (!JsonLine.isNull(parser)) {
                readValue(parser, key);
            }
            key.lastRecord = record;
        }
    }

    private void readValue(JsonParser parser, Key key) throws IOException {
        if (key.outputs.length == 0) {
            line.take(parser);
            if (blanks.parse(line.text(), 0, line.length(), false, value) != ValueParser.Result.MISSING) {
                fail(
                        RowFault.Kind.BAD_JSON,
                        0,
                        "'%s' holds %s where other lines have an object. Name that in csv.nullValues, or read it as a string with types"
                                .formatted(key.name, Warnings.quote(line.string())));
            }
        }
        for (int output : key.outputs) {
            ColumnBuffer column = columns[output];
            // After an object or a list has been taken for one output, the parser stands on its end.
            if (!parser.currentToken().isStructEnd()) {
                if (column.type() == ColumnType.STRING) {
                    line.takeAsString(parser);
                } else {
                    line.take(parser);
                }
            }
            if (!column.parse(row, fields[output].parser(), line.text(), 0, line.length(), true, value)) {
                boolean text = Bytes.firstUndecoded(line.text(), 0, line.length()) < 0;
                fail(text ? RowFault.Kind.BAD_VALUE : RowFault.Kind.NOT_TEXT, output, line.string());
            }
        }
    }

    private void fail(RowFault.Kind kind, int output, String text) {
        fault = new RowFault(kind, recordLine, record, output, text);
    }
}
