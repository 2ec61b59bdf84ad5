package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What the tests of training's options share. Each runs on the CPU and, in a subclass, on the GPU. */
abstract class Training {
    final TestService service = TestService.shared();

    String device() {
        return "cpu";
    }

    /** XGBoost refuses two workers on one GPU. */
    int workers() {
        return device().equals("cpu") ? 2 : 1;
    }

    void assumeTwoWorkers() {
        assumeTrue(workers() == 2, "One GPU takes one worker");
    }

    String request(String dataset, String more) {
        return TestService.request(dataset, "`device`: `" + device() + (more.isEmpty() ? "`" : "`, ") + more);
    }

    JsonNode train(String dataset, String more) {
        JsonNode result = service.train(request(dataset, more));
        assertThat(result.path("device").asText()).isEqualTo(device());
        return result;
    }

    /** The detail of a 400 at submission. */
    String refusal(String dataset, String more) {
        return body(service.send("POST", "/api/v1/jobs", request(dataset, more)), 400)
                .path("detail")
                .asText();
    }

    /** A dataset of several files, which workers can share. */
    String files(String... csvs) {
        try {
            String name = TestService.freshName();
            Path folder = Files.createDirectory(service.files().resolve(name));
            for (int i = 0; i < csvs.length; i++) {
                Files.writeString(folder.resolve(i + ".csv"), csvs[i]);
            }
            body(
                    service.send(
                            "PUT", "/api/v1/datasets/" + name, Json.write(Map.of("uris", List.of(folder.toUri())))),
                    201);
            return name;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String version(JsonNode result) {
        return result.path("model").asText() + "@" + result.path("version");
    }

    JsonNode describe(String reference) {
        return body(service.get("/api/v1/models/" + reference), 200);
    }

    JsonNode predict(String reference, String csv) {
        return body(
                service.send("POST", "/api/v1/models/" + reference + "/predict", "text/csv", csv.getBytes(UTF_8)), 200);
    }

    JsonNode explain(String reference, String csv) {
        return body(
                service.send("POST", "/api/v1/models/" + reference + "/explain", "text/csv", csv.getBytes(UTF_8)), 200);
    }

    byte[] export(String reference, String format) {
        return service.get("/api/v1/models/" + reference + "/export?format=" + format)
                .statusCode(200)
                .extract()
                .asByteArray();
    }

    /** The result of a {@code score} job. */
    JsonNode score(String reference, String dataset, String more) {
        return service.train(TestService.json(
                "{`type`: `score`, `model`: `%s`, `dataset`: `%s`, `device`: `%s`, `output`: {`dataset`: `%s`}%s}"
                        .formatted(reference, dataset, device(), TestService.freshName(), more)));
    }

    /** The first rows of a dataset, up to 1,000. */
    List<JsonNode> firstRows(String dataset) {
        return body(service.get("/api/v1/datasets/" + dataset + "/rows?limit=1000"), 200)
                .path("rows")
                .valueStream()
                .toList();
    }

    /** The metrics of each round of an ended job. */
    List<JsonNode> rounds(String job) {
        return service.get(job + "/events")
                .extract()
                .asString()
                .lines()
                .filter(line -> line.startsWith("data:") && line.contains("\"round\":"))
                .map(line -> Json.read(line.substring(5), JsonNode.class).path("metrics"))
                .toList();
    }

    static double metric(JsonNode result, String partAndName) {
        return result.at("/metrics/" + partAndName).asDouble(Double.NaN);
    }
}
