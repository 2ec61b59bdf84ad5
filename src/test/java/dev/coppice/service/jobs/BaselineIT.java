package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A baseline from a dataset. Its own rows, sent as traffic, must fall into its bins as they did in the job. */
class BaselineIT {
    private final TestService service = TestService.shared();

    private static String baseline(String dataset, String model) {
        return json("{`type`: `baseline`, `dataset`: `%s`, `model`: `%s`}".formatted(dataset, model));
    }

    private static String numbers(int rows, int shift) {
        return IntStream.range(0, rows)
                .mapToObj(i -> (i % 100 / 50.0 - 1 + shift) + "," + i % 7)
                .collect(Collectors.joining("\n", "a,b\n", "\n"));
    }

    private JsonNode driftAfter(String model, String csv) {
        service.send("POST", "/api/v1/models/" + model + "/predict", "text/csv", csv.getBytes(UTF_8))
                .statusCode(200);
        return drift(model);
    }

    private JsonNode drift(String model) {
        return body(service.get("/api/v1/models/" + model + "/drift"), 200);
    }

    private static void assertSameShares(JsonNode drift) {
        assertThat(drift.findValues("bins"))
                .isNotEmpty()
                .allSatisfy(bins -> assertThat(bins)
                        .allSatisfy(bin -> assertThat(bin.path("recent").asDouble(-1))
                                .as(bins.toString())
                                .isCloseTo(bin.path("training").asDouble(), within(1e-5))));
    }

    @Test
    void anImportedModelGetsOneAndItsExportKeepsIt() {
        String model = service.importModel(Tables.stump(3));
        String dataset = service.upload(numbers(1000, 0));
        assertThat(drift(model).path("status").asText()).isEqualTo("noBaseline");

        assertThat(service.train(baseline(dataset, model)).path("sampledRows").asInt())
                .isEqualTo(1000);
        JsonNode same = driftAfter(model, numbers(1000, 0));
        assertSameShares(same);
        assertThat(same.path("detail").asText())
                .isEqualTo("In the last hour, traffic is like the dataset '" + dataset + "'.");
        assertThat(texts(driftAfter(model, numbers(1000, 5)).path("drifted"))).containsExactly("a");

        String copy = service.importModel(
                service.get("/api/v1/models/" + model + "/export").extract().asByteArray());
        assertThat(driftAfter(copy, numbers(1000, 0)).path("features")).isEqualTo(same.path("features"));

        // Another baseline has other bins, so the counts start again. This one is sampled.
        assertThat(service.train(baseline(service.upload(numbers(100_000, 5)), model))
                        .path("sampledRows")
                        .asInt())
                .isBetween(60_000, 71_000);
        assertThat(drift(model).path("rows").asInt()).isZero();
        assertThat(driftAfter(model, numbers(1000, 5)).path("status").asText()).isEqualTo("stable");
    }

    @Test
    void unseenCategoriesAreNotMissingOnesAndTheTrainingBaselineComesBack() {
        String model = service.train(
                        request(
                                service.upload(Tables.prices(300)),
                                "`rounds`: 2, `label`: `size`, `features`: [`x`, `colour`, `coded`], `steps`: [{`derive`: {`coded`: `colour`, `size`: `CASE WHEN y < 15 THEN 'small' WHEN y < 30 THEN 'medium' ELSE 'large' END`}}, {`categorify`: {`columns`: [`coded`]}}]"))
                .path("model")
                .asText();
        JsonNode trained = drift(model);
        List<String> colours = List.of("red", "mauve", "mauve", "", "blue");
        String rows = IntStream.range(0, 500)
                .mapToObj(i -> i % 9 + "," + colours.get(i % 5))
                .collect(Collectors.joining("\n", "x,colour\n", "\n"));

        service.train(baseline(service.upload(rows), model));
        JsonNode drift = driftAfter(model, rows);
        assertSameShares(drift);
        for (String feature : List.of("/features/1", "/features/2")) {
            assertThat(drift.at(feature + "/unseen/training").asDouble()).isEqualTo(0.4);
            assertThat(drift.at(feature + "/missing/training").asDouble()).isEqualTo(0.2);
        }

        service.delete("/api/v1/models/" + model + "/baseline").statusCode(204);
        assertThat(drift(model).path("features")).isEqualTo(trained.path("features"));
        service.delete("/api/v1/models/" + model + "/baseline").statusCode(404);
    }

    @Test
    void aDatasetThatLacksAnInputIsRefusedAtOnce() {
        String request = baseline(service.upload("a\n1\n"), service.importModel(Tables.stump(3)));

        assertThat(problem(service.send("POST", "/api/v1/jobs", request), 400, "unknown_column"))
                .contains("'b'");
    }
}
