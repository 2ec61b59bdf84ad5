package dev.coppice.lib.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.json.Json;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job's request as the catalog and a model's provenance keep it: the JSON that was accepted, tagged by its
 * {@code type}. Reading it checks nothing, so a stricter check in a later release cannot make an old job or model
 * unreadable. Only {@link #parse} applies today's checks, when the job is about to run.
 */
public final class StoredRequest {
    private final ObjectNode document;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    StoredRequest(ObjectNode document) {
        this.document = document;
    }

    /** {@code request} is one of the job types' request records. */
    public static StoredRequest of(Object request) {
        return Json.read(Json.write(request), StoredRequest.class);
    }

    @JsonValue
    ObjectNode document() {
        return document;
    }

    /** The request as today's record, or the error that its submission would get today. */
    public <T> T parse(Class<T> type) {
        return convert(document, type);
    }

    /** One top-level field as today's type, or null if the request does not have it. */
    public <T> @Nullable T field(String name, Class<T> type) {
        return document.hasNonNull(name) ? convert(document.get(name), type) : null;
    }

    private static <T> T convert(JsonNode node, Class<T> type) {
        try {
            return Json.read(Json.write(node), type);
        } catch (UncheckedIOException e) {
            throw CoppiceException.from(e);
        }
    }

    public String type() {
        return document.path("type").asText();
    }

    public String dataset() {
        return document.path("dataset").asText();
    }

    public @Nullable String label() {
        return document.path("label").textValue();
    }

    /** The one label, or the several. */
    public List<String> labels() {
        return Stream.concat(
                        Stream.ofNullable(label()),
                        document.path("labels").valueStream().map(JsonNode::asText))
                .toList();
    }

    public @Nullable String weight() {
        return document.path("weight").textValue();
    }

    public Map<String, String> tags() {
        Map<String, String> tags = new LinkedHashMap<>();
        document.path("tags").forEachEntry((name, value) -> tags.put(name, value.asText()));
        return tags;
    }

    /** The user's own folder that the job writes to, if it names one. */
    public @Nullable String outputUri() {
        return document.at("/output/uri").textValue();
    }

    public @Nullable String outputConnection() {
        return document.at("/output/connection").textValue();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoredRequest stored && document.equals(stored.document);
    }

    @Override
    public int hashCode() {
        return document.hashCode();
    }
}
