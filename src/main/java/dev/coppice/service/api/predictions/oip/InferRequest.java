package dev.coppice.service.api.predictions.oip;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Output;
import dev.coppice.service.api.RequestParser;
import dev.coppice.service.api.predictions.JsonRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An inference request, with the place of each input's elements. It reads the HTTP form.
 *
 * @param outputs by name, whether each is wanted in binary
 */
record InferRequest(@Nullable String id, List<Tensor> inputs, Map<String, Boolean> outputs, Output kind) {
    static final String HEADER_LENGTH = "Inference-Header-Content-Length";
    static final String FEATURES = "input__0";
    static final String PREDICTIONS = "output__0";
    static final String SHAP = "treeshap_output";
    static final String INTERVALS = "intervals";

    static final String NO_CLASSIFICATION = "The classification extension is not supported.";
    static final String NO_SHARED_MEMORY = "Shared memory is not supported. Send and ask for the tensors themselves.";

    private static final ObjectMapper MAPPER = new ObjectMapper();

    /**
     * Parses a body. {@code headerLength} is the value of {@link #HEADER_LENGTH}; without it the whole body is JSON.
     */
    static InferRequest parse(byte[] body, @Nullable String headerLength) {
        if (headerLength != null
                && (!headerLength.matches("\\d{1,10}") || Long.parseLong(headerLength) > body.length)) {
            throw invalidRequest(HEADER_LENGTH + " must be the length of the JSON that starts the body.");
        }
        int jsonLength = headerLength == null ? body.length : Integer.parseInt(headerLength);
        try (JsonParser parser = JsonRows.FACTORY.createParser(body, 0, jsonLength)) {
            expect(parser.nextToken() == JsonToken.START_OBJECT, "The body must start with a JSON object.");
            List<Tensor> inputs = List.of();
            ObjectNode rest = MAPPER.createObjectNode();
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                parser.nextToken();
                if (field.equals("inputs")) {
                    inputs = inputs(parser, jsonLength, body.length);
                } else {
                    rest.set(field, MAPPER.readTree(parser));
                }
            }
            expect(!inputs.isEmpty(), "'inputs' is required.");
            expect(
                    parser.nextToken() == null,
                    "Something follows the JSON. Binary tensors need " + HEADER_LENGTH + ".");
            return new InferRequest(
                    rest.hasNonNull("id") ? rest.path("id").asText() : null,
                    inputs,
                    outputs(rest),
                    kind(rest.at("/parameters/output").asText("value")));
        } catch (IOException e) {
            CoppiceException fault = RequestParser.explain(e);
            throw fault.code() == ErrorCode.TOO_LARGE
                    ? fault
                    : invalidRequest(fault.getMessage() + " (binary tensors need " + HEADER_LENGTH + ").");
        }
    }

    private static List<Tensor> inputs(JsonParser parser, int jsonLength, int bodyLength) throws IOException {
        expect(parser.currentToken() == JsonToken.START_ARRAY, "'inputs' must be a list.");
        List<Tensor> inputs = new ArrayList<>();
        int binaryOffset = jsonLength;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            Tensor input = input(parser, binaryOffset, bodyLength - binaryOffset);
            binaryOffset += input.binary() ? input.length() : 0;
            inputs.add(input);
        }
        expect(
                binaryOffset == bodyLength,
                "The body has " + (bodyLength - binaryOffset) + " bytes that no input's binary_data_size covers.");
        return inputs;
    }

    /** The elements are passed over, since the datatype that they are read by may come after them. */
    private static Tensor input(JsonParser parser, int binaryOffset, int binaryLeft) throws IOException {
        expect(parser.currentToken() == JsonToken.START_OBJECT, "Each input must be an object.");
        ObjectNode fields = MAPPER.createObjectNode();
        int start = -1;
        int end = -1;
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            if (parser.nextToken() == JsonToken.START_ARRAY && field.equals("data")) {
                start = (int) parser.currentTokenLocation().getByteOffset();
                end = (int) parser.skipChildren().currentLocation().getByteOffset();
            } else {
                fields.set(field, MAPPER.readTree(parser));
            }
        }
        expect(fields.path("name").isTextual(), "Each input needs a 'name'.");
        String name = fields.path("name").asText();
        Datatype datatype = Datatype.named(fields.path("datatype").asText(), name);
        List<Long> shape = shape(fields.path("shape"));
        refuseSharedMemory(fields);
        JsonNode size = fields.at("/parameters/binary_data_size");
        expect(
                (start >= 0) == size.isMissingNode(),
                "Input '" + name + "' needs either a 'data' list or 'binary_data_size'.");
        if (start >= 0) {
            return new Tensor(name, shape, datatype, Tensor.Encoding.JSON, start, end - start);
        }
        expect(
                size.isInt() && size.asInt() >= 0 && size.asInt() <= binaryLeft,
                "The binary_data_size of input '" + name + "' is " + size + ", but " + binaryLeft
                        + " bytes are left after the JSON.");
        return new Tensor(name, shape, datatype, Tensor.Encoding.BINARY, binaryOffset, size.asInt());
    }

    /** What is not a list of whole numbers becomes a shape that no tensor takes. */
    private static List<Long> shape(JsonNode shape) {
        return shape.isArray()
                ? shape.valueStream()
                        .map(size -> size.isInt() ? size.asLong() : -1L)
                        .toList()
                : List.of();
    }

    private static void refuseSharedMemory(JsonNode tensor) {
        expect(!tensor.path("parameters").has("shared_memory_region"), NO_SHARED_MEMORY);
    }

    private static Map<String, Boolean> outputs(JsonNode request) {
        boolean binary = request.at("/parameters/binary_data_output").asBoolean();
        Map<String, Boolean> outputs = new LinkedHashMap<>();
        for (JsonNode output : request.path("outputs")) {
            String name = checkOutput(output.path("name").asText());
            expect(output.at("/parameters/classification").asInt() == 0, NO_CLASSIFICATION);
            refuseSharedMemory(output);
            outputs.put(name, output.at("/parameters/binary_data").asBoolean(binary));
        }
        return outputs.isEmpty() ? Map.of(PREDICTIONS, binary) : outputs;
    }

    static String checkOutput(String name) {
        if (!name.equals(PREDICTIONS) && !name.equals(SHAP) && !name.equals(INTERVALS)) {
            throw invalidRequest("Unknown output '" + name + "'. There are " + PREDICTIONS + " and " + SHAP
                    + ", and for some models " + INTERVALS + ".");
        }
        return name;
    }

    /** Reads the parameter {@code output}. */
    static Output kind(String kind) {
        expect(kind.equals("value") || kind.equals("margin"), "The parameter 'output' must be value or margin.");
        return kind.equals("value") ? Output.VALUE : Output.MARGIN;
    }

    static void expect(boolean holds, String otherwise) {
        if (!holds) {
            throw invalidRequest(otherwise);
        }
    }
}
