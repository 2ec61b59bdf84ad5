package dev.coppice.lib.frame.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.csv.JsonLine;
import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.text.ParsedValue;
import dev.coppice.lib.text.TextFormat;
import dev.coppice.lib.text.ValueParser;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one key of JSON Lines has held, other than objects, and the narrowest type that changes none of it. */
final class JsonValues {
    /** The parsers of the types that are tried, which share a file's markers. */
    record Parsers(ValueParser integer, ValueParser real, ValueParser bool, ValueParser time, ParsedValue value) {
        static Parsers of(CsvOptions options) {
            Function<ColumnType, TextFormat> format = type ->
                    TextFormat.plain(type).strict().withNullValues(requireNonNullElse(options.nullValues(), List.of()));
            return new Parsers(
                    new ValueParser(format.apply(ColumnType.INTEGER)),
                    new ValueParser(format.apply(ColumnType.DOUBLE)),
                    new ValueParser(format.apply(ColumnType.BOOLEAN)),
                    new ValueParser(format.apply(ColumnType.TIMESTAMP).withDatePattern(options.dateFormat())),
                    new ParsedValue());
        }

        private ValueParser.Result parse(ValueParser parser, JsonLine line) {
            return parser.parse(line.text(), 0, line.length(), false, value);
        }
    }

    /** A value, and the line that has it. */
    record Example(String text, long line) {}

    private long numbers;
    private long booleans;
    private long strings;
    private long lists;
    private boolean allIntegers = true;
    private boolean allTimes = true;
    private boolean missingWords;
    private @Nullable Example first;
    private @Nullable Example noNumber;
    private @Nullable Example noBoolean;
    private boolean longNumber;

    /** Notes the value that {@code line} has taken, which began with this token. */
    void add(JsonToken token, JsonLine line, long lineNumber, Parsers parsers) {
        ValueParser.Result asNumber = parsers.parse(parsers.real, line);
        if (asNumber == ValueParser.Result.MISSING) {
            missingWords = missingWords || isWord(line, parsers);
            return;
        }
        first = first == null ? new Example(line.string(), lineNumber) : first;
        numbers += token.isNumeric() ? 1 : 0;
        booleans += token.isBoolean() ? 1 : 0;
        strings += token == JsonToken.VALUE_STRING ? 1 : 0;
        lists += token == JsonToken.START_ARRAY ? 1 : 0;
        allIntegers = allIntegers
                && token != JsonToken.VALUE_NUMBER_FLOAT
                && parsers.parse(parsers.integer, line) != ValueParser.Result.BAD;
        allTimes = allTimes && parsers.parse(parsers.time, line) != ValueParser.Result.BAD;
        if (noNumber == null && asNumber == ValueParser.Result.BAD) {
            noNumber = new Example(line.string(), lineNumber);
            longNumber = token.isNumeric();
        }
        if (noBoolean == null && parsers.parse(parsers.bool, line) == ValueParser.Result.BAD) {
            noBoolean = new Example(line.string(), lineNumber);
        }
    }

    /** Whether a missing value is such as NA, which stays text in a string column. */
    private static boolean isWord(JsonLine line, Parsers parsers) {
        byte[] text = line.string().getBytes(UTF_8);
        return ValueParser.isMissingWord(text, 0, text.length) && !parsers.real.isMarker(text, 0, text.length);
    }

    /** The first value that is not missing. */
    @Nullable
    Example first() {
        return first;
    }

    /** Null if there has been no value. Strings that look like numbers stay strings, unless numbers stand beside them. */
    @Nullable
    ColumnType type() {
        if (first == null) {
            return null;
        } else if (lists > 0) {
            return ColumnType.UNSUPPORTED;
        } else if (allTimes) {
            return ColumnType.TIMESTAMP;
        } else if (numbers > 0 && allIntegers) {
            return ColumnType.INTEGER;
        } else if (numbers > 0 && noNumber == null) {
            return ColumnType.DOUBLE;
        }
        return booleans > 0 && noBoolean == null ? ColumnType.BOOLEAN : ColumnType.STRING;
    }

    /** Says why a column that holds more than strings has no narrower type. */
    void explain(String column, String file, Warnings warnings) {
        String topic = "mixed " + Schema.key(column);
        if (type() == ColumnType.UNSUPPORTED && numbers + booleans + strings > 0) {
            warnings.add(
                    topic,
                    "Column '%s' holds lists and other values in %s, so no job can use it. Choose its type with types; string takes any value."
                            .formatted(column, file));
        }
        if (type() != ColumnType.STRING) {
            return;
        }
        Example odd = numbers > 0 ? noNumber : booleans > 0 ? noBoolean : null;
        if (odd == null) {
            if (missingWords) {
                warnings.add(
                        topic,
                        "Column '%s' is text, so words such as NA stay text in it. If they mean missing, name them in csv.nullValues."
                                .formatted(column));
            }
            return;
        }
        String reason = longNumber
                ? "is too long for a number. If it may be rounded, set the type with types"
                : "is %s. Name it in csv.nullValues, or set the type with types"
                        .formatted(numbers > 0 ? "not a number, as other values are" : "neither true nor false");
        String message = "Column '%s' is read as text: %s (line %d of %s) %s."
                .formatted(column, Warnings.quote(odd.text), odd.line, file, reason);
        if (numbers >= strings + booleans && !longNumber) {
            warnings.addDoubt(topic, column, message);
        } else {
            warnings.add(topic, message);
        }
    }
}
