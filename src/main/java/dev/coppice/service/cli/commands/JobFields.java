package dev.coppice.service.cli.commands;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job's request, as a file starts it and options add to it. The service checks the fields. */
final class JobFields {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final ObjectNode request;

    JobFields() {
        this(JSON.createObjectNode());
    }

    private JobFields(ObjectNode request) {
        this.request = request;
    }

    static JobFields read(String file, Shell shell) throws IOException {
        try {
            if (JSON.readTree(LocalFiles.read(file, shell)) instanceof ObjectNode fields) {
                return new JobFields(fields);
            }
            throw new UsageException(file + " must hold a JSON object.");
        } catch (JsonProcessingException e) {
            throw new UsageException("Cannot read %s, at line %d: %s"
                    .formatted(file, e.getLocation().getLineNr(), e.getOriginalMessage()));
        }
    }

    /** Sets a field, unless its option was not given. */
    JobFields set(String field, @Nullable Object value) {
        return setIn(request, field, value);
    }

    /** Sets a field of the object {@code parent}, and keeps that object's other fields. */
    JobFields set(String parent, String field, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        return setIn(
                request.get(parent) instanceof ObjectNode object ? object : request.putObject(parent), field, value);
    }

    private JobFields setIn(ObjectNode object, String field, @Nullable Object value) {
        if (value != null && !List.of().equals(value)) {
            object.set(field, JSON.valueToTree(value));
        }
        return this;
    }

    /** What an option's value stands for: JSON where it is that, as in 0.1 or [1,2], and else text. */
    static JsonNode value(String text) {
        try {
            return text.isBlank() ? TextNode.valueOf(text) : JSON.readTree(text);
        } catch (JsonProcessingException _) {
            return TextNode.valueOf(text);
        }
    }

    String json() {
        return request.toString();
    }
}
