package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keyed steps from end to end: in jobs, in bundles and at predict time. */
class KeyedStepsIT {
    private static final String ENCODE = "{`targetEncode`: {`columns`: `zone`}}";

    private final TestService service = TestService.shared();

    /** What a customer's orders cost depends on the customer's level, on the day's price, and on the zone. */
    private static String orders(int seed, int rows) {
        Random random = new Random(seed);
        StringBuilder csv = new StringBuilder("customer,day,zone,items,y\n");
        for (int row = 0; row < rows; row++) {
            int customer = random.nextInt(22);
            int day = random.nextInt(30);
            int zone = random.nextInt(8);
            int items = random.nextInt(5);
            csv.append("c%d,%d,z%d,%d,%d\n"
                    .formatted(customer, day, zone, items, 10 * (customer % 4) + day / 10 * 7 + 3 * zone + items));
        }
        return csv.toString();
    }

    private static String table(String header, int rows, IntFunction<String> row) {
        return IntStream.range(0, rows).mapToObj(row).collect(Collectors.joining("\n", header + "\n", "\n"));
    }

    private String customers(int count) {
        return service.upload(table("id,level,city", count, i -> "c%d,%d,city %d".formatted(i, i % 4, i % 3)));
    }

    @Test
    void aModelShipsItsTablesAndAnswersAsItsScoreJobDoes() throws IOException {
        String customers = customers(20);
        String prices = service.upload(
                table("customer,from,price", 66, i -> "c%d,%d,%d".formatted(i / 3, i % 3 * 10, i % 3 * 7)));
        String orders = Transforms.register(service, Map.of("a.csv", orders(1, 400), "b.csv", orders(2, 400)));
        String fields = """
                `rounds`: 20, `exclude`: [`customer`, `day`], `workers`: 2, `steps`: [
                {`lookup`: {`dataset`: `%s`, `on`: {`customer`: `id`}}},
                {`lookup`: {`dataset`: `%s`, `on`: `customer`, `time`: {`day`: `from`}, `allowExactMatches`: true}},
                {`groupStats`: {`keys`: `city`, `column`: `items`, `stats`: `mean`}}, %s, {`drop`: `items`}]""".formatted(customers, prices, ENCODE);
        JsonNode result = service.train(request(orders, fields));
        String model = result.path("model").asText();
        service.delete("/api/v1/datasets/" + customers).statusCode(204);

        assertThat(texts(result.path("features")))
                .containsExactly("zone", "level", "city", "price", "items_by_city_mean");
        // The label deviates by 14, and by over 5 without any one of the zone, the level and the price.
        assertThat(result.at("/metrics/validation/rmse").asDouble()).isBetween(1.0, 5.0);
        JsonNode view = body(service.get("/api/v1/models/" + model), 200);
        assertThat(view.path("inputs").findValuesAsText("name")).containsExactly("customer", "day", "zone");
        assertThat(view.findValuesAsText("stage")).hasSize(4).containsOnly("serving");
        assertThat(body(service.get("/v2/models/" + model), 200).path("inputs").findValuesAsText("name"))
                .containsExactly("customer", "day", "zone");

        String rows = orders(3, 300) + "nobody,3,nowhere,1,0\n,,,,0\n";
        String scored = TestService.freshName();
        service.train(ScoreIT.score(service.upload(rows), model, scored, ""));
        String imported = service.importModel(service.get("/api/v1/models/" + model + "/export?format=bundle")
                .statusCode(200)
                .extract()
                .asByteArray());
        assertThat(predict(model, rows))
                .hasSize(302)
                .isEqualTo(floats(ScoreIT.predictions(service, scored)))
                .isEqualTo(predict(imported, rows));
        assertThat(body(
                                service.send(
                                        "POST",
                                        "/api/v1/models/" + model + "/explain",
                                        json("{`rows`: [{`customer`: `c3`, `day`: 25, `zone`: `z1`}]}")),
                                200)
                        .toString())
                .contains("level", "price");
        assertThat(body(service.get("/api/v1/models/" + model + "/drift"), 200).path("drifted"))
                .isEmpty();
        assertThat(TestService.problem(
                        service.get("/api/v1/models/" + model + "/export?format=onnx"), 400, "unsupported_model"))
                .contains("steps[1].lookup looks rows up as of a time");
    }

    /** Each zone has four rows, so an encoding that held a row's own label would explain a quarter of it. */
    @Test
    void categoriesOfPureNoiseGiveNoSkill() {
        Random random = new Random(1);
        String noise = service.upload(table("zone,y", 3000, i -> "z%d,%d".formatted(i % 750, random.nextInt(2))));
        String steps =
                "`steps`: [{`groupStats`: {`keys`: `zone`, `column`: `y`, `stats`: [`mean`, `max`]}}, " + ENCODE + "]";

        JsonNode recipe = service.train(request(noise, "`params`: {}, " + steps));
        JsonNode unchecked = service.train(request(
                noise,
                "`rounds`: 3, `params`: {`max_depth`: 2}, `validation`: {`fraction`: 0}, `features`: [`zone`, `y_*`], "
                        + steps));

        assertThat(recipe.at("/rows/validation").asInt()).isGreaterThan(200);
        assertThat(recipe.at("/recipe/outOfFold").asBoolean()).isFalse();
        assertThat(recipe.at("/metrics/validation/auc").asDouble()).isBetween(0.4, 0.6);
        assertThat(unchecked.at("/metrics/train/auc").asDouble()).isBetween(0.5, 0.57);
        assertThat(body(service.get("/api/v1/models/" + unchecked.path("model").asText() + "/drift"), 200)
                        .path("features")
                        .findValuesAsText("status"))
                .hasSize(3)
                .containsOnly("noBaseline");
    }

    @Test
    void eachClassIsAFeatureInEveryFold() {
        String rows = service.upload(table(
                "zone,y",
                121,
                i -> i == 120
                        ? "z0,rare"
                        : "z%d,%s".formatted(i % 6, List.of("a", "b", "c").get(i % 3))));

        JsonNode result =
                service.train(request(rows, "`rounds`: 5, `validation`: {`folds`: 2}, `steps`: [" + ENCODE + "]"));

        assertThat(texts(result.path("features"))).containsExactly("zone.a", "zone.b", "zone.c", "zone.rare");
        assertThat(texts(service.predict(result.path("model").asText(), "{`zone`: `z4`}, {`zone`: `z2`}")
                        .path("labels")))
                .containsExactly("b", "c");
    }

    @Test
    void tuneComparesOnValidationRowsAndRefusesFolds() {
        String orders = service.upload(orders(1, 300));
        String tune = json("{`type`: `tune`, `trials`: 2, `compareDefault`: false, `train`: "
                + "{`dataset`: `%s`, `model`: `%s`, `label`: `y`, `steps`: [" + ENCODE + "]%s}}");

        JsonNode result = service.train(tune.formatted(orders, TestService.freshName(), ""));

        assertThat(result.has("folds")).isFalse();
        assertThat(result.at("/best/rows/validation").asInt()).isPositive();
        assertThat(Transforms.refusal(
                        service,
                        tune.formatted(orders, "m", json(", `validation`: {`folds`: 3}")),
                        400,
                        "invalid_request"))
                .contains("a step is fitted on the label");
    }

    @Test
    void aSavedPipelineIsFittedAnewOnlyOnItsOwnRows() {
        String orders = service.upload("customer,zone,y\nc1,a,1\nc2,a,3\nc9,b,8\n");
        String pipeline = TestService.freshName();
        JsonNode written = service.train(Transforms.request(orders, """
                `savePipeline`: `%s`, `steps`: [{`lookup`: {`dataset`: `%s`, `on`: {`customer`: `id`}, `columns`: `level`}},
                {`targetEncode`: {`columns`: `zone`, `label`: `y`, `smoothing`: 0}}]""".formatted(pipeline, customers(3))));
        String applying = "`pipeline`: `" + pipeline + "`";

        assertThat(Transforms.lines(service, written).getLast()).isIn("c9,1,8,", "c9,2,8,", "c9,3,8,");
        assertThat(Transforms.lines(
                        service,
                        service.train(
                                Transforms.request(service.upload("customer,zone\nc2,a\nc1,b\nc0,new\n"), applying))))
                .containsExactly("customer,zone,level", "c2,2,2", "c1,8,1", "c0,4,0");
        assertThat(texts(service.train(request(orders, "`rounds`: 1, " + applying))
                        .path("warnings")))
                .anyMatch(warning -> warning.startsWith(
                        "steps[1].targetEncode had learnt from the labels in these files, so it was fitted anew"));
    }

    @Test
    void aContinuedModelKeepsItsTablesUnlessTheRequestRepeatsALookup() {
        String customers = customers(4);
        String steps = "`steps`: [{`lookup`: {`dataset`: `%s`, `on`: {`customer`: `id`}, `columns`: `level`}}, %s]"
                .formatted(customers, ENCODE);
        String first = service.train(
                        request(service.upload(orders(1, 300)), "`rounds`: 5, `features`: [`level`, `zone`], " + steps))
                .path("model")
                .asText();
        body(
                service.send(
                        "PUT",
                        "/api/v1/datasets/" + customers + "/content",
                        "text/csv",
                        table("id,level", 22, i -> "c%d,%d".formatted(i, i % 4)).getBytes(UTF_8)),
                200);
        String more = service.upload(orders(2, 300));
        String continued = "`rounds`: 1, `continueFrom`: `" + first + "`";

        JsonNode kept = service.train(request(more, continued));
        JsonNode read = service.train(request(more, continued + ", " + steps));

        assertThat(texts(kept.path("warnings")))
                .anyMatch(warning -> warning.startsWith("steps[1].targetEncode keeps what it learnt"));
        assertThat(Stream.of(kept, read)
                        .map(result -> body(
                                        service.get("/api/v1/models/"
                                                + result.path("model").asText()),
                                        200)
                                .at("/steps/0/lookup")
                                .findValue("size")
                                .asInt()))
                .containsExactly(4, 22);
    }

    @Test
    void aDuplicateKeyFailsTheJob() {
        String lookup = "`steps`: [{`lookup`: {`dataset`: `%s`, `on`: `zone`}}]"
                .formatted(service.upload("zone,v\nz1,1\nz2,2\nz1,3\n"));

        assertThat(service.failure(request(service.upload(orders(1, 20)), lookup), "invalid_data"))
                .contains("zone = 'z1'");
    }

    @Test
    void whatCannotWorkIsRefusedAtSubmission() {
        String orders = service.upload(orders(1, 20));
        String lookup = "{`lookup`: {`dataset`: `" + customers(3) + "`, %s}}";
        Map<String, String> refusals = Map.ofEntries(
                Map.entry("{`lookup`: {`dataset`: `absent`, `on`: `customer`}}", "absent"),
                Map.entry(lookup.formatted("`on`: `customer`"), "Unknown column 'customer' in the dataset"),
                Map.entry(lookup.formatted("`on`: {`day`: `id`}"), "the key 'day' is an integer, but 'id'"),
                Map.entry(
                        lookup.formatted("`on`: {`customer`: `id`}, `time`: {`day`: `city`}"),
                        "Both must be timestamps"),
                Map.entry(
                        lookup.formatted("`on`: {`customer`: `id`}, `time`: {`day`: `level`}, `tolerance`: `7d`"),
                        "must be a whole number"),
                Map.entry(lookup.formatted("`on`: {`customer`: `id`}, `tolerance`: 3"), "Give it a 'time'"),
                Map.entry(lookup.formatted("`on`: {`customer`: `id`}, `columns`: `id`"), "takes no column"),
                Map.entry("{`targetEncode`: {`columns`: `y`}}", "cannot be encoded by itself"),
                Map.entry(
                        ENCODE + ", {`groupStats`: {`keys`: `customer`, `column`: `zone`}}",
                        "by way of the other folds"),
                Map.entry("{`groupStats`: {`keys`: `day`, `column`: `zone`}}", "not a number"),
                Map.entry("{`groupStats`: {`keys`: `day`, `stats`: `mean`}}", "the others need a 'column'"));

        refusals.forEach((steps, reason) -> assertThat(body(
                                service.send("POST", "/api/v1/jobs", request(orders, "`steps`: [" + steps + "]")), 400)
                        .path("detail")
                        .asText())
                .contains(reason));
        assertThat(Transforms.refusal(
                        service, Transforms.request(orders, "`steps`: [" + ENCODE + "]"), 400, "invalid_request"))
                .endsWith("Give the step a 'label'.");
    }

    private List<Float> predict(String model, String csv) {
        return floats(numbers(
                body(service.send("POST", "/api/v1/models/" + model + "/predict", "text/csv", csv.getBytes(UTF_8)), 200)
                        .path("predictions")));
    }

    private static List<Float> floats(double[] values) {
        return Arrays.stream(values).mapToObj(value -> (float) value).toList();
    }
}
