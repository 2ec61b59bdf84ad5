package dev.coppice.service.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A refusal says in a form for programs which part of the request is wrong. */
class ProblemPointersIT {
    private static final TestService service = TestService.shared();
    private static String dataset;

    @BeforeAll
    static void upload() {
        dataset = service.upload(Tables.prices(100));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /label                     | `type`: `train`, `dataset`: DATA, `model`: `m`
            /label                     | `type`: `train`, `dataset`: DATA, `model`: `m`, `label`: `model`
            /lable                     | `type`: `train`, `dataset`: DATA, `model`: `m`, `lable`: `y`
            /dataset                   | `type`: `train`, `dataset`: `absent`, `model`: `absent`, `label`: `y`
            /model                     | `type`: `train`, `dataset`: DATA, `model`: `a b`, `label`: `y`
            /rounds                    | TRAIN, `rounds`: 0
            /rounds                    | TRAIN, `rounds`: `many`
            /features/1                | TRAIN, `features`: [`x`, `rounds`], `rounds`: 3
            /weight                    | TRAIN, `weight`: `colour`
            /params/max_dept           | TRAIN, `params`: {`max_dept`: 3}
            /params/max_depth          | TRAIN, `params`: {`max_depth`: -4}
            /params/objective          | TRAIN, `params`: {`objective`: `none`}
            /validation/fraction       | TRAIN, `validation`: {`fraction`: 7}
            /validation/dataset        | TRAIN, `validation`: {`dataset`: `absent`}
            /promote/alias             | TRAIN, `promote`: {`alias`: `latest`}
            /intervals/coverage        | TRAIN, `intervals`: {`coverage`: 2}
            /steps/1/filter            | TRAIN, `steps`: [{`filter`: `x > 1`}, {`filter`: `nope > 1`}]
            /priority                  | TRAIN, `priority`: 100000
            /trials                    | `type`: `tune`, `trials`: 0, `train`: {TRAIN}
            /train/rounds              | `type`: `tune`, `train`: {TRAIN, `rounds`: 0}
            /train/label               | `type`: `tune`, `train`: {`dataset`: DATA, `model`: `m`, `label`: `z`}
            /model                     | `type`: `score`, `dataset`: DATA, `model`: `absent@2`, `output`: {`dataset`: `o`}
            /output                    | `type`: `score`, `dataset`: DATA, `model`: `m`
            /output/dataset            | `type`: `transform`, `dataset`: DATA, `output`: {`dataset`: DATA}
            /models/0                  | `type`: `evaluate`, `dataset`: DATA, `models`: [`absent`]
            """)
    void pointsAtTheFieldOfAJob(String pointer, String fields) {
        String body = fields.replace("TRAIN", "`type`: `train`, `dataset`: DATA, `model`: `m`, `label`: `y`")
                .replace("DATA", "`" + dataset + "`");
        JsonNode problem = problem(send("POST", "/api/v1/jobs", "{" + body + "}"));
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo(pointer);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /rows/1/b  | predict      | `rows`: [{`a`: 1, `b`: 2}, {`a`: 1, `b`: `many`}]
            /rows/0/A  | predict      | `rows`: [{`A`: [1], `b`: 2}]
            /rows/0/a  | explain      | `rows`: [{`a`: {`c`: 1}, `b`: 2}]
            /rows/0/id | predict?id=id | `rows`: [{`a`: 1, `b`: 2, `id`: [7]}]
            /rows/1    | predict      | `rows`: [{`a`: 1, `b`: 2}, {`a`: 1}]
            /rows/0    | predict      | `rows`: [7]
            /rows      | predict      | `rows`: {}
            /data/1/0  | predict      | `data`: [[1, 2], [`many`, 2]], `columns`: [`b`, `a`]
            /data/0    | predict      | `columns`: [`a`, `b`], `data`: [[1]]
            /columns   | predict      | `columns`: [`a`], `data`: [[1]]
            /columns/1 | predict      | `columns`: [`a`, 2], `data`: [[1, 2]]
            /output    | predict      | `output`: `margin`, `rows`: []
            """)
    void pointsAtTheRowOrTheValueOfAPrediction(String pointer, String route, String fields) {
        String model = service.importModel(Tables.stump(1));
        JsonNode problem = problem(send("POST", "/api/v1/models/" + model + "/" + route, "{" + fields + "}"));
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo(pointer);
        assertThat(problem.has("parameter")).isFalse();
    }

    @Test
    void pointsIntoASchedulesJob() {
        String job = "{`type`: `train`, `dataset`: `" + dataset + "`, `model`: `m`, `label`: `y`, `rounds`: 0}";
        JsonNode problem = problem(send("PUT", "/api/v1/schedules/s", "{`cron`: `0 3 * * *`, `job`: " + job + "}"));
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo("/job/rounds");
    }

    @Test
    void pointsAtTheDatasetThatLacksAModelsInput() {
        String model = service.importModel(Tables.stump(1));
        String job = "{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `o`}}"
                .formatted(dataset, model);
        JsonNode problem = problem(send("POST", "/api/v1/jobs", job));
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo("/dataset");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /dataset            | `dataset`: DOUBT
            /validation/dataset | `dataset`: CLEAR, `validation`: {`dataset`: DOUBT}
            /test/dataset       | `dataset`: CLEAR, `test`: {`dataset`: DOUBT}
            """)
    void pointsAtTheDatasetWhoseReadingIsInDoubt(String pointer, String datasets) {
        String clear = service.upload("day,y\n2024-01-02,1\n2024-03-04,2\n");
        String doubt = service.upload("day,y\n01/02/2024,1\n03/04/2024,2\n");
        String job =
                "{`type`: `train`, `model`: `m`, `label`: `y`, `steps`: [{`derive`: {`month`: `month(day)`}}], `features`: [`month`], %s}"
                        .formatted(datasets.replace("CLEAR", "`" + clear + "`").replace("DOUBT", "`" + doubt + "`"));
        JsonNode problem = problem(send("POST", "/api/v1/jobs", job));
        assertThat(problem.path("detail").asText()).contains("in doubt");
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo(pointer);
    }

    @Test
    void pointsAtTheUriThatHasNoFiles() throws IOException {
        Path file = Files.writeString(service.files().resolve(TestService.freshName() + ".csv"), Tables.prices(5));
        String body = "{`uris`: [`%1$s`, `%1$s.absent`]}".formatted(file.toUri());
        JsonNode problem = problem(send("PUT", "/api/v1/datasets/" + TestService.freshName(), body));
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo("/uris/1");
    }

    @Test
    void pointsAtTheFieldThatWouldAllowAnAliasToMove() {
        String model = service.importModel(Tables.stump(1));
        String alias = "/api/v1/models/" + model + "/aliases/live";
        TestService.body(send("PUT", alias, "{`version`: 1}"), 200);
        service.train(TestService.json("{`type`: `train`, `dataset`: `%s`, `model`: `%s`, `label`: `y`, `rounds`: 1}"
                .formatted(dataset, model)));
        JsonNode problem = problem(send("PUT", alias, "{`version`: 2}"));
        assertThat(problem.path("pointer").asText()).as(problem.toString()).isEqualTo("/allowNewInputs");
    }

    @Test
    void namesAQueryParameter() {
        JsonNode problem = problem(service.get("/api/v1/jobs?limit=5&since=soon"));
        assertThat(problem.path("parameter").asText()).as(problem.toString()).isEqualTo("since");
        assertThat(problem.has("pointer")).isFalse();
    }

    @Test
    void pointsNowhereIfNoFieldIsAtFault() {
        assertThat(problem(send("POST", "/api/v1/jobs", "{`type`: ")).has("pointer"))
                .isFalse();
    }

    private static ValidatableResponse send(String method, String path, String body) {
        return service.send(method, path, body.replace('`', '"'));
    }

    private static JsonNode problem(ValidatableResponse response) {
        return Json.read(response.contentType(Problems.MEDIA_TYPE).extract().asString(), JsonNode.class);
    }
}
