package dev.coppice.lib.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.table.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads text as one column's type, and refuses it where that would change it. Thread-safe. */
public final class ValueParser {
    /** What every column but a string takes as missing, in any case. */
    public static final List<String> MISSING_WORDS =
            List.of("na", "n/a", "#n/a", "<na>", "nan", "-nan", "+nan", "nat", "null", "none", "\\n", "?");

    /** A strict parser takes only the first of each. */
    public static final List<String> TRUE_WORDS = List.of("true", "t", "yes", "y", "1", "1.0");

    public static final List<String> FALSE_WORDS = List.of("false", "f", "no", "n", "0", "0.0");

    /** What a piece of text turned out to be. */
    public enum Result {
        VALUE,
        MISSING,
        BAD
    }

    private final TextFormat format;
    private final ColumnType type;
    private final NumberParser numbers;
    private final @Nullable DatePattern dates;
    private final byte[][] markers;
    private final long[] markerValues;
    private final boolean keepsPadding;

    public ValueParser(TextFormat format) {
        this.format = format;
        type = format.type();
        numbers = new NumberParser(format);
        dates = format.datePattern() == null ? null : new DatePattern(format.datePattern());
        markers = format.nullValues().stream()
                .map(marker -> Bytes.trim(marker).getBytes(UTF_8))
                .filter(marker -> marker.length > 0)
                .toArray(byte[][]::new);
        markerValues = Arrays.stream(markers).flatMapToLong(this::markerValue).toArray();
        keepsPadding = format.keepsPadding() && type == ColumnType.STRING;
    }

    private LongStream markerValue(byte[] marker) {
        ParsedValue value = new ParsedValue();
        boolean number = switch (type) {
            case INTEGER -> numbers.parseLong(marker, 0, marker.length, value);
            case DOUBLE -> numbers.parseDouble(marker, 0, marker.length, value);
            case BOOLEAN, STRING, TIMESTAMP, UNSUPPORTED -> false;
        };
        return number ? LongStream.of(value.bits) : LongStream.empty();
    }

    /** A regular expression for a mark between groups of digits. One kind of space stands for all of them. */
    public static String groupMarks(String thousands) {
        return thousands.matches("\\h") ? "\\h" : Pattern.quote(thousands);
    }

    public TextFormat format() {
        return format;
    }

    /** The bits of the numbers that mean missing. The marker {@code -999} also matches {@code -999.0}. */
    public long[] markerValues() {
        return markerValues.clone();
    }

    /** Reads a range of bytes. Only text that was {@code quoted} can be the empty string. */
    public Result parse(byte[] text, int from, int to, boolean quoted, ParsedValue out) {
        int start = Bytes.skipPadding(text, from, to);
        int end = Bytes.endWithoutPadding(text, start, to);
        out.start = keepsPadding ? from : start;
        out.end = keepsPadding ? to : end;
        if (start == end ? !keepsPadding || (from == to && !quoted) : isMarker(text, start, end)) {
            return Result.MISSING;
        }
        boolean read = switch (type) {
            case INTEGER -> numbers.parseLong(text, start, end, out);
            case DOUBLE -> numbers.parseDouble(text, start, end, out);
            case TIMESTAMP -> parseTimestamp(text, start, end, out);
            case BOOLEAN -> parseBoolean(text, start, end, format.lenient() ? TRUE_WORDS.size() : 1, out);
            case STRING -> Bytes.firstUndecoded(text, start, end) < 0;
            case UNSUPPORTED -> false;
        };
        if (read) {
            return isMarkerValue(out.bits) ? Result.MISSING : Result.VALUE;
        }
        return type != ColumnType.STRING && isMissingWord(text, start, end)
                ? Result.MISSING
                : booleanAsNumber(text, start, end, out);
    }

    /** Whether a number of the column's type, as {@link ParsedValue#bits}, means missing. */
    public boolean isMarkerValue(long bits) {
        for (long marker : markerValues) {
            if (marker == bits) {
                return true;
            }
        }
        return false;
    }

    /** Whether text without padding is one of the user's markers. */
    public boolean isMarker(byte[] text, int from, int to) {
        for (byte[] marker : markers) {
            if (marker.length == to - from && Arrays.equals(marker, 0, marker.length, text, from, to)) {
                return true;
            }
        }
        return false;
    }

    public static boolean isMissingWord(byte[] text, int from, int to) {
        for (int i = 0; i < MISSING_WORDS.size(); i++) {
            if (Bytes.isWord(text, from, to, MISSING_WORDS.get(i))) {
                return true;
            }
        }
        return false;
    }

    private boolean parseTimestamp(byte[] text, int from, int to, ParsedValue out) {
        out.bits = dates == null ? DatePattern.INVALID : dates.parse(text, from, to);
        if (out.bits == DatePattern.INVALID) {
            out.bits = DatePattern.parseIso(text, from, to);
        }
        return out.bits != DatePattern.INVALID;
    }

    private static boolean parseBoolean(byte[] text, int from, int to, int words, ParsedValue out) {
        for (int i = 0; i < words; i++) {
            boolean value = Bytes.isWord(text, from, to, TRUE_WORDS.get(i));
            if (value || Bytes.isWord(text, from, to, FALSE_WORDS.get(i))) {
                out.bits = value ? 1 : 0;
                return true;
            }
        }
        return false;
    }

    /** A model that was given a boolean as a number is later sent {@code True}, as pandas writes it. */
    private Result booleanAsNumber(byte[] text, int from, int to, ParsedValue out) {
        boolean number = type.isIntegerOrDouble();
        if (!number || !format.lenient() || !parseBoolean(text, from, to, 1, out)) {
            return Result.BAD;
        }
        out.bits = type == ColumnType.DOUBLE ? Double.doubleToRawLongBits((double) out.bits) : out.bits;
        return Result.VALUE;
    }
}
