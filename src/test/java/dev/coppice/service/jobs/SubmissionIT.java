package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.service.api.predictions.IdleResource;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is checked before a job is queued, and the job's record afterwards. */
class SubmissionIT {
    private static final TestService SERVICE = TestService.shared();
    private static final String DATASET = SERVICE.upload(Tables.prices(100));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `label`: `colur`                              | unknown_column     | Unknown column 'colur' in label. Did you mean 'colour'?
            `features`: [`x`, `shopp`]                    | unknown_column     | Did you mean 'shop'?
            `exclude`: [`color`]                          | unknown_column     | Did you mean 'colour'?
            `steps`: [{`filter`: `colr = 'red'`}]         | unknown_column     | Did you mean 'colour'?
            `steps`: [{`derive`: {`r`: `sqr(x)`}}]        | invalid_expression | Did you mean 'sqrt'?
            `steps`: [{`filter`: `x >`}]                  | invalid_expression | steps[0]
            `steps`: [{`filtre`: `x > 1`}]                | invalid_request    | Did you mean 'filter'?
            `validation`: {`groupBy`: `shops`}            | unknown_column     | Did you mean 'shop'?
            `validation`: {`fractoin`: 0.2}               | invalid_request    | Unknown field 'validation.fractoin'. Did you mean 'fraction'?
            `validation`: {`fraction`: 0.2, `where`: `x`} | invalid_request    | takes one of
            `params`: {`max_dept`: 3}                     | invalid_parameter  | Did you mean 'max_depth'?
            `params`: {`objective`: `reg:squarederor`}    | invalid_parameter  | Did you mean 'reg:squarederror'?
            `params`: {`eval_metric`: [`mae`, `rsme`]}    | invalid_parameter  | Did you mean 'rmse'?
            `params`: {`subsample`: 1.5}                  | invalid_parameter  | above 0 and at most 1
            `params`: {`eta`: 0.1, `learning_rate`: 0.2}  | invalid_parameter  | the same parameter
            `params`: {`tree_method`: `exact`}            | invalid_parameter  | one of hist
            `lable`: `y`                                  | invalid_request    | Unknown field 'lable'. Did you mean 'label'?
            `label`: null                                 | invalid_request    | 'label' is required
            `type`: `trian`                               | invalid_request    | Did you mean 'train'?
            `dataset`: `nowhere`                          | invalid_request    | No dataset 'nowhere'
            `model`: `a@b`                                | invalid_request    | Cannot use 'a@b' as the model name
            `rounds`: 2.5                                 | invalid_request    | 'rounds' must be a whole number
            `rounds`: 0                                   | invalid_request    | 'rounds' must be at least 1
            `features`: `x`                               | invalid_request    | 'features' must be a list
            `features`: [null]                            | invalid_request    | cannot be null
            `features`: [`y`]                             | invalid_request    | The label 'y' is among the features
            `categorical`: [`x`]                          | invalid_request    | its type is double
            `device`: `gpu`                               | invalid_request    | 'device' must be one of
            `workers`: 3                                  | invalid_request    | has 2 cores
            `priority`: 101                               | invalid_request    | 'priority' must be from -100 to 100
            `priority`: `high`                            | invalid_request    | 'priority' must be a whole number
            `prority`: 1                                  | invalid_request    | Did you mean 'priority'?
            `after`: 1                                    | invalid_request    | 'after' must be a list
            `after`: [`first`]                            | invalid_request    | 'after' lists the ids of jobs
            `after`: [null]                               | invalid_request    | cannot be null
            `after`: [999999]                             | invalid_request    | the job 999999, which does not exist
            `promote`: {`alias`: `9`}                     | invalid_request    | must start with a letter
            `earlyStoppingRounds`: 3, `validation`: {`fraction`: 0} | invalid_request | needs validation rows
            `label`: `colour`, `params`: {`objective`: `reg:gamma`} | invalid_request | is a string
            """)
    void refusesAMistakeByName(String fields, String code, String detail) {
        assertThat(problem(SERVICE.send("POST", "/api/v1/jobs", request(DATASET, fields)), 400, code))
                .contains(detail);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{\"type\": \"train\",", "{\"type\": \"train\", \"type\": \"train\"}", "{} {}"})
    void refusesWhatIsNotOneJsonObject(String text) {
        assertThat(problem(SERVICE.send("POST", "/api/v1/jobs", text), 400, "invalid_request"))
                .containsAnyOf("JSON object", "not valid JSON");
    }

    @Test
    void refusesCudaWithoutAGpu() {
        assumeTrue(Gpu.whyUnavailable().isPresent(), "There is a GPU");
        assertThat(problem(
                        SERVICE.send("POST", "/api/v1/jobs", request(DATASET, "`device`: `cuda`")),
                        400,
                        "device_unavailable"))
                .startsWith("Cannot use device 'cuda'");
    }

    @Test
    void aRepeatedKeyGivesTheSameJob() {
        String request = request(DATASET, "`rounds`: 1, `params`: {`eta`: 0.5}, `steps`: [{`filter`: `x > 1`}]");
        Function<String, ValidatableResponse> post = text -> SERVICE.http()
                .header("Idempotency-Key", "once")
                .body(text)
                .post("/api/v1/jobs")
                .then();
        assertThat(body(post.apply(request), 202).path("id"))
                .isEqualTo(body(post.apply(request), 202).path("id"));
        assertThat(problem(post.apply(request(DATASET, "")), 409, "conflict")).contains("different request");
    }

    @Test
    void aJobCanBeFollowedListedAndDeleted() {
        String older = SERVICE.submit(request(DATASET, "`rounds`: 1"));
        String job = SERVICE.submit(request(DATASET, "`rounds`: 3, `tags`: {`team`: `pricing`}"));
        List<String> events = SERVICE.get(job + "/events")
                .contentType("text/event-stream")
                .extract()
                .asString()
                .lines()
                .toList();
        assertThat(events)
                .filteredOn(line -> line.startsWith("event:"))
                .containsSubsequence("event:phase", "event:round", "event:round", "event:round", "event:end");
        assertThat(events.get(events.indexOf("event:end") + 1)).contains("\"state\":\"succeeded\"");
        assertThat(SERVICE.get(job + "/logs").extract().asString()).contains("round 2 {rmse=");

        JsonNode page = body(SERVICE.get("/api/v1/jobs?limit=1"), 200);
        assertThat(page.at("/items/0/tags/team").asText()).isEqualTo("pricing");
        assertThat(page.at("/items/0/progress").asDouble()).isEqualTo(1);
        assertThat(older)
                .endsWith("/"
                        + body(
                                        SERVICE.get("/api/v1/jobs?limit=1&cursor="
                                                + page.path("next").asText()),
                                        200)
                                .at("/items/0/id")
                                .asText());

        assertThat(body(SERVICE.send("POST", job + "/cancel", ""), 200)
                        .path("state")
                        .asText())
                .isEqualTo("succeeded");
        SERVICE.delete(job).statusCode(204);
        assertThat(problem(SERVICE.get(job), 404, "not_found")).startsWith("No job");
    }

    @Test
    void everyErrorIsAProblem() {
        assertThat(problem(SERVICE.get("/api/v1/nothing"), 404, "not_found"))
                .startsWith("No route GET /api/v1/nothing");
        assertThat(problem(SERVICE.delete("/api/v1/jobs"), 405, "method_not_allowed"))
                .contains("DELETE");
        assertThat(problem(SERVICE.get("/api/v1/jobs?limit=many"), 400, "invalid_request"))
                .contains("'limit'");
        assertThat(problem(SERVICE.get("/api/v1/jobs/999999/events"), 404, "not_found"))
                .startsWith("No job");
        assertThat(problem(SERVICE.send("POST", IdleResource.PATH, "{}"), 404, "not_found"))
                .startsWith("No route");
    }
}
