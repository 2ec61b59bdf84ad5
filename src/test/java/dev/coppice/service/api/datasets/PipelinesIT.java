package dev.coppice.service.api.datasets;

import static dev.coppice.service.jobs.Transforms.lines;
import static dev.coppice.service.jobs.Transforms.refusal;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.jobs.StepParity;
import dev.coppice.service.jobs.Transforms;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fitted steps in models, and saved pipelines. */
class PipelinesIT {
    private static final String STEPS = "`steps`: [{`categorify`: {`columns`: `s`}}, {`normalize`: {`columns`: `x`}}]";

    private final TestService service = TestService.shared();

    @Test
    void aSavedPipelineIsAppliedWithoutFittingAgainAndKeepsItsVersions() {
        String name = TestService.freshName();
        String path = "/api/v1/pipelines/" + name;
        String other = service.upload("s,x\na,7\nnew,3\n,1\n");
        String save = STEPS + ", `savePipeline`: `" + name + "`";

        JsonNode first =
                service.train(Transforms.request(service.upload("s,x\nb,1\na,3\nb,5\n"), save + ", `output`: null"));
        service.train(Transforms.request(other, save));

        assertThat(first.at("/pipeline/saved").asText()).isEqualTo(name + "@1");
        assertThat(first.has("dataset")).isFalse();
        JsonNode applied = service.train(
                Transforms.request(other, "`pipeline`: `" + name + "@1`, `steps`: [{`derive`: {`y`: `x + s`}}]"));
        assertThat(lines(service, applied)).containsExactly("s,x,y", "3,2,5", "1,0,1", "0,-1,-1");
        assertThat(service.train(Transforms.request(other, "`pipeline`: `" + name + "`"))
                        .at("/pipeline/applied")
                        .asText())
                .isEqualTo(name + "@2");
        assertThat(body(service.get(path + "@1"), 200)
                        .at("/steps/1/normalize/fitted/x")
                        .toString())
                .isEqualTo(json("{`mean`:3.0,`deviation`:2.0}"));
        assertThat(body(service.get(path + "@1/vocabularies/S?limit=1"), 200).toString())
                .isEqualTo(json("{`items`:[{`code`:2,`value`:`b`}],`next`:`2`}"));
        assertThat(body(service.get(path + "@1/vocabularies/s?cursor=2"), 200).toString())
                .isEqualTo(json("{`items`:[{`code`:3,`value`:`a`}],`next`:null}"));
        assertThat(refusal(
                        service,
                        Transforms.request(service.upload("x\n1\n"), "`pipeline`: `" + name + "`"),
                        400,
                        "unknown_column"))
                .startsWith("Cannot apply the pipeline " + name + "@2");

        service.delete(path + "@2").statusCode(204);
        assertThat(service.train(Transforms.request(other, save))
                        .at("/pipeline/saved")
                        .asText())
                .isEqualTo(name + "@3");
        assertThat(body(service.get(path + "/versions"), 200)
                        .path("items")
                        .valueStream()
                        .map(item -> item.path("version").asInt()))
                .containsExactly(1, 3);
        assertThat(body(service.get("/api/v1/pipelines"), 200).path("items"))
                .filteredOn(item -> item.path("name").asText().equals(name))
                .singleElement()
                .matches(item -> item.path("version").asInt() == 3);
        service.delete(path).statusCode(204);
        service.get(path).statusCode(404);
    }

    @Test
    void aQueuedJobKeepsThePipelineThatItNames() {
        String name = TestService.freshName();
        String dataset = service.upload("s,x\nb,1\na,3\n");
        String save = Transforms.request(dataset, STEPS + ", `savePipeline`: `" + name + "`");
        service.train(save);
        String blocker = service.occupy();
        String saving = service.submit(save);
        String applying = service.submit(Transforms.request(dataset, "`pipeline`: `" + name + "`"));

        String detail = TestService.problem(service.delete("/api/v1/pipelines/" + name), 409, "conflict");
        service.send("POST", blocker + "/cancel", "").statusCode(200);

        assertThat(detail).contains(name + "@1");
        assertThat(service.awaitEnd(saving).at("/result/pipeline/saved").asText())
                .isEqualTo(name + "@2");
        assertThat(service.awaitEnd(applying).at("/result/pipeline/applied").asText())
                .isEqualTo(name + "@1");
    }

    @Test
    void statisticsComeFromTheTrainingRowsAlone() {
        String name = TestService.freshName();
        String dataset = service.upload("s,x,held,y\nb,1,0,1.5\na,3,0,2\nb,5,0,3\nz,100,1,4\nq,200,0,\n");

        JsonNode result = service.train(TestService.request(
                dataset,
                STEPS
                        + ", `validation`: {`where`: `held = 1`}, `onMissingLabel`: `drop`, `rounds`: 1, `savePipeline`: `"
                        + name + "`"));

        JsonNode steps = body(
                        service.get("/api/v1/models/" + result.path("model").asText()), 200)
                .path("steps");
        assertThat(steps.at("/0/categorify/fitted/s/size").asInt()).isEqualTo(2);
        assertThat(steps.at("/1/normalize/fitted/x/mean").asDouble()).isEqualTo(3);
        assertThat(body(service.get("/api/v1/pipelines/" + name), 200).path("steps"))
                .isEqualTo(steps);
    }

    @Test
    void predictEqualsTheScoreJobAfterEveryStep() {
        StepParity.check(service, "cpu");
    }

    @Test
    void aModelCarriesItsOwnVocabulariesThroughExport() {
        String name = TestService.freshName();
        String dataset = service.upload(Tables.prices(2000));
        service.train(Transforms.request(dataset, """
                `steps`: [{`categorify`: {`columns`: `colour`, `as`: `category`}}, {`fillMissing`: {`columns`: `x`, `strategy`: `median`}}],
                `savePipeline`: `%s`, `output`: null""".formatted(name)));
        String model = service.train(
                        TestService.request(
                                dataset,
                                "`pipeline`: `" + name
                                        + "`, `steps`: [{`normalize`: {`columns`: `x`}}], `exclude`: [`shop`], `workers`: 2, `device`: `cpu`"))
                .path("model")
                .asText();
        service.delete("/api/v1/pipelines/" + name).statusCode(204);
        String rows = "{`x`: 2, `colour`: `red`}, {`x`: 8, `colour`: `blue`}, {`x`: null, `colour`: `green`}";

        double[] predictions = numbers(service.predict(model, rows).path("predictions"));

        assertThat(predictions).containsExactly(new double[] {2, 28, 15}, within(0.5));
        assertThat(texts(body(service.get("/api/v1/models/" + model), 200).at("/features/1/categories")))
                .containsExactly("2", "3", "4");
        byte[] bundle = service.get("/api/v1/models/" + model + "/export?format=bundle")
                .statusCode(200)
                .extract()
                .asByteArray();
        assertThat(numbers(service.predict(service.importModel(bundle), rows).path("predictions")))
                .isEqualTo(predictions);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            `steps`: [{`normalize`: {}}] => Cannot predict 'y': a fitted step changes it
            `steps`: [{`categorify`: {`columns`: `s`}}], `validation`: {`groupBy`: `s`} => Cannot use 's' in validation.groupBy: it comes from a fitted step
            `steps`: [{`filter`: `x > 0`}, {`sort`: `x`}] => Cannot use steps[1].sort here: it needs the whole table
            `steps`: [{`join`: {`dataset`: `other`, `on`: `x`}}] => Cannot use steps[0].join here: it needs the whole table
            """)
    void aTrainJobRefusesWhatAPredictionCouldNotRepeat(String more, String detail) {
        assertThat(refusal(
                        service, TestService.request(service.upload("s,x,y\na,1,2\n"), more), 400, "invalid_request"))
                .startsWith(detail);
    }
}
