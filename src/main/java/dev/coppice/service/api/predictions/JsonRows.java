package dev.coppice.service.api.predictions;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.BatchBuilder;
import dev.coppice.service.api.RequestParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads {@code {"rows": [...]}} or {@code {"columns": [...], "data": [...]}} straight into a batch. */
public final class JsonRows {
    /** Python writes a missing float as a bare NaN. */
    public static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(RequestParser.CONSTRAINTS)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final String FORMS = "Send {\"rows\": [{column: value}]}, {\"columns\": [...], \"data\": [[...]]},"
            + " or CSV with Content-Type: text/csv, or an Arrow stream.";

    private final Model model;
    private final BatchBuilder batch;
    private final @Nullable JsonIds ids;
    private @Nullable List<String> columns;
    private boolean read;
    private boolean dataSkipped;

    private JsonRows(Model model, @Nullable JsonIds ids) {
        this.ids = ids;
        this.model = model;
        this.batch = model.inputs().newBatch(1);
    }

    static SentRows read(Model model, byte[] body, @Nullable String id) {
        return readWith(model, body, id == null ? null : JsonIds.echoed(id));
    }

    static SentRows readWith(Model model, byte[] body, @Nullable JsonIds ids) {
        JsonRows rows = new JsonRows(model, ids);
        rows.pass(body);
        if (rows.dataSkipped && rows.columns != null) {
            rows.pass(body);
        }
        if (!rows.read) {
            throw invalidRequest("The body has no rows. " + FORMS);
        }
        return new SentRows(rows.batch.build(), rows.ids == null ? null : rows.ids.build());
    }

    /** Sets a cell of the batch's present row from the parser's present token. */
    public static void setCell(JsonParser parser, BatchBuilder batch, Schema schema, int column) throws IOException {
        switch (parser.currentToken()) {
            case VALUE_NULL -> batch.setMissing(column);
            case VALUE_TRUE, VALUE_FALSE -> batch.setBoolean(column, parser.getBooleanValue());
            case VALUE_STRING -> batch.setText(column, parser.getText());
            case VALUE_NUMBER_INT -> {
                if (parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                    batch.setText(column, parser.getText());
                } else {
                    batch.setLong(column, parser.getLongValue());
                }
            }
            case VALUE_NUMBER_FLOAT -> batch.setDouble(column, parser.getDoubleValue());
            case null, default ->
                throw invalidData("Cannot read row %d, column '%s': it must be one value, not a list or an object."
                        .formatted(
                                batch.rows() + 1, schema.columns().get(column).name()));
        }
    }

    /** A body whose {@code data} comes before its {@code columns} takes two passes. */
    private void pass(byte[] body) {
        try (JsonParser parser = FACTORY.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw invalidRequest("The body must be a JSON object. " + FORMS);
            }
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                parser.nextToken();
                readField(parser, field);
            }
            if (parser.nextToken() != null) {
                throw invalidRequest("The body holds more than one JSON value. " + FORMS);
            }
        } catch (IOException e) {
            CoppiceException fault = RequestParser.explain(e);
            throw fault.code() == ErrorCode.TOO_LARGE ? fault : invalidRequest(fault.getMessage() + ". " + FORMS);
        }
    }

    private void readField(JsonParser parser, String field) throws IOException {
        try {
            switch (field) {
                case "rows" -> readRows(parser);
                case "columns" -> columns = readNames(parser);
                case "data" -> readData(parser);
                case "model", "version", "alias", "output" ->
                    throw invalidRequest("The body cannot set '" + field
                            + "'. Write it in the URL, as in /models/fare@2/predict?output=margin.");
                default -> parser.skipChildren();
            }
        } catch (CoppiceException e) {
            throw RequestParser.atPresentValue(parser, e);
        }
    }

    private void readRows(JsonParser parser) throws IOException {
        begin(parser, "rows");
        Schema inputs = model.inputs().accepted();
        // The row, counted from 1, in which each input was last seen; negative if that was inside an object.
        int[] seenIn = new int[inputs.size()];
        for (int row = 1; parser.nextToken() != JsonToken.END_ARRAY; row++) {
            if (parser.currentToken() != JsonToken.START_OBJECT) {
                throw invalidRequest("Row " + row + " must be an object. " + FORMS);
            }
            int found = 0;
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                int column = model.inputs().position(name);
                parser.nextToken();
                if (ids != null && ids.isNamed(name)) {
                    ids.add(parser, row);
                }
                if (column < 0) {
                    found += readFields(parser, name, seenIn, row);
                } else if (seenIn[column] == row) {
                    throw InputColumns.twice(model, column, "row " + row);
                } else {
                    found += seenIn[column] == -row ? 0 : 1;
                    seenIn[column] = row;
                    setCell(parser, batch, inputs, column);
                }
            }
            if (found < seenIn.length) {
                throw absent(seenIn, row);
            }
            endRow();
        }
    }

    /**
     * Reads the inputs that are fields of the present value, as {@code address.city} is of {@code address}, and gives
     * how many are new. A key that is spelt with its dots comes before a field, as it does in a dataset.
     */
    private int readFields(JsonParser parser, String struct, int[] seenIn, int row) throws IOException {
        List<Integer> fields = model.inputs().fieldsOf(struct);
        int found = 0;
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            for (int column : fields) {
                if (Math.abs(seenIn[column]) != row) {
                    seenIn[column] = -row;
                    found++;
                }
            }
        } else if (parser.currentToken() == JsonToken.START_OBJECT && !fields.isEmpty()) {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                String name = struct.strip() + "." + key.strip();
                int column = model.inputs().position(name);
                parser.nextToken();
                if (column < 0 || seenIn[column] == row) {
                    found += readFields(parser, name, seenIn, row);
                } else if (seenIn[column] == -row) {
                    throw InputColumns.twice(model, column, "row " + row);
                } else {
                    seenIn[column] = -row;
                    found++;
                    setCell(parser, batch, model.inputs().accepted(), column);
                }
            }
        } else {
            parser.skipChildren();
        }
        return found;
    }

    private CoppiceException absent(int[] seenIn, int row) {
        return InputColumns.absent(
                IntStream.range(0, seenIn.length)
                        .filter(column -> Math.abs(seenIn[column]) != row)
                        .mapToObj(column ->
                                model.inputs().accepted().columns().get(column).name())
                        .toList(),
                "row " + row);
    }

    private static List<String> readNames(JsonParser parser) throws IOException {
        List<String> names = new ArrayList<>();
        boolean list = parser.currentToken() == JsonToken.START_ARRAY;
        while (list && parser.nextToken() == JsonToken.VALUE_STRING) {
            names.add(parser.getText());
        }
        if (!list || parser.currentToken() != JsonToken.END_ARRAY) {
            throw invalidRequest("'columns' must be a list of names.");
        }
        return names;
    }

    private void readData(JsonParser parser) throws IOException {
        if (columns == null) {
            dataSkipped = true;
            parser.skipChildren();
            return;
        }
        int[] positions;
        int idPosition;
        try {
            positions = InputColumns.bind(model, columns, "'columns'");
            idPosition = ids == null ? -1 : ids.positionIn(columns);
        } catch (CoppiceException e) {
            throw e.at("/columns");
        }
        begin(parser, "data");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (parser.currentToken() != JsonToken.START_ARRAY) {
                throw invalidRequest("Row " + (batch.rows() + 1) + " of 'data' must be a list.");
            }
            int count = 0;
            for (; parser.nextToken() != JsonToken.END_ARRAY; count++) {
                if (ids != null && count == idPosition) {
                    ids.add(parser, batch.rows() + 1);
                }
                if (count < positions.length && positions[count] >= 0) {
                    setCell(parser, batch, model.inputs().accepted(), positions[count]);
                } else {
                    parser.skipChildren();
                }
            }
            if (count != positions.length) {
                throw invalidData("Row %d has %d values, but 'columns' has %d names."
                        .formatted(batch.rows() + 1, count, positions.length));
            }
            endRow();
        }
    }

    private void begin(JsonParser parser, String field) {
        if (read || parser.currentToken() != JsonToken.START_ARRAY) {
            throw invalidRequest("'" + field + "' must be a list, and the body's only list of rows. " + FORMS);
        }
        read = true;
    }

    private void endRow() {
        batch.endRow();
        model.checkRows(batch.rows());
        if (ids != null) {
            ids.checkHas(batch.rows());
        }
    }
}
