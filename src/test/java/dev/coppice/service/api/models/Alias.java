package dev.coppice.service.api.models;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.api.predictions.Inference;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLConnection;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The default alias of a model, and the calls that tests make on it. Bodies have backticks as quotes. */
public record Alias(TestService service, String model) {
    private static final String ROW = json("{`rows`: [{`a`: 1, `b`: 1}]}");

    /** A new model whose version n is {@link Tables#stump} of 10 n. */
    public static Alias ofStumps(TestService service, int versions) {
        String model = service.importModel(Tables.stump(10));
        for (int version = 2; version <= versions; version++) {
            service.importVersion(model, Tables.stump(10 * version)).statusCode(201);
        }
        return new Alias(service, model);
    }

    String modelPath() {
        return "/api/v1/models/" + model;
    }

    String path() {
        return modelPath() + "/aliases/default";
    }

    public ValidatableResponse put(String fields) {
        return service.send("PUT", path(), json("{" + fields + "}"));
    }

    public JsonNode point(String fields) {
        return body(put(fields), 200);
    }

    public JsonNode get(String below) {
        return body(service.get(path() + below), 200);
    }

    public void log(String fields) {
        body(service.send("PUT", path() + "/log", json("{" + fields + "}")), 200);
    }

    public JsonNode flush() {
        return body(service.send("POST", path() + "/log/flush", ""), 200);
    }

    public String logDataset() {
        return model + "-default-log";
    }

    public ValidatableResponse rollBack(String query) {
        return service.send("POST", path() + "/rollback" + query, "");
    }

    /** The version of a stump that predicts for each of so many routing keys. */
    public List<Integer> versionsFor(int keys) {
        return versions(modelPath() + "/predict", ROW, keys, i -> "user-" + i);
    }

    List<Integer> versionsWithoutKeys(int requests) {
        return versions(modelPath() + "/predict", ROW, requests, _ -> "");
    }

    /** The version that answers each request. It uses a plain connection, since RestAssured takes milliseconds a call. */
    List<Integer> versions(String route, String body, int requests, IntFunction<String> key) {
        return IntStream.range(0, requests)
                .mapToObj(i -> version(route, body, key.apply(i)))
                .toList();
    }

    private int version(String route, String body, String key) {
        try {
            URLConnection call = service.process().base().resolve(route).toURL().openConnection();
            call.setRequestProperty("Content-Type", "application/json");
            if (!key.isEmpty()) {
                call.setRequestProperty(Inference.ROUTING_KEY, key);
            }
            call.setDoOutput(true);
            call.getOutputStream().write(body.getBytes(UTF_8));
            try (InputStream in = call.getInputStream()) {
                JsonNode answer = Json.read(new String(in.readAllBytes(), UTF_8), JsonNode.class);
                return answer.path(answer.has("version") ? "version" : "model_version")
                        .asInt();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
