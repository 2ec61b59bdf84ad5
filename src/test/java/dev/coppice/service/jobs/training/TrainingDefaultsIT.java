package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.texts;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.jobs.Transforms;
import dev.coppice.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a training request leaves unsaid is settled safely, or refused. */
class TrainingDefaultsIT extends Training {
    private static String table(String header, IntFunction<String> row) {
        return IntStream.range(0, 200).mapToObj(row).collect(joining("\n", header + "\n", "\n"));
    }

    @Test
    void idsIndexesAndTheLabelsSourcesAreNoDefaultFeatures() {
        String dataset = service.upload(table(
                ",OrderId,ticket,token,account,area,tip,fare",
                i -> "%d,%d,%d,u%x,%d,%d,%d,%d"
                        .formatted(
                                i % 100,
                                7 * i,
                                1000 + (i * 37) % 200,
                                i * 7919,
                                100_000_000 + i * 4_000_003,
                                500 + i * i,
                                i % 5,
                                10 + i % 7)));
        String steps = "`rounds`: 1, `steps`: [{`derive`: {`y`: `tip / fare`, `echo`: `fare - tip`}}]";

        JsonNode result = train(dataset, steps);

        assertThat(texts(result.path("features"))).containsExactly("area");
        for (String column : List.of("column0", "OrderId", "ticket", "token", "account", "tip", "fare", "echo")) {
            assertThat(texts(result.path("warnings")))
                    .anyMatch(warning -> warning.startsWith("Column '" + column + "' was left out: "));
        }
        assertThat(texts(train(dataset, steps + ", `features`: [`OrderId`, `token`, `tip`]")
                        .path("features")))
                .containsExactly("OrderId", "token", "tip");
        assertThat(refusal(dataset, steps + ", `params`: {`monotone_constraints`: [1, 0]}"))
                .contains("positions", "'features'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    `label`: `fare`                                                     | the label
    `label`: `fare`, `onMissingLabel`: `drop`                           | the label
    `steps`: [{`filter`: `fare > 0`}]                                   | a filter
    `steps`: [{`dropMissing`: {`columns`: [`fare`]}}]                   | a filter
    `validation`: {`where`: `fare > 3`}                                 | the validation split
    `validation`: {`groupBy`: `fare`}                                   | the validation split
    """)
    void filesThatLackAColumnThatChoosesRowsAreNamed(String options, String reader) {
        String dataset = files(
                table("x,fare,y", i -> i % 9 + ",2.5," + i % 4), table("x,fares,y", i -> i % 9 + ",3.5," + i % 4));

        assertThat(refusal(dataset, options))
                .contains("1 of 2 files lack the column 'fare'", reader, "1.csv", "Did you mean 'fares'?");
    }

    @Test
    void aColumnThatTheStepsProvideForMayBeAbsent() {
        String dataset = files(
                table("x,fare,y", i -> i % 9 + ",2.5," + i % 4), table("x,fares,y", i -> i % 9 + ",3.5," + i % 4));

        assertThat(train(
                                dataset,
                                "`rounds`: 1, `steps`: [{`filter`: `coalesce(fare, fares) > 0 AND (fare IS NULL OR fare < 9)`}]")
                        .at("/rows/kept")
                        .asInt())
                .isEqualTo(400);
        assertThat(Transforms.refusal(
                        service,
                        Transforms.request(dataset, "`steps`: [{`filter`: `fare > 0`}]"),
                        400,
                        "unknown_column"))
                .contains("1.csv");
    }

    @Test
    void validationAndTestRowsMayNotBeTheTrainingFiles() throws IOException {
        String dataset = files(Tables.prices(50), Tables.prices(60));
        Path link = Files.createSymbolicLink(
                service.files().resolve(freshName() + ".csv"),
                service.files().resolve(dataset).resolve("1.csv"));
        String twin = freshName();
        service.send("PUT", "/api/v1/datasets/" + twin, Json.write(Map.of("uris", List.of(link.toUri()))))
                .statusCode(201);

        assertThat(refusal(dataset, "`validation`: {`dataset`: `" + dataset + "`}"))
                .contains("validation dataset shares 2 file(s) with the training dataset");
        assertThat(refusal(dataset, "`test`: `" + twin + "`"))
                .contains("test dataset shares 1 file(s) with the training dataset");
        assertThat(refusal(
                        service.upload(Tables.prices(70)),
                        "`validation`: {`dataset`: `" + dataset + "`}, `test`: `" + twin + "`"))
                .contains("with the validation dataset");
    }

    @Test
    void aContinuationKeepsItsParentsWeightsSplitAndLabel() {
        String dataset = service.upload(Tables.prices(300));
        String own = "`weight`: `shop`, `validation`: {`fraction`: 0.4, `seed`: 5}";
        JsonNode parent = train(dataset, "`rounds`: 2, " + own);
        String next = "`rounds`: 2, `continueFrom`: `" + version(parent) + "`";

        JsonNode inherited = train(dataset, next);

        assertThat(inherited.path("rows")).isEqualTo(parent.path("rows"));
        assertThat(inherited.path("metrics"))
                .isEqualTo(train(dataset, next + ", " + own).path("metrics"))
                .isNotEqualTo(train(dataset, next + ", `weight`: ``").path("metrics"));
        assertThat(refusal(dataset, next + ", `label`: `shop`")).contains("it predicts 'y'", "'shop'");
    }

    @Test
    void aContinuationPinsItsParentsValidationDataset() {
        JsonNode parent = train(
                service.upload(Tables.prices(100)),
                "`rounds`: 1, `validation`: {`dataset`: `" + service.upload(Tables.prices(33)) + "`}");

        JsonNode rows = train(
                        service.upload(Tables.prices(120)), "`rounds`: 1, `continueFrom`: `" + version(parent) + "`")
                .path("rows");

        assertThat(List.of(rows.path("train").asInt(), rows.path("validation").asInt()))
                .containsExactly(120, 33);
    }

    @Test
    void aScoreJobSaysWhyItHasNoMetrics() {
        JsonNode model = train(service.upload(Tables.csv(100, (x, _, _) -> x > 5 ? "high" : "low")), "`rounds`: 1");

        JsonNode result =
                service.train(json("{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `%s`}}"
                        .formatted(
                                service.upload(Tables.csv(20, (x, _, _) -> x > 5 ? "HIGH" : "LOW")),
                                version(model),
                                freshName())));

        assertThat(result.path("metrics")).isEmpty();
        assertThat(texts(result.path("warnings")))
                .singleElement()
                .asString()
                .contains("no metrics", "'y'", "high, low");
    }

    @Test
    @Tag("long")
    void fiveThousandColumnsWork() {
        Random random = new Random(1);
        String header = IntStream.range(0, 5000).mapToObj(i -> "c" + i).collect(joining(",", "", ",y"));
        String csv = table(
                header,
                _ -> random.ints(5001, 0, 90).mapToObj(Integer::toString).collect(joining(",")));
        String dataset = service.upload(csv);

        JsonNode result = train(dataset, "`rounds`: 1, `params`: {`max_depth`: 2}");

        assertThat(result.path("features")).hasSize(5000);
        assertThat(body(service.get("/api/v1/datasets/" + dataset + "/rows"), 200)
                        .at("/rows/19"))
                .hasSize(5001);
        assertThat(predict(version(result), csv).path("predictions")).hasSize(200);
    }
}
