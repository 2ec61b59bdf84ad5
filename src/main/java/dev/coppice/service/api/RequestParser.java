package dev.coppice.service.api;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.JobType;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads JSON bodies strictly, whatever their Content-Type, and says in users' terms what is wrong with them. */
public final class RequestParser {
    public static final StreamReadConstraints CONSTRAINTS = StreamReadConstraints.builder()
            .maxNestingDepth(Limit.JSON_DEPTH.intValue())
            .build();
    private static final ObjectMapper MAPPER = JsonMapper.builder(
                    JsonFactory.builder().streamReadConstraints(CONSTRAINTS).build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    private RequestParser() {}

    public static <T> T parse(byte[] json, Class<T> type) {
        try {
            // A record is built before its unknown fields are looked at, and "'label' is required" would hide "lable".
            JsonNode tree = MAPPER.readTree(json);
            if (!tree.isObject()) {
                throw invalidRequest("The body must be a JSON object.");
            }
            if (type == JobSubmission.class) {
                return type.cast(submission((ObjectNode) tree));
            }
            checkFields(tree, type, "", List.of());
            return MAPPER.treeToValue(tree, type);
        } catch (IOException e) {
            throw explain(e);
        }
    }

    private static JobSubmission submission(ObjectNode body) throws IOException {
        List<String> shared = Stream.of(JobSubmission.Options.class.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        JsonNode options = body.deepCopy().retain(shared);
        Class<? extends JobRequest> type =
                JobType.of(body.path("type").asText()).requestType();
        checkFields(body.remove(shared), type, "", shared);
        return new JobSubmission(
                MAPPER.treeToValue(body, type), MAPPER.treeToValue(options, JobSubmission.Options.class));
    }

    /** Reads query parameters as the fields of a record. */
    static <T> T convert(Map<String, Object> fields, Class<T> type) {
        return parse(Json.write(fields).getBytes(UTF_8), type);
    }

    /** {@code others} are fields that were taken out of the tree, and that a misspelt one may mean too. */
    private static void checkFields(JsonNode tree, Class<?> type, String prefix, List<String> others) {
        if (!type.isRecord()) {
            return;
        }
        Map<String, JavaType> known = new LinkedHashMap<>();
        Stream.of(type.getRecordComponents())
                .forEach(field -> known.put(field.getName(), MAPPER.constructType(field.getGenericType())));
        for (Map.Entry<String, JsonNode> field : tree.properties()) {
            JavaType fieldType = known.get(field.getKey());
            if (fieldType == null) {
                throw invalidRequest("Unknown field '" + prefix + field.getKey() + "'. "
                        + Suggestions.hint(
                                field.getKey(),
                                Stream.concat(known.keySet().stream(), others.stream())
                                        .toList()));
            }
            String path = prefix + field.getKey() + ".";
            if (fieldType.isMapLikeType()) {
                field.getValue()
                        .forEachEntry((key, value) -> checkFields(
                                value, fieldType.getContentType().getRawClass(), path + key + ".", List.of()));
            } else {
                checkFields(field.getValue(), fieldType.getRawClass(), path, List.of());
            }
        }
    }

    /** Points a failure at the value that a streaming parser has reached, unless it points somewhere already. */
    public static CoppiceException atPresentValue(JsonParser parser, CoppiceException failure) {
        return failure.pointer() != null
                ? failure
                : failure.at(parser.getParsingContext().pathAsPointer().toString());
    }

    /** The error for a body that is not JSON, or not JSON of the right shape. */
    public static CoppiceException explain(IOException failure) {
        CoppiceException cause = CoppiceException.from(failure);
        if (cause.code() != ErrorCode.INTERNAL) {
            return cause;
        }
        if (failure instanceof StreamConstraintsException
                && String.valueOf(failure.getMessage()).contains("nesting")) {
            return Limit.JSON_DEPTH.exceeded("The JSON");
        }
        if (failure instanceof InvalidNullException wrong) {
            return invalidRequest("'" + path(wrong) + "' cannot be null.");
        }
        if (failure instanceof MismatchedInputException wrong
                && !wrong.getPath().isEmpty()) {
            return invalidRequest("'" + path(wrong) + "' must be " + expected(wrong.getTargetType()) + ".");
        }
        if (failure instanceof JsonProcessingException syntax) {
            JsonLocation at = syntax.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            return invalidRequest("The body is not valid JSON" + where + ": "
                    + syntax.getOriginalMessage().split(" \\(start marker| \\(for |: enable `|, from `", 2)[0]);
        }
        return invalidRequest("The body is not valid JSON: " + failure.getMessage());
    }

    private static String path(JsonMappingException failure) {
        return failure.getPath().stream()
                .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                .collect(Collectors.joining())
                .substring(1);
    }

    private static String expected(@Nullable Class<?> type) {
        if (type == null) {
            return "of another type";
        }
        if (type.isEnum()) {
            return "one of " + Json.write(type.getEnumConstants());
        }
        if (Collection.class.isAssignableFrom(type)) {
            return "a list";
        }
        return switch (type.getSimpleName()) {
            case "String" -> "a string";
            case "Integer", "int", "Long", "long" -> "a whole number";
            case "Double", "double" -> "a number";
            case "Boolean", "boolean" -> "true or false";
            default -> "an object";
        };
    }
}
