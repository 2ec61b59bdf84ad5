package dev.coppice.service.ranks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Trains on several ranks of a service, and holds the results against those of one. */
final class Ranks {
    private static final int PARTS = 6;

    private final TestService service;
    private final String device;
    private final Map<String, JsonNode> alone = new HashMap<>();

    /** {@link RankRequest#csv} in six files, which two or three ranks share equally and in order. */
    final String spread;

    /** The same rows in one small file, which only one rank reads. */
    final String whole;

    Ranks(TestService service, String device) {
        this.service = service;
        this.device = device;
        whole = service.upload(RankRequest.csv(0, PARTS));
        spread = TestService.freshName();
        try {
            Path folder = Files.createDirectory(service.files().resolve(spread));
            for (int part = 0; part < PARTS; part++) {
                Files.writeString(folder.resolve(part + ".csv"), RankRequest.csv(part, 1));
            }
            service.send("PUT", "/api/v1/datasets/" + spread, Json.write(Map.of("uris", List.of(folder.toUri()))))
                    .statusCode(201);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A fault among ranks is often a wait that never ends, so the job has a time limit. */
    String request(String dataset, String fields, int ranks) {
        return TestService.request(
                dataset, "%s, `device`: `%s`, `workers`: %d, `timeoutSeconds`: 60".formatted(fields, device, ranks));
    }

    /** A job fails unless all its ranks end with the same model, byte for byte. */
    JsonNode train(String dataset, String fields, int ranks) {
        JsonNode result = resultOf(service.submit(request(dataset, fields, ranks)));
        assertThat(result.path("workers").asInt()).isEqualTo(ranks);
        return result;
    }

    /** Of a job that must succeed at its first attempt. */
    JsonNode resultOf(String path) {
        JsonNode job = service.awaitEnd(path);
        assertThat(job.path("state").asText() + " at attempt " + job.path("attempts"))
                .as(() -> job + "\n" + service.get(path + "/logs").extract().asString())
                .isEqualTo("succeeded at attempt 1");
        assertThat(job.at("/result/device").asText()).isEqualTo(device);
        return job.path("result");
    }

    /** Trains the request on so many ranks, which must count the same rows as one, and measure about the same. */
    JsonNode agree(String dataset, RankRequest request, int ranks) {
        JsonNode one = alone.computeIfAbsent(dataset + request.fields(), _ -> train(dataset, request.fields(), 1));
        JsonNode several = train(dataset, request.fields(), ranks);
        assertThat(several.path("rows")).isEqualTo(one.path("rows"));
        assertSameMetrics(several, one, request.percent());
        return several;
    }

    static void assertSameMetrics(JsonNode result, JsonNode expected, double percent) {
        assertThat(expected.path("metrics")).isNotEmpty();
        expected.path("metrics")
                .forEachEntry((part, metrics) -> metrics.forEachEntry((name, value) -> {
                    assertThat(result.path("metrics").path(part).path(name).asDouble(Double.NaN))
                            .as("%s %s", part, name)
                            .isCloseTo(value.asDouble(), withinPercentage(percent));
                }));
    }
}
