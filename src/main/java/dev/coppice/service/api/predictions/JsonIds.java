package dev.coppice.service.api.predictions;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowType;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gathers the ids of a JSON request as they are written, so that no number is rounded. */
final class JsonIds {
    private final String name;
    private final String key;
    private final boolean required;
    private final List<@Nullable String> texts = new ArrayList<>();
    private final BitSet bare = new BitSet();

    private JsonIds(String name, boolean required) {
        this.required = required;
        this.name = name;
        key = Schema.key(name);
    }

    /** Ids that the caller has asked to have echoed, so every row must have one. */
    static JsonIds echoed(String name) {
        return new JsonIds(name, true);
    }

    /** Ids that only the log wants, so nothing about them is an error. */
    static JsonIds ifPresent(String name) {
        return new JsonIds(name, false);
    }

    /** Its place among a request's columns, or -1. */
    int positionIn(List<String> columns) {
        return required
                ? Ids.find(name, columns, "'columns'")
                : IntStream.range(0, columns.size())
                        .filter(i -> isNamed(columns.get(i)))
                        .findFirst()
                        .orElse(-1);
    }

    boolean isNamed(String column) {
        return Schema.key(column).equals(key);
    }

    /** Takes the parser's present token as the id of a row, counted from 1. */
    void add(JsonParser parser, int row) throws IOException {
        JsonToken token = parser.currentToken();
        if (!required && (texts.size() == row || token == null || !token.isScalarValue())) {
            return;
        } else if (texts.size() == row) {
            throw Ids.twice(name, "row " + row);
        } else if (token == null || !token.isScalarValue()) {
            throw invalidData("Cannot read row %d, column '%s': it must be one value, not a list or an object."
                    .formatted(row, name));
        }
        // The digits are taken before the number is parsed. NaN and Infinity are not JSON, and end in a letter.
        String text = parser.getText();
        boolean finite = !token.isNumeric() || Character.isDigit(text.charAt(text.length() - 1));
        bare.set(texts.size(), token != JsonToken.VALUE_STRING && finite);
        texts.add(token == JsonToken.VALUE_NULL || (!finite && text.equals("NaN")) ? null : text);
    }

    void checkHas(int row) {
        if (texts.size() < row) {
            if (required) {
                throw Ids.absent(name, "row " + row);
            }
            texts.add(null);
        }
    }

    /** In Arrow they are integers if all of them are, and else text. */
    Ids build() {
        int rows = texts.size();
        if (!required || !IntStream.range(0, rows).allMatch(this::fitsInteger)) {
            Values values = new Values.Strings(texts.toArray(new String[0]));
            return new Ids(name, new ArrowColumn(ArrowType.of(ColumnType.STRING), values, rows), bare::get);
        }
        Values.Longs longs = new Values.Longs(new long[rows], new boolean[rows]);
        for (int row = 0; row < rows; row++) {
            String text = texts.get(row);
            longs.missing()[row] = text == null;
            longs.values()[row] = text == null ? 0 : Long.parseLong(text);
        }
        return Ids.of(name, new ArrowColumn(ArrowType.of(ColumnType.INTEGER), longs, rows));
    }

    private boolean fitsInteger(int row) {
        String text = texts.get(row);
        return text == null || (bare.get(row) && Cells.isLong(text) && !text.equals("-0"));
    }
}
