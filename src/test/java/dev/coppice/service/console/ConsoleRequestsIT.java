package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.pipeline.steps.StepFormats;
import dev.coppice.messages.JobType;
import dev.coppice.service.api.RequestParser;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The console's forms reach every step and every type of job, and lose nothing of a request. */
class ConsoleRequestsIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private final TestService service = TestService.shared();

    @Test
    void theEditorHasEveryStepWithEveryField() {
        browser.open(service, "#/pipelines");
        browser.sees("Saved steps");
        browser.screenshot("pipelines");
        JsonNode editor = Json.read((String) browser.driver().executeScript("""
                const { STEP_GROUPS } = await import('./console/prepare/steps.js');
                return JSON.stringify(STEP_GROUPS.flatMap(({ steps }) => steps));"""), JsonNode.class);

        assertThat(editor).as("An entry for each form of a step").hasSameSizeAs(StepFormats.types());
        Map<String, List<JsonNode>> byType = editor.valueStream()
                .collect(Collectors.groupingBy(spec -> spec.path("type").asText()));
        assertThat(byType.keySet()).containsExactlyInAnyOrderElementsOf(StepFormats.keys());
        byType.forEach((type, specs) -> assertThat(specs.stream()
                        .flatMap(spec -> spec.path("fields").valueStream())
                        .map(field -> field.path("key").asText())
                        .distinct())
                .as(type)
                .containsExactlyInAnyOrderElementsOf(fieldsOf(type)));
    }

    /** As the service lists them when it meets another. A step without named fields has the one empty name. */
    private static List<String> fieldsOf(String type) {
        byte[] step = json("{`%s`: {`no such field`: null}}".formatted(type)).getBytes(StandardCharsets.UTF_8);
        String[] refusal = catchThrowable(() -> RequestParser.parse(step, Step.class))
                .getMessage()
                .split("Known: ", 2);
        return !refusal[0].startsWith("Unknown field")
                ? List.of("")
                : List.of(refusal[1].replace(".", "").split(", ", -1));
    }

    @Test
    void everyTypeOfJobComesBackAsItWas() throws IOException {
        String rows = service.upload(Tables.prices(50));
        String scored = service.upload("a,b,y\n1,0,10\n");
        String model = service.importModel(Tables.stump(10));
        String awaited = freshName();
        String train = "`dataset`: `%s`, `model`: `%s`, `label`: `y`".formatted(rows, freshName());
        String stump = "`dataset`: `%s`, `model`: `%s`".formatted(scored, model);
        List<String> jobs = new ArrayList<>(List.of(service.occupy()));
        try {
            String first = service.submit(json(
                    "{`type`: `transform`, `dataset`: `%s`, `output`: {`dataset`: `%s`, `format`: `csv`, `perFile`: false}}"
                            .formatted(rows, awaited)));
            jobs.add(first);
            // A job that awaits its dataset is not checked against columns, so it can have every step at once.
            String everyStep =
                    service.submit("""
                    {"type": "transform", "dataset": "%s", "after": ["%s"], "priority": 3, "steps": %s, "output": {"dataset": "%s"}}""".formatted(awaited, first.replaceAll(".*/", ""), examples(rows), freshName()));
            jobs.add(everyStep);
            for (String request : List.of(
                    "`type`: `train`, " + train + """
                            , `params`: {`max_depth`: 3, `eval_metric`: [`auc`], `interaction_constraints`: `[[0, 1]]`},
                            `classWeights`: {`1`: 2.5}, `threshold`: {`minRecall`: 0.8}, `calibrate`: false, `features`: [`x`, `c*`],
                            `validation`: {`fraction`: 0.2, `seed`: 9007199254740993, `output`: `%s`}, `tags`: {`a/b`: ``}""".formatted(freshName()),
                    "`type`: `train`, `algorithm`: `kmeans`, `rounds`: 3, `params`: {`k`: 2}, "
                            + train.replace(", `label`: `y`", ""),
                    "`type`: `tune`, `trials`: 2, `reduction`: 1, `timeoutSeconds`: 99, `workers`: 1, `space`: {`max_depth`: [1, 2], `subsample`: {`min`: 0.5, `max`: 1, `scale`: `linear`}},"
                            + "`train`: {`workers`: 1, `algorithm`: `randomForest`, `params`: {`trees`: 2}, `validation`: {`where`: `x > 5`}, "
                            + train + "}",
                    "`type`: `sweep`, `workerCounts`: [1], `scaling`: `strong`, `train`: {`classWeights`: `balanced`, `validation`: {`fraction`: 0}, "
                            + train + "}",
                    "`type`: `score`, `explain`: {`top`: 1}, `keep`: [`a`], `priority`: 4, `output`: {`dataset`: `%s`}, %s"
                            .formatted(freshName(), stump),
                    "`type`: `evaluate`, `dataset`: `%s`, `models`: [`%s@1`], `label`: `y`, `metrics`: [`mae`]"
                            .formatted(scored, model),
                    "`type`: `baseline`, `device`: `auto`, " + stump,
                    "`type`: `profile`, `dataset`: `%s`, `steps`: [{`filter`: `x > 1`}], `quantiles`: [0.5]"
                            .formatted(rows),
                    "`type`: `allReduce`, `workers`: 2, `bytes`: [8]")) {
                jobs.add(service.submit(json("{" + request + "}")));
            }
            List<JsonNode> submitted = jobs.stream()
                    .skip(1)
                    .map(job -> body(service.get(job), 200))
                    .toList();
            assertThat(submitted.stream().map(job -> JobType.of(job.path("type").asText())))
                    .contains(JobType.values());
            submitted.forEach(this::checkComesBack);

            browser.open(service, everyStep.replace("/api/v1", "#"));
            eventually(() -> assertThat(browser.texts(".step .sentence"))
                    .hasSameSizeAs(StepFormats.types())
                    .noneMatch(sentence -> sentence.matches(".*(undefined|\\[object).*")));
            browser.screenshot("job-with-every-step");
        } finally {
            jobs.reversed().forEach(job -> service.send("POST", job + "/cancel", ""));
        }
    }

    private void checkComesBack(JsonNode job) {
        ObjectNode expected = job.path("request").deepCopy();
        if (expected.get("train") instanceof ObjectNode train) {
            train.remove("type");
        }
        if (job.has("after")) {
            expected.put("priority", job.path("priority").asInt()).set("after", job.path("after"));
        }
        browser.open(service, "#/jobs/" + job.path("id").asText() + "/again");
        if (List.of("score", "evaluate").contains(job.path("type").asText())) {
            // These open the pages that make them, whose journeys run them again.
            browser.sees("Filled in from Job " + job.path("id").asText()
                    + (job.path("priority").asInt() == 0 ? "." : ". These are sent again too: priority 4."));
            return;
        }
        browser.sees("This is the request of Job " + job.path("id").asText() + ",");
        browser.screenshot("again-" + job.path("id").asText());
        assertThat(browser.all(".step :is(input, select):invalid")).isEmpty();
        browser.click("Edit as JSON");
        // JavaScript writes 1.0 as 1.
        assertThat(Json.read(browser.field("Request").getDomProperty("value"), JsonNode.class))
                .isEqualTo(Json.read(expected.toString().replaceAll("(\\d)\\.0\\b", "$1"), JsonNode.class));
    }

    /** Those of the reference, as a list. */
    private static String examples(String otherDataset) throws IOException {
        return Files.readAllLines(Path.of("docs/reference/steps.md")).stream()
                .filter(line -> line.startsWith("{\""))
                .map(line -> line.replaceAll("customers|vendors|trips-20\\d+", otherDataset))
                .collect(Collectors.joining(",", "[", "]"));
    }
}
