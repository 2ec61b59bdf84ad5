package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Batch scoring gives what {@code /predict} gives. */
public class ScoreIT {
    private final TestService service = TestService.shared();

    public static String score(String dataset, String model, String output, String more) {
        return json("{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `%s`}%s}"
                .formatted(dataset, model, output, more));
    }

    /** The scored columns of a dataset, row after row. */
    public static double[] predictions(TestService service, String dataset) {
        return body(service.get("/api/v1/datasets/" + dataset + "/rows?limit=100000"), 200)
                .path("rows")
                .valueStream()
                .flatMap(JsonNode::propertyStream)
                .filter(cell -> cell.getKey().startsWith("prediction"))
                .mapToDouble(cell -> cell.getValue().asDouble())
                .toArray();
    }

    @Test
    void oneLargeTextFileIsSharedWithoutChangingRowsOrderOrSplit() {
        StringBuilder csv = new StringBuilder("n,note,y\n");
        IntStream.range(0, 30_000)
                .forEach(i -> csv.append("%d,\"a,1\n%s\",%d.5\n".formatted(i, "b".repeat(80), i % 100)));
        String dataset = service.upload(csv.toString());
        String options = "`rounds`: 1, `features`: [`n`], `steps`: [{`sample`: {`fraction`: 0.5}}], `workers`: ";
        JsonNode trained = service.train(request(dataset, options + 1));
        String output = TestService.freshName();

        JsonNode scored =
                service.train(score(dataset, trained.path("model").asText(), output, ", `keep`: [`n`], `workers`: 2"));

        assertThat(service.train(request(dataset, options + 2)).path("rows")).isEqualTo(trained.path("rows"));
        assertThat(scored.path("files").asInt()).isEqualTo(2);
        assertThat(body(service.get("/api/v1/datasets/" + output + "/rows?limit=100000"), 200)
                        .path("rows")
                        .findValues("n")
                        .stream()
                        .mapToInt(JsonNode::asInt)
                        .toArray())
                .isEqualTo(IntStream.range(0, 30_000).toArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void writesARowForEachRowWithItsPrediction(int workers) {
        String csv = Tables.prices(3000);
        String dataset = service.upload(csv);
        JsonNode trained = service.train(
                request(dataset, "`rounds`: 20, `validation`: {`fraction`: 0}, `steps`: [{`filter`: `x < 100`}]"));
        String model = trained.path("model").asText();
        String output = TestService.freshName();

        JsonNode result = service.train(score(dataset, model, output, ", `keep`: [`sh*`], `workers`: " + workers));

        assertThat(result.path("rows").toString()).isEqualTo(json("{`read`:3000,`written`:3000,`labelled`:3000}"));
        assertThat(result.at("/metrics/rmse").asDouble())
                .isCloseTo(trained.at("/metrics/train/rmse").asDouble(), within(1e-5));
        assertThat(body(service.get("/api/v1/datasets/" + output), 200).findValuesAsText("name"))
                .containsExactly(output, "shop", "prediction");
        JsonNode served = body(
                service.send("POST", "/api/v1/models/" + model + "/predict", "text/csv", csv.getBytes(UTF_8)), 200);
        assertThat(predictions(service, output))
                .containsExactly(TestService.numbers(served.path("predictions")), within(2e-6));
    }

    @Test
    void keepsFilteredAndUnlabelledRowsAndMeasuresTheRest() {
        String model = service.train(request(
                        service.upload(Tables.csv(900, (_, colour, _) -> colour)),
                        "`rounds`: 5, `steps`: [{`filter`: `x < 9`}]"))
                .path("model")
                .asText();
        String output = TestService.freshName();
        String rows = "x,colour,shop,y\n9.5,red,1,red\n1,blue,1,green\n1,red,1,\n1,red,1,mauve\n";

        JsonNode result = service.train(score(service.upload(rows), model, output, ""));

        assertThat(result.at("/rows/written").asInt()).isEqualTo(4);
        assertThat(result.at("/rows/labelled").asInt()).isEqualTo(2);
        assertThat(result.at("/metrics/accuracy").asDouble()).isEqualTo(0.5);
        assertThat(body(service.get("/api/v1/datasets/" + output), 200)
                        .path("columns")
                        .findValuesAsText("name"))
                .containsExactly("prediction_0", "prediction_1", "prediction_2");
        assertThat(service.train(score(service.upload("x,colour,shop\n1,red,1\n"), model, output, ""))
                        .path("metrics"))
                .isEmpty();
    }

    @Test
    void scoresAnImportedModelInItsOwnPrecisionWithTheVersionThatItPinned() {
        String model = service.importModel(Tables.stump(10));
        String dataset = service.upload("a,b,truth\n5,0,10\n5.0000000001,0,13\n");
        String output = TestService.freshName();
        String ahead = service.occupy();
        String job = service.submit(score(dataset, model, output, ", `label`: `truth`"));
        try {
            service.importVersion(model, Tables.stump(20)).statusCode(201);
            service.send("PUT", "/api/v1/models/" + model + "/aliases/default", "{\"version\": 2}")
                    .statusCode(200);
            assertThat(problem(service.delete("/api/v1/models/" + model + "@1"), 409, "conflict"))
                    .contains("uses it");
        } finally {
            service.send("POST", ahead + "/cancel", "");
        }

        assertThat(service.awaitEnd(job).at("/result/metrics/mae").asDouble()).isEqualTo(1);
        assertThat(predictions(service, output)).containsExactly(10, 11);
    }

    @Test
    void explainsAsTheServiceDoes() {
        new ExplainParity(service, "cpu", 2).checkRegression();
        new ExplainParity(service, "cpu", 1).checkClasses();
        new ExplainParity(service, "cpu", 1).checkImportedModels();
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true", "{`top`:1}"})
    void explainingChangesNoMetricAndIsShownAsItWasSent(String explain) {
        String model = service.importModel(Tables.stump(10));
        String dataset = service.upload("a,b,truth\n5,0,10\n6,0,13\n");
        String output = TestService.freshName();

        JsonNode job = service.awaitEnd(
                service.submit(score(dataset, model, output, ", `label`: `truth`, `explain`: " + explain)));

        assertThat(job.at("/request/explain")).hasToString(json(explain));
        assertThat(job.at("/result/metrics/mae").asDouble()).isEqualTo(1);
        assertThat(body(service.get("/api/v1/datasets/" + output), 200)
                                .path("columns")
                                .size()
                        == 1)
                .isEqualTo(explain.equals("false"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            3                | 'explain' must be true, false, or an object
            `true`           | 'explain' must be true, false, or an object
            [3]              | 'explain' must be true, false, or an object
            {}               | 'explain.top' is required
            {`top`: 0}       | 'explain.top' must be at least 1, but is 0.
            {`top`: 1.5}     | 'explain.top' must be a whole number.
            {`top`: true}    | 'explain.top' must be a whole number.
            {`tops`: 1}      | Unknown field 'explain.tops'.
            """)
    void refusesAnExplainOfTheWrongForm(String explain, String detail) {
        assertThat(refusal(score("any", "any", "never", ", `explain`: " + explain)))
                .startsWith(detail);
    }

    @Test
    void refusesMoreColumnsThanADatasetMayHave() {
        String dataset = service.upload("f0\n1\n");
        String model = service.importModel(Tables.wideStump(9_998));

        assertThat(refusal(score(dataset, model, "never", ", `keep`: [`f0`], `explain`: true")))
                .startsWith(
                        "With 'explain' the output would have 10001 columns, and COPPICE_LIMITS_COLUMNS allows 10000.");
        assertThat(refusal(score(dataset, model, "never", ", `explain`: {`top`: 5000}")))
                .contains("10001 columns", "Lower 'explain.top'");
    }

    private String refusal(String job) {
        return problem(service.send("POST", "/api/v1/jobs", job), 400, "invalid_request");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a,c          | ''                     | unknown_column  | 'b'
            a,b          | , `keep`: [`aa`]       | unknown_column  | 'aa'
            a,b          | , `label`: `y`         | unknown_column  | 'y'
            a,b,prediction | , `keep`: [`*`]      | invalid_request | the predictions take that name
            a,b,BIAS     | , `keep`: [`*`], `explain`: true | invalid_request | Leave it out of
            a,b,reason_1 | , `keep`: [`*`], `explain`: {`top`: 1} | invalid_request | writes a column of that name
            """)
    void refusesAtSubmission(String header, String more, String code, String detail) {
        String dataset = service.upload(header + "\n" + header.replaceAll("\\w+", "1") + "\n");
        String job = score(dataset, service.importModel(Tables.stump(1)), "never", more);
        assertThat(problem(service.send("POST", "/api/v1/jobs", job), 400, code))
                .contains(detail.replace("'", ""));
    }
}
