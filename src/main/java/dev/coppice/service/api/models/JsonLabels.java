package dev.coppice.service.api.models;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.table.Schema;
import dev.coppice.messages.predictionlog.LabelWriter;
import dev.coppice.service.api.RequestParser;
import dev.coppice.service.api.predictions.JsonRows;
import dev.coppice.service.predictionlog.LateLabels;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A JSON body of labels: {@code rows}, or {@code columns} and {@code data}, or a {@code dataset}. Values are taken as they are
 * written, as the ids of a prediction are, so that no number is rounded.
 */
final class JsonLabels {
    private static final String FORMS = "Send {\"rows\": [{column: value}]}, {\"columns\": [...], \"data\": [[...]]} or"
            + " {\"dataset\": NAME}, or a file with its Content-Type, such as text/csv.";
    private static final List<String> FIELDS = List.of("rows", "columns", "data", "dataset", "id", "label");

    private final byte[] body;
    private final Map<String, String> options = new HashMap<>();
    private final List<String> columns = new ArrayList<>();
    private String source = "";

    /** Checks the syntax, and reads all but the rows. */
    JsonLabels(byte[] body) {
        this.body = body;
        try (JsonParser parser = JsonRows.FACTORY.createParser(body)) {
            expect(parser.nextToken() == JsonToken.START_OBJECT, "The body must be a JSON object.");
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                try {
                    readField(field, parser);
                } catch (CoppiceException e) {
                    throw RequestParser.atPresentValue(parser, e);
                }
            }
            expect(parser.nextToken() == null, "The body holds more than one JSON value.");
            expect(!source.isEmpty(), "The body has no labels.");
        } catch (IOException e) {
            CoppiceException fault = RequestParser.explain(e);
            throw fault.code() == ErrorCode.TOO_LARGE ? fault : invalidRequest(fault.getMessage() + ". " + FORMS);
        }
    }

    private void readField(String field, JsonParser parser) throws IOException {
        JsonToken value = parser.nextToken();
        switch (field) {
            case "dataset", "id", "label" -> {
                expect(value == JsonToken.VALUE_STRING, "'" + field + "' must be a name.");
                options.put(field, parser.getText());
            }
            case "columns" -> {
                while (value == JsonToken.START_ARRAY && parser.nextToken() == JsonToken.VALUE_STRING) {
                    columns.add(parser.getText());
                }
                expect(parser.currentToken() == JsonToken.END_ARRAY, "'columns' must be a list of names.");
            }
            case "rows", "data" -> {
                expect(value == JsonToken.START_ARRAY, "'" + field + "' must be a list.");
                parser.skipChildren();
            }
            default -> throw invalidRequest("Unknown field '" + field + "'. " + Suggestions.hint(field, FIELDS));
        }
        if (List.of("rows", "data", "dataset").contains(field)) {
            expect(source.isEmpty(), "The body has both '" + source + "' and '" + field + "'.");
            source = field;
        }
    }

    /** The body's {@code dataset}, {@code id} or {@code label}, if it has that. */
    @Nullable
    String option(String field, @Nullable String otherwise) {
        return options.containsKey(field) ? options.get(field) : otherwise;
    }

    void writeRows(LateLabels.Columns wanted, LabelWriter labels) throws IOException {
        try (JsonParser parser = JsonRows.FACTORY.createParser(body)) {
            parser.nextToken();
            while (!source.equals(parser.nextFieldName())) {
                parser.nextToken();
                parser.skipChildren();
            }
            parser.nextToken();
            for (int row = 1; parser.nextToken() != JsonToken.END_ARRAY; row++) {
                try {
                    Map<String, @Nullable String> cells = readRow(parser, wanted, row);
                    labels.add(cell(cells, wanted.id(), "id", row), cell(cells, wanted.label(), "label", row));
                } catch (CoppiceException e) {
                    throw RequestParser.atPresentValue(parser, e);
                }
            }
        }
    }

    /** The row's id and label, by {@link Schema#key}. */
    private Map<String, @Nullable String> readRow(JsonParser parser, LateLabels.Columns wanted, int row)
            throws IOException {
        boolean named = source.equals("rows");
        if (parser.currentToken() != (named ? JsonToken.START_OBJECT : JsonToken.START_ARRAY)) {
            throw invalidRequest("Row %d must be %s. %s".formatted(row, named ? "an object" : "a list", FORMS));
        }
        Map<String, @Nullable String> cells = new HashMap<>();
        int count = 0;
        for (; !parser.nextToken().isStructEnd(); count++) {
            String name = named ? parser.currentName() : count < columns.size() ? columns.get(count) : "";
            JsonToken value = named ? parser.nextToken() : parser.currentToken();
            String key = Schema.key(name);
            if (!key.equals(Schema.key(wanted.id())) && !key.equals(Schema.key(wanted.label()))) {
                parser.skipChildren();
            } else if (!value.isScalarValue() || cells.containsKey(key)) {
                throw invalidData("Cannot read row %d, column '%s': it must be one value.".formatted(row, name));
            } else {
                // Python writes a missing float as a bare NaN.
                boolean missing = value == JsonToken.VALUE_NULL
                        || (value.isNumeric() && parser.getText().equals("NaN"));
                cells.put(key, missing ? null : parser.getText());
            }
        }
        if (!named && count != columns.size()) {
            throw invalidData(
                    "Row %d has %d values, but 'columns' has %d names.".formatted(row, count, columns.size()));
        }
        return cells;
    }

    private static @Nullable String cell(Map<String, @Nullable String> cells, String name, String option, int row) {
        if (!cells.containsKey(Schema.key(name))) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "Row %d of the labels has no column '%s'. Send it, or name another with '%s'."
                            .formatted(row, name, option));
        }
        return cells.get(Schema.key(name));
    }

    private static void expect(boolean holds, String otherwise) {
        Checks.that(holds, otherwise + " " + FORMS);
    }
}
