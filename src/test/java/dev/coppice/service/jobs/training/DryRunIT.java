package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A dry run foretells a job's features, and makes no job. */
class DryRunIT {
    private static final String ROUTE = "/api/v1/jobs/dry-run";

    private final TestService service = TestService.shared();
    private final String dataset = service.upload(IntStream.range(0, 300)
            .mapToObj(i -> "%d,t%d,2024-01-%02d,%d,%s,%d,%d\n"
                    .formatted(
                            i * 7, i, 1 + i % 28, i % 11, List.of("a", "b", "c").get(i % 3), 1 + i % 2, i % 13))
            .collect(Collectors.joining("", "order_id,token,day,x,kind,w,y\n", "")));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "`weight`: `w`",
                "`steps`: [{`derive`: {`pair`: `token || kind`, `y`: `y + x`}}], `exclude`: [`w`]",
                "`steps`: [{`categorify`: {`columns`: [`token`]}}], `features`: [`token`, `day`]",
                "`label`: `kind`, `steps`: [{`targetEncode`: {`columns`: [`x`]}}]",
                "`validation`: {`groupBy`: `x`, `fraction`: 0.3}"
            })
    void foretellsTheFeaturesOfTheJob(String fields) {
        String request = request(dataset, "`rounds`: 1, " + fields);

        JsonNode training = dryRun(request).path("training");

        assertThat(training.path("exact").asBoolean()).isTrue();
        assertThat(training.path("features").findValuesAsText("name"))
                .isEqualTo(texts(service.train(request).path("features")));
        assertThat(training.path("leftOut").findValuesAsText("reason"))
                .noneMatch(reason -> reason.contains("no feature"));
    }

    @Test
    void saysWhyEachOtherColumnIsLeftOut() {
        String request = request(dataset, "`weight`: `w`, `exclude`: [`x`]");

        JsonNode training = dryRun(request).path("training");

        assertThat(training.path("features").toString())
                .isEqualTo(json("[{`name`:`kind`,`type`:`string`,`categorical`:true}]"));
        assertThat(training.path("leftOut").valueStream())
                .map(column -> column.path("cause").asText() + ": "
                        + column.path("reason").asText().split("\\. ", 2)[0])
                .containsExactly(
                        "rule: Column 'order_id' was left out: its values hardly repeat, as an id's do",
                        "rule: Column 'token' was left out: its values hardly repeat, as an id's do",
                        "rule: Column 'day' is a timestamp, and was left out",
                        "request: It is in 'exclude'.",
                        "role: It is the weight.",
                        "role: It is the label.");
        assertThat(training.path("warnings")).isEmpty();
        assertThat(body(service.get("/api/v1/jobs?dataset=" + dataset), 200).path("items"))
                .isEmpty();
    }

    @Test
    void followsSavedPipelinesLookupsAndNestedRequests() {
        String saved = freshName();
        service.train(json("""
                {`type`: `transform`, `dataset`: `%s`, `savePipeline`: `%s`,
                 `steps`: [{`categorify`: {`columns`: [`kind`]}}, {`drop`: [`w`]}]}""".formatted(dataset, saved)));
        String sizes = service.upload("x,size\n1,big\n2,small\n");
        String train = request(
                dataset,
                "`pipeline`: `%s`, `steps`: [{`lookup`: {`dataset`: `%s`, `on`: `x`}}]".formatted(saved, sizes));

        assertThat(dryRun(json("{`type`: `tune`, `train`: " + train + "}"))
                        .at("/training/features")
                        .findValuesAsText("name"))
                .containsExactly("x", "kind", "size");
    }

    @Test
    void refusesWhatASubmissionWould() {
        String wrong = request(dataset, "`label`: `yy`");

        assertThat(problem(service.send("POST", ROUTE, wrong), 400, "unknown_column"))
                .isEqualTo(problem(service.send("POST", "/api/v1/jobs", wrong), 400, "unknown_column"));
        assertThat(dryRun(json("{`type`: `profile`, `dataset`: `" + dataset + "`}"))
                        .toString())
                .isEqualTo(json("{`checked`:true}"));
    }

    private JsonNode dryRun(String request) {
        return body(service.send("POST", ROUTE, request), 200);
    }
}
