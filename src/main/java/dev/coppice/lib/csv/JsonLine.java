package dev.coppice.lib.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.table.Cells;
import dev.coppice.lib.text.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Parses lines of JSON, and gives their values as the text that a {@code ValueParser} reads. For one thread at a time. */
public final class JsonLine {
    /** Python writes a missing float as a bare NaN. */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final String UNIT_SEPARATOR = "\u001f";
    private static final double EXACT_INTEGERS = 0x1p53;

    /** Reads an object, from its first token to its last. */
    public interface Reader {
        void read(JsonParser parser) throws IOException;
    }

    private byte[] text = new byte[64];
    private int length;
    private byte[] line = new byte[0];
    private int lineStart;

    /** The dialect under which a {@link RecordScanner} gives whole lines. */
    public static Dialect dialect(Dialect given) {
        return given.withMarks(UNIT_SEPARATOR, "", "")
                .withStart(given.skipLines(), false)
                .withTrait(Dialect.Trait.JSON_LINES);
    }

    /** Gives {@code reader} the record's object. The result is null, or else says why the record is no JSON object. */
    public @Nullable String parse(RecordScanner record, Reader reader) {
        line = record.bytes(0);
        lineStart = record.start(0);
        int end = record.end(record.fields() - 1);
        if (Bytes.firstUndecoded(line, lineStart, end) >= 0) {
            return "it is not text in the file's encoding. Set csv.encoding, for example to windows-1252";
        }
        try (JsonParser parser = FACTORY.createParser(line, lineStart, end - lineStart)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return "it is not a JSON object. Write one object on each line";
            }
            reader.read(parser);
            return parser.nextToken() == null ? null : "more follows its JSON object. Write one object on each line";
        } catch (JsonProcessingException e) {
            long at = e.getLocation() == null ? -1 : e.getLocation().getByteOffset();
            return at < 0
                    ? "its JSON is nested too deeply, or has a key or a number that is too long"
                    : at >= end - lineStart
                            ? "it ends before its JSON object does. Write each object on one line"
                            : "it is not valid JSON near byte " + (at + 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the parser stands on null, or on NaN. */
    public static boolean isNull(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        return token == JsonToken.VALUE_NULL
                || (token == JsonToken.VALUE_NUMBER_FLOAT && parser.getTextCharacters()[parser.getTextOffset()] == 'N');
    }

    /** Makes the parser's value the {@link #text}: a string's characters, or else the JSON as it is written. */
    public void take(JsonParser parser) throws IOException {
        if (parser.currentToken().isStructStart()) {
            int from = lineStart + (int) parser.currentTokenLocation().getByteOffset();
            parser.skipChildren();
            set(Arrays.copyOfRange(
                    line, from, lineStart + (int) parser.currentTokenLocation().getByteOffset() + 1));
            return;
        }
        char[] chars = parser.getTextCharacters();
        int from = parser.getTextOffset();
        length = parser.getTextLength();
        text = length > text.length ? new byte[2 * length] : text;
        int all = 0;
        for (int i = 0; i < length; i++) {
            all |= chars[from + i];
            text[i] = (byte) chars[from + i];
        }
        if (all > Byte.MAX_VALUE) {
            encode(CharBuffer.wrap(chars, from, length));
        }
    }

    /** As {@link #take}, for a string column. A number is spelt as it is in a prediction, where 7.0 is 7. */
    void takeAsString(JsonParser parser) throws IOException {
        if (parser.currentToken() != JsonToken.VALUE_NUMBER_FLOAT) {
            take(parser);
            return;
        }
        double value = parser.getDoubleValue();
        boolean whole = value == Math.rint(value) && Math.abs(value) < EXACT_INTEGERS;
        set((whole ? Long.toString((long) value) : Cells.text(value)).getBytes(UTF_8));
    }

    /** An escape can spell half of a character, which no column takes. */
    private void encode(CharBuffer chars) {
        try {
            ByteBuffer bytes = UTF_8.newEncoder().encode(chars);
            set(new byte[bytes.remaining()]);
            bytes.get(text);
        } catch (CharacterCodingException _) {
            set(String.valueOf(Bytes.UNDECODED).getBytes(UTF_8));
        }
    }

    private void set(byte[] bytes) {
        text = bytes;
        length = bytes.length;
    }

    /** Holds the value that was last taken, as UTF-8, in its first {@link #length} bytes. */
    public byte[] text() {
        return text;
    }

    public int length() {
        return length;
    }

    public String string() {
        return Bytes.trim(new String(text, 0, length, UTF_8));
    }
}
