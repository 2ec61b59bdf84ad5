package dev.coppice.service.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.StoredRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names in a job's request. It reads the JSON and checks nothing, so it works for a request of any release. */
public final class RequestNames {
    private static final Pattern NUMBERED = Pattern.compile("([^@]+)@(\\d{1,9})");

    private final JsonNode request;

    /** The request itself, or the training that it runs many times. */
    private final JsonNode work;

    private final boolean trains;

    public RequestNames(String json) {
        request = Json.read(json, JsonNode.class);
        work = request.path("train").isObject() ? request.path("train") : request;
        trains = request.has("train") || type().equals("train");
    }

    public RequestNames(StoredRequest request) {
        this(Json.write(request));
    }

    public String type() {
        return request.path("type").asText();
    }

    /** The datasets that its own fields and its joins read. Only what a job has pinned is sure to be complete. */
    List<String> datasetsRead() {
        return Stream.concat(
                        texts("/dataset", "/validation/dataset", "/test/dataset"),
                        work.path("steps")
                                .valueStream()
                                .flatMap(step -> Stream.ofNullable(
                                        step.at("/join/dataset").textValue())))
                .distinct()
                .toList();
    }

    /** What the job reads a dataset for. */
    String role(String dataset) {
        return Stream.of("/dataset", "/validation/dataset", "/test/dataset")
                .filter(field -> dataset.equals(work.at(field).textValue()))
                .map(field -> field.substring(1).replace("/dataset", ""))
                .findFirst()
                .orElse("step");
    }

    String modelRole() {
        return trains ? "continueFrom" : "model";
    }

    List<String> datasetsWritten() {
        return texts("/output/dataset", "/validation/output/dataset").toList();
    }

    /** The references to the versions that it uses. */
    public List<String> modelsRead() {
        return Stream.concat(
                        texts(trains ? "/continueFrom" : "/model"),
                        work.path("models").valueStream().map(JsonNode::asText))
                .toList();
    }

    /** The version that a reference such as {@code fare@3} names by its number. */
    public static Optional<ArtifactId> numbered(ArtifactId.Kind kind, String reference) {
        Matcher parts = NUMBERED.matcher(reference);
        return parts.matches()
                ? Optional.of(new ArtifactId(kind, parts.group(1), Long.parseLong(parts.group(2))))
                : Optional.empty();
    }

    /** The datasets that it reads or writes. */
    public List<String> datasets() {
        return Stream.concat(datasetsRead().stream(), datasetsWritten().stream())
                .toList();
    }

    /** The models that it reads or writes, without their versions. */
    public List<String> models() {
        return names(Stream.concat(modelsRead().stream(), texts("/model")));
    }

    List<String> pipelines() {
        return names(texts("/pipeline", "/savePipeline"));
    }

    Map<String, String> tags() {
        Map<String, String> tags = new LinkedHashMap<>();
        request.path("tags").forEachEntry((name, value) -> tags.put(name, value.asText()));
        return tags;
    }

    private static List<String> names(Stream<String> references) {
        return references.map(reference -> reference.split("@", 2)[0]).toList();
    }

    private Stream<String> texts(String... fields) {
        return Stream.of(fields)
                .flatMap(field -> Stream.ofNullable(work.at(field).textValue()));
    }
}
