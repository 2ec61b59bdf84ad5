package dev.coppice.lib.forest.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Precision;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decodes a model's JSON, which may hold a bare NaN, without an object for each number. */
final class JsonDecoder {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Fields.MAX_NESTING)
                    .build())
            .build();

    private final JsonParser parser;
    private final Precision fractions;
    private double[] numbers = new double[1024];
    private int values;

    private JsonDecoder(JsonParser parser, Precision fractions) {
        this.fractions = fractions;
        this.parser = parser;
    }

    /** {@code fractions} is the precision that the library wrote them from. */
    static Fields decode(byte[] file, Precision fractions) {
        try (JsonParser parser = FACTORY.createParser(file)) {
            try {
                parser.nextToken();
                Fields root = new JsonDecoder(parser, fractions).object();
                if (parser.nextToken() != null) {
                    throw ModelErrors.damaged("more follows the end of its JSON");
                }
                return root;
            } catch (JsonProcessingException e) {
                long at = parser.currentLocation().getByteOffset();
                throw ModelErrors.damaged(
                        at >= file.length
                                ? "the file is cut short after " + file.length + " bytes"
                                : "its JSON is malformed near byte " + at);
            }
        } catch (IOException e) {
            throw ModelErrors.damaged("its JSON is not UTF-8");
        }
    }

    private Object value() throws IOException {
        ModelErrors.requireAtMost(++values, Fields.MAX_VALUES, "fields");
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            return object();
        }
        if (token == JsonToken.START_ARRAY) {
            return array();
        }
        return isNumber(token) ? number(token) : parser.getText();
    }

    private Fields object() throws IOException {
        Map<String, Object> fields = new HashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (parser.nextToken() != JsonToken.VALUE_NULL) {
                fields.put(name, value());
            }
        }
        return new Fields(fields);
    }

    private Object array() throws IOException {
        int count = 0;
        JsonToken token = parser.nextToken();
        for (; isNumber(token); token = parser.nextToken()) {
            if (count == numbers.length) {
                ModelErrors.requireAtMost(count + 1L, Fields.MAX_ARRAY, "numbers in one array");
                numbers = Arrays.copyOf(numbers, 2 * count);
            }
            numbers[count++] = number(token);
        }
        if (token == JsonToken.END_ARRAY) {
            return Arrays.copyOf(numbers, count);
        }
        List<Object> items = new ArrayList<>();
        if (count > 0) {
            items.add(Arrays.copyOf(numbers, count)); // no field that we read mixes types, and this marks it as mixed
        }
        for (; token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            items.add(value());
        }
        return items;
    }

    private static boolean isNumber(JsonToken token) {
        return token.isNumeric() || token.isBoolean();
    }

    private double number(JsonToken token) throws IOException {
        if (token.isBoolean()) {
            return token == JsonToken.VALUE_TRUE ? 1 : 0;
        }
        return token == JsonToken.VALUE_NUMBER_INT || fractions == Precision.FLOAT64
                ? parser.getDoubleValue()
                : parser.getFloatValue();
    }
}
