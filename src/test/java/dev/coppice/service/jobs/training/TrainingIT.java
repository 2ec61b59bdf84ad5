package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What train jobs make of their rows. */
class TrainingIT {
    private static final String BLUE_AT_4 = "{`x`: 4, `colour`: `blue`, `shop`: 1}";

    private final TestService service = TestService.shared();

    @Test
    void regressesWithNothingButTheDefaults() {
        JsonNode result = service.train(request(service.upload(Tables.prices(3000)), ""));
        assertThat(texts(result.path("features"))).containsExactly("x", "colour", "shop");
        assertThat(result.path("rounds").asInt()).isEqualTo(100);
        assertThat(result.at("/params/objective").asText()).isEqualTo("reg:squarederror");
        assertThat(result.at("/rows/validation").asInt()).isBetween(240, 360);
        assertThat(result.at("/metrics/validation/mae").asDouble()).isBetween(0.05, 0.2);
        assertThat(result.at("/metrics/validation/rmse").asDouble()).isBetween(0.05, 0.25);

        JsonNode answer = service.predict(
                result.path("model").asText(),
                BLUE_AT_4 + ", {`x`: 4, `colour`: `mauve`, `shop`: 1}, {`x`: 4, `colour`: null, `shop`: 1}");
        double[] predictions = numbers(answer.path("predictions"));
        assertThat(predictions[0]).isCloseTo(24, within(0.4));
        assertThat(predictions[1]).as("an unseen category is missing").isEqualTo(predictions[2]);
        assertThat(answer.has("labels")).isFalse();
    }

    @Test
    void classifiesAStringLabelByItsPositiveClassAndThreshold() {
        String dataset = service.upload(Tables.csv(4000, (x, _, noise) -> noise.nextDouble() < x / 10 ? "yes" : "no"));
        String options = "`features`: [`x`], `rounds`: 20, `params`: {`max_depth`: 2, `eval_metric`: `auc`}";
        JsonNode plain = service.train(request(dataset, options));
        JsonNode flipped = service.train(request(dataset, options + ", `positiveClass`: `no`, `threshold`: 0.1"));
        assertThat(plain.at("/metrics/validation/auc").asDouble()).isBetween(0.75, 0.9);

        JsonNode yes = service.predict(plain.path("model").asText(), "{`x`: 7.5}, {`x`: 2}");
        JsonNode no = service.predict(flipped.path("model").asText(), "{`x`: 7.5}, {`x`: 2}");
        assertThat(texts(yes.path("classes"))).containsExactly("no", "yes").isEqualTo(texts(no.path("classes")));
        assertThat(yes.at("/predictions/0").asDouble()).isCloseTo(0.75, within(0.1));
        assertThat(no.at("/predictions/0").asDouble()).isCloseTo(0.25, within(0.1));
        assertThat(texts(yes.path("labels"))).containsExactly("yes", "no");
        assertThat(texts(no.path("labels"))).containsExactly("no", "no");

        JsonNode margin = service.send(
                        "POST",
                        "/api/v1/models/" + plain.path("model").asText() + "/predict?output=margin",
                        "{\"rows\": [{\"x\": 2}]}")
                .extract()
                .as(JsonNode.class);
        assertThat(1 / (1 + Math.exp(-margin.at("/predictions/0").asDouble())))
                .isCloseTo(yes.at("/predictions/1").asDouble(), within(1e-6));
        assertThat(texts(margin.path("labels"))).containsExactly("no");
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "false, true"})
    void classifiesZeroOrOneAndBooleans(String low, String high) {
        String dataset = service.upload(Tables.csv(500, (x, _, _) -> x > 5 ? high : low));
        JsonNode result = service.train(request(dataset, "`rounds`: 5"));
        JsonNode answer = service.predict(result.path("model").asText(), BLUE_AT_4);
        assertThat(answer.path("classes")).hasToString("[" + low + "," + high + "]");
        assertThat(answer.path("labels")).hasToString("[" + low + "]");
    }

    @Test
    void sortsNumberedClassesByValue() {
        String dataset = service.upload(
                Tables.csv(600, (_, colour, _) -> List.of(10, 2, 7).get(Tables.COLOURS.indexOf(colour))));
        JsonNode result = service.train(request(dataset, "`rounds`: 10, `params`: {`objective`: `multi:softmax`}"));
        assertThat(result.at("/params/num_class").asInt()).isEqualTo(3);
        JsonNode answer = service.predict(result.path("model").asText(), BLUE_AT_4);
        assertThat(answer.path("classes")).hasToString("[2,7,10]");
        assertThat(answer.path("labels")).hasToString("[7]");
        assertThat(Arrays.stream(numbers(answer.at("/predictions/0"))).sum()).isCloseTo(1, within(1e-6));
    }

    @Test
    void codesIntegerCategoriesAndLeavesOutWhatIsExcluded() {
        JsonNode result = service.train(request(
                service.upload(Tables.prices(500)), "`rounds`: 2, `categorical`: [`SHOP`], `exclude`: [`col*`]"));
        JsonNode features = body(
                        service.get("/api/v1/models/" + result.path("model").asText()), 200)
                .path("features");
        assertThat(features.findValuesAsText("name")).containsExactly("x", "shop");
        assertThat(texts(features.at("/1/categories"))).hasSize(20).startsWith("0", "1", "2");
    }

    @Test
    void keepsGroupsTogetherAndSavesTheHeldOutRows() {
        String output = TestService.freshName();
        JsonNode result = service.train(request(
                service.upload(Tables.prices(2000)),
                "`validation`: {`fraction`: 0.3, `seed`: 7, `groupBy`: `shop`, `output`: {`dataset`: `" + output
                        + "`}}"));
        assertThat(texts(result.path("features"))).containsExactly("x", "colour");

        JsonNode heldOut = body(service.get("/api/v1/datasets/" + output + "/rows?limit=2000"), 200);
        assertThat(heldOut.path("rows")).hasSize(result.at("/rows/validation").asInt());
        assertThat(heldOut.findValuesAsText("shop").stream()
                        .collect(Collectors.groupingBy(shop -> shop, Collectors.counting()))
                        .values())
                .containsOnly(100L);
        JsonNode served = body(
                service.send(
                        "POST", "/api/v1/models/" + result.path("model").asText() + "/predict", heldOut.toString()),
                200);
        double mae = IntStream.range(0, heldOut.path("rows").size())
                .mapToDouble(row -> Math.abs(served.path("predictions").get(row).asDouble()
                        - heldOut.path("rows").get(row).path("y").asDouble()))
                .average()
                .orElseThrow();
        assertThat(mae).isCloseTo(result.at("/metrics/validation/mae").asDouble(), within(1e-5));
    }

    @Test
    void validatesOnAnotherDataset() {
        String shifted = service.upload(Tables.csv(200, (x, colour, _) -> x + 10 * Tables.COLOURS.indexOf(colour) + 3));
        JsonNode result = service.train(
                request(service.upload(Tables.prices(2000)), "`validation`: {`dataset`: `" + shifted + "`}"));
        assertThat(result.at("/rows/read").asInt()).isEqualTo(2000);
        assertThat(result.at("/rows/train").asInt()).isEqualTo(2000);
        assertThat(result.at("/rows/validation").asInt()).isEqualTo(200);
        assertThat(result.at("/metrics/validation/mae").asDouble()).isCloseTo(3, within(0.1));
    }

    @Test
    void reportsTrainingMetricsWhenNothingIsHeldOut() {
        JsonNode result = service.train(request(service.upload(Tables.prices(300)), "`validation`: {`fraction`: 0}"));
        assertThat(result.at("/rows/train").asInt()).isEqualTo(300);
        assertThat(result.path("metrics").fieldNames()).toIterable().containsExactly("train");
    }

    @Test
    void stopsEarlyAndServesTheBestRound() {
        String dataset = service.upload(Tables.csv(1500, (x, _, noise) -> x + 3 * noise.nextGaussian()));
        String job = service.submit(request(dataset, "`rounds`: 500, `earlyStoppingRounds`: 5"));
        JsonNode result = service.awaitEnd(job).path("result");
        List<Double> curve = service.get(job + "/events")
                .extract()
                .asString()
                .lines()
                .filter(line -> line.startsWith("data:") && line.contains("\"round\":"))
                .map(line -> Json.read(line.substring(5), JsonNode.class)
                        .at("/metrics/rmse")
                        .asDouble())
                .toList();
        int best = curve.indexOf(Collections.min(curve));
        assertThat(curve).hasSize(best + 6).hasSizeLessThan(100);
        assertThat(result.path("bestIteration").asInt()).isEqualTo(best);
        assertThat(result.at("/metrics/validation/rmse").asDouble()).isCloseTo(curve.get(best), within(1e-5));
        assertThat(body(service.get("/api/v1/models/" + result.path("model").asText()), 200)
                        .path("trees")
                        .asInt())
                .isEqualTo(best + 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "`booster`: `dart`, `rate_drop`: 0.1",
                "`objective`: `reg:absoluteerror`, `eval_metric`: [`mae`, `rmse`]",
                "`objective`: `reg:tweedie`, `max_bin`: 64",
                "`grow_policy`: `lossguide`, `max_leaves`: 20, `max_depth`: 0, `num_parallel_tree`: 2, `subsample`: 0.8",
                "`monotone_constraints`: [1, 0, 0], `interaction_constraints`: [[0], [1, 2]]"
            })
    void servesWhatXgboostItselfMeasured(String params) {
        String output = TestService.freshName();
        String dataset = service.upload(Tables.csv(800, (x, colour, _) -> 1 + x + colour.length()));
        JsonNode result = service.train(request(
                dataset, "`rounds`: 15, `params`: {" + params + "}, `validation`: {`output`: `" + output + "`}"));
        JsonNode rows = body(service.get("/api/v1/datasets/" + output + "/rows?limit=800"), 200);
        double[] served = numbers(body(
                        service.send(
                                "POST",
                                "/api/v1/models/" + result.path("model").asText() + "/predict",
                                rows.toString()),
                        200)
                .path("predictions"));
        double mae = IntStream.range(0, served.length)
                .mapToDouble(row -> Math.abs(
                        served[row] - rows.path("rows").get(row).path("y").asDouble()))
                .average()
                .orElseThrow();
        assertThat(mae).isCloseTo(result.at("/metrics/validation/mae").asDouble(), within(1e-5));
    }

    @Test
    void predictsSeveralQuantiles() {
        String dataset = service.upload(Tables.csv(3000, (x, _, noise) -> x + noise.nextGaussian()));
        JsonNode result = service.train(
                request(
                        dataset,
                        "`features`: [`x`], `params`: {`objective`: `reg:quantileerror`, `quantile_alpha`: [0.1, 0.9], `max_depth`: 2}"));
        assertThat(numbers(service.predict(result.path("model").asText(), "{`x`: 5}")
                        .at("/predictions/0")))
                .containsExactly(new double[] {3.72, 6.28}, within(0.7));
    }

    @Test
    void twoWorkersUseTheRowsOfOneEvenIfOneHasNone() throws IOException {
        Path folder = Files.createDirectory(service.files().resolve(TestService.freshName()));
        Files.writeString(folder.resolve("a.csv"), Tables.prices(1500));
        Files.writeString(folder.resolve("b.csv"), Tables.prices(1400));
        String twoFiles = TestService.freshName();
        service.send("PUT", "/api/v1/datasets/" + twoFiles, Json.write(Map.of("uris", List.of(folder.toUri()))))
                .statusCode(201);

        for (String dataset : List.of(twoFiles, service.upload(Tables.prices(1000)))) {
            JsonNode one = service.train(request(dataset, "`rounds`: 30, `device`: `cpu`"));
            JsonNode two = service.train(request(dataset, "`rounds`: 30, `workers`: 2"));
            assertThat(two.path("workers").asInt()).isEqualTo(2);
            assertThat(two.path("rows")).isEqualTo(one.path("rows"));
            assertThat(two.at("/metrics/validation/mae").asDouble())
                    .isCloseTo(one.at("/metrics/validation/mae").asDouble(), within(0.03));
        }
    }

    @Test
    void aWorkerThatFailsStopsTheOther() throws IOException {
        Path folder = Files.createDirectory(service.files().resolve(TestService.freshName()));
        Files.writeString(folder.resolve("a.csv"), Tables.prices(100));
        Files.writeString(folder.resolve("b.csv"), Tables.prices(110));
        String dataset = TestService.freshName();
        service.send("PUT", "/api/v1/datasets/" + dataset, Json.write(Map.of("uris", List.of(folder.toUri()))))
                .statusCode(201);
        Files.writeString(folder.resolve("b.csv"), Tables.prices(120));
        assertThat(service.failure(
                        request(
                                dataset,
                                "`workers`: 2, `features`: [`x`], `params`: {`objective`: `reg:squarederror`}"),
                        "file_changed"))
                .contains("b.csv", "Register the dataset again");
    }

    @Test
    void aMissingLabelFailsTheJobUnlessItIsDropped() {
        String dataset = service.upload(Tables.prices(200) + "1,red,1,\n2,red,2,\n");
        assertThat(service.failure(request(dataset, ""), "invalid_data"))
                .isEqualTo(
                        "Cannot train: the label 'y' is missing in 2 row(s). Set 'onMissingLabel' to 'drop' to leave them out.");
        JsonNode rows = service.train(request(dataset, "`rounds`: 2, `onMissingLabel`: `drop`"))
                .path("rows");
        assertThat(rows.path("missingLabel").asInt()).isEqualTo(2);
        assertThat(rows.path("train").asInt() + rows.path("validation").asInt()).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `steps`: [{`filter`: `x > 99`}]                              | invalid_data    | 100 were read, 0 passed the steps
            `validation`: {`where`: `x > 99`}                            | invalid_data    | 'validation' gives no rows
            `label`: `colour`, `params`: {`objective`: `binary:logistic`} | invalid_data    | 'colour' has 3 classes
            `label`: `colour`, `params`: {`num_class`: 4}                | invalid_data    | num_class is 4, but 'colour' has 3
            `label`: `colour`, `steps`: [{`filter`: `colour = 'red'`}]   | invalid_data    | is 'red' in every row
            `threshold`: 0.3                                             | invalid_request | for a binary classifier
            `params`: {`objective`: `reg:logistic`}                      | training_failed | label must be in
            """)
    void saysWhyTheRowsAllowNoTraining(String options, String code, String detail) {
        assertThat(service.failure(request(service.upload(Tables.prices(100)), options), code))
                .contains(detail);
    }

    @Test
    void warnsOfIdsLeaksAndTimestamps() {
        String csv = IntStream.range(0, 400)
                .mapToObj(i -> "%d,u%d,2020-01-01 00:00:00,%d.5,%d.25".formatted(i, i, i * 37 % 101, i * 37 % 101))
                .collect(Collectors.joining("\n", "order_id,user,at,total,y\n", "\n"));
        List<String> warnings =
                texts(service.train(request(service.upload(csv), "`rounds`: 5, `features`: [`order_id`, `total`]"))
                        .path("warnings"));
        assertThat(texts(service.train(request(service.upload(csv), "`rounds`: 1"))
                                .path("warnings"))
                        .getFirst())
                .startsWith("Column 'at' is a timestamp");
        assertThat(warnings).hasSize(2);
        assertThat(warnings.get(0)).startsWith("Feature 'order_id' looks like an id");
        assertThat(warnings.get(1)).startsWith("Feature 'total' takes").contains("leak");
        assertThat(texts(service.train(request(service.upload(csv), "`rounds`: 1, `features`: [`user`]"))
                        .path("warnings")))
                .singleElement()
                .asString()
                .startsWith("Feature 'user' looks like an id");
    }

    @Test
    void takesTheParametersOfAnOldNotebook() {
        JsonNode result = service.train(
                request(
                        service.upload(Tables.prices(200)),
                        "`features`: [`x`], `params`: {`tree_method`: `gpu_hist`, `n_estimators`: 7, `silent`: true, `gpu_id`: 0, `eta`: 0.2, `gamma`: null}"));
        assertThat(result.path("rounds").asInt()).isEqualTo(7);
        assertThat(result.path("params"))
                .hasToString(TestService.json("{`tree_method`:`hist`,`eta`:0.2,`objective`:`reg:squarederror`}"));
        assertThat(result.path("warnings")).hasSize(4);
    }

    @Test
    void aWorkerWithNoRowsSamplesAsTheOthersDo() {
        String dataset = service.upload(Tables.prices(2000));
        String sampling =
                "`params`: {`subsample`: 0.7, `colsample_bytree`: 0.7, `max_depth`: 8}, `rounds`: 60, `workers`: ";
        JsonNode one = service.train(request(dataset, sampling + 1));
        JsonNode two = service.train(request(dataset, sampling + 2));

        assertThat(two.path("rows")).isEqualTo(one.path("rows"));
        assertThat(two.at("/metrics/validation/rmse").asDouble())
                .isCloseTo(one.at("/metrics/validation/rmse").asDouble(), within(0.05));
    }
}
