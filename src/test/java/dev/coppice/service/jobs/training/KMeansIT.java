package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.api.models.Alias;
import dev.coppice.service.jobs.ScoreIT;
import dev.coppice.testing.RandIndex;
import dev.coppice.testing.TestService;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code algorithm: kmeans}, from the request to the served version. */
class KMeansIT extends Training {
    private static final int BLOBS = 5;
    private static final int ROWS = 10_000;
    private static final String HEADER = "east,north,blob\n";
    private static final String FIVE = "`features`: [`east`, `north`], `params`: {`k`: 5}";
    private static final String PAIRS = "x,y,w,name\n0,0,3,a\n0,4,1,b\n100,0,1,c\n100,2,1,d\n";

    @Override
    String request(String dataset, String more) {
        return super.request(dataset, "`algorithm`: `kmeans`, `label`: null, " + more);
    }

    /** Lines of CSV. Row i lies in the blob i % 5; their deviation is 1, and their middles are 14 or more apart. */
    private static String blobs(int first, int end) {
        SplittableRandom random = new SplittableRandom(first);
        return IntStream.range(first, end)
                .mapToObj(row -> (float) (14 * (row % BLOBS) + random.nextGaussian()) + ","
                        + (float) (9 * (row % BLOBS % 3) + random.nextGaussian()) + ",b" + row % BLOBS + "\n")
                .collect(Collectors.joining());
    }

    private JsonNode pairs(String more) {
        return train(service.upload(PAIRS), "`params`: {`k`: 2}, " + more);
    }

    @Test
    void findsSeparatedBlobsAlikeOnOneWorkerAndOnTwo() {
        String first = blobs(0, 6000);
        String second = blobs(6000, ROWS);
        String dataset = files(HEADER + first, HEADER + second);
        JsonNode onCpu = service.train(request(dataset, FIVE + ", `device`: `cpu`, `workers`: " + (3 - workers())));
        String job = service.submit(request(dataset, FIVE + ", `workers`: " + workers()));
        JsonNode result = service.awaitEnd(job).path("result");

        assertThat(result.path("device").asText()).isEqualTo(device());
        assertThat(List.of(onCpu.path("workers").asInt(), result.path("workers").asInt()))
                .containsExactlyInAnyOrder(1, 2);
        for (JsonNode trained : List.of(onCpu, result)) {
            double[] found =
                    numbers(predict(version(trained), HEADER + first + second).path("predictions"));
            assertThat(RandIndex.adjusted(ROWS, row -> row % BLOBS, row -> found[row]))
                    .isGreaterThanOrEqualTo(0.9999);
            assertThat(numbers(trained.path("clusterSizes"))).hasSize(BLOBS).containsOnly(2000);
        }
        assertThat(metric(result, "train/inertia"))
                .isCloseTo(2.0 * ROWS, withinPercentage(3))
                .isEqualTo(metric(onCpu, "train/inertia"));
        assertThat(describe(version(result)).path("centres"))
                .hasSize(BLOBS)
                .isEqualTo(describe(version(onCpu)).path("centres"));
        assertThat(result.path("warnings")).isEmpty();
        assertThat(rounds(job)).hasSize(result.path("rounds").asInt()).last().isEqualTo(result.at("/metrics/train"));
    }

    @Test
    void itsPipelineIsServedScoredExportedAndWatched() {
        String csv = HEADER + blobs(0, 1000);
        String dataset = service.upload(csv);
        JsonNode result = train(
                dataset,
                "`params`: {`n_clusters`: 5}, `steps`: [{`derive`: {`east`: `east * 1e6`}}, {`normalize`: {`columns`: [`east`, `north`]}}]");
        String model = result.path("model").asText();
        String output = TestService.freshName();

        JsonNode served = predict(model, csv).path("predictions");
        JsonNode scored = service.train(ScoreIT.score(dataset, model, output, ", `device`: `" + device() + "`"));
        String imported = service.importModel(
                service.get("/api/v1/models/" + model + "/export").extract().asByteArray());

        assertThat(texts(result.path("warnings")))
                .satisfiesExactly(
                        warning -> assertThat(warning).isEqualTo("params.n_clusters became k."),
                        warning -> assertThat(warning).startsWith("Column 'blob' was left out"));
        // The clusters are numbered from west to east, as the blobs are.
        assertThat(texts(served))
                .isEqualTo(IntStream.range(0, 1000)
                        .mapToObj(row -> "" + row % BLOBS)
                        .toList());
        assertThat(scored.path("device").asText()).isEqualTo(device());
        assertThat(ScoreIT.predictions(service, output)).containsExactly(numbers(served));
        assertThat(predict(imported, csv).path("predictions")).isEqualTo(served);
        assertThat(drift(imported).path("status").asText()).isEqualTo("stable");

        service.send(
                        "POST",
                        "/api/v1/models/" + imported + "/predict?output=margin",
                        "text/csv",
                        (HEADER + "14,9,\n".repeat(3000)).getBytes(UTF_8))
                .statusCode(200);
        JsonNode prediction = drift(imported).path("prediction");
        assertThat(prediction.path("status").asText()).isEqualTo("drifted");
        assertThat(prediction.at("/bins/1/training").asDouble()).isEqualTo(0.2);
        assertThat(prediction.at("/bins/1/recent").asDouble()).isCloseTo(0.8, within(0.05));
    }

    private JsonNode drift(String model) {
        return body(service.get("/api/v1/models/" + model + "/drift"), 200);
    }

    @Test
    void answersWithClustersOrDistancesAndRefusesWhatIsForTrees() {
        JsonNode result = pairs("`features`: [`x`, `y`]");
        String path = "/api/v1/models/" + result.path("model").asText();
        String protocol = "/v2/models/" + result.path("model").asText();
        String rows = json("{`rows`: [{`x`: 100, `y`: 2}, {`x`: null, `y`: 9}, {`x`: null, `y`: null}]}");
        String tensor =
                "{`inputs`: [{`name`: `input__0`, `shape`: [2, 2], `datatype`: `FP32`, `data`: [90, 0, 1, 1]}]%s}";

        assertThat(body(service.send("POST", path + "/predict", rows), 200).path("predictions"))
                .hasToString("[1,0,null]");
        assertThat(body(service.send("POST", path + "/predict?output=margin", rows), 200)
                        .path("predictions"))
                .hasToString("[[100.0,1.0],[7.0,8.0],[null,null]]");
        assertThat(numbers(body(service.send("POST", protocol + "/infer", json(tensor.formatted(""))), 200)
                        .at("/outputs/0/data")))
                .containsExactly(1, 0);
        assertThat(body(service.get(protocol), 200).path("outputs").findValuesAsText("name"))
                .containsExactly("output__0");

        assertThat(problem(service.send("POST", path + "/explain", rows), 400, "invalid_request"))
                .startsWith("Cannot explain a k-means model");
        assertThat(problem(service.send("POST", path + "/explain?top=1", rows), 400, "invalid_request"))
                .startsWith("Cannot explain a k-means model");
        String job = ScoreIT.score(
                service.upload("x,y\n1,2\n"), result.path("model").asText(), "never", ", `explain`: true");
        assertThat(problem(service.send("POST", "/api/v1/jobs", job), 400, "invalid_request"))
                .isEqualTo("Cannot explain a k-means model: SHAP values are for trees. Leave 'explain' out.");
        assertThat(body(
                                service.send(
                                        "POST",
                                        protocol + "/infer",
                                        json(tensor.formatted(", `outputs`: [{`name`: `treeshap_output`}]"))),
                                400)
                        .path("error")
                        .asText())
                .startsWith("Cannot explain");
        assertThat(problem(service.get(path + "/export?format=xgboost"), 400, "invalid_request"))
                .contains("it is a k-means model");
        String dataset = service.upload(PAIRS);
        assertThat(problem(
                        service.send(
                                "POST",
                                "/api/v1/jobs",
                                ScoreIT.score(dataset, version(result), "never", ", `label`: `w`")),
                        400,
                        "invalid_request"))
                .startsWith("Cannot measure a k-means model");
        assertThat(refusal(dataset, "`continueFrom`: `" + version(result) + "`"))
                .contains("it is not a model of trees");
        assertThat(problem(
                        service.send(
                                "POST",
                                "/api/v1/jobs",
                                json("{`type`: `tune`, `trials`: 4, `train`: ") + request(dataset, "`rounds`: 5")
                                        + "}"),
                        400,
                        "invalid_request"))
                .startsWith("Cannot tune k-means");
    }

    @Test
    void weighsRowsAndMeasuresHeldOutOnes() {
        String validation = service.upload("x,y,w\n3,1,10\n,,1\n");
        String test = service.upload("x,y,w\n100,3,0.5\n");

        JsonNode result =
                pairs("`weight`: `w`, `validation`: {`dataset`: `%s`}, `test`: `%s`".formatted(validation, test));

        assertThat(describe(version(result)).path("centres")).hasToString("[[0.0,1.0],[100.0,1.0]]");
        assertThat(result.path("metrics"))
                .hasToString(json("{`train`:{`inertia`:14.0},`validation`:{`inertia`:90.0},`test`:{`inertia`:2.0}}"));
        assertThat(result.path("clusterSizes")).hasToString("[2,2]");
        assertThat(texts(result.path("warnings")))
                .last()
                .asString()
                .startsWith("1 of the validation rows lack every feature");
    }

    @Test
    void aCanaryOrAShadowMustHaveAsManyClusters() {
        Alias alias = new Alias(service, TestService.freshName());
        String named = "`model`: `" + alias.model() + "`, ";
        pairs(named + "`features`: [`x`, `y`]");
        pairs(named + "`features`: [`y`]");
        train(service.upload(PAIRS), named + "`features`: [`x`, `y`], `params`: {`k`: 3}");

        assertThat(problem(alias.put("`version`: 1, `canary`: {`version`: 3, `percent`: 10}"), 409, "conflict"))
                .contains("predicts one of 3 clusters, and not one of 2 clusters");
        assertThat(texts(alias.point("`version`: 1, `shadow`: {`version`: 2}").path("warnings")))
                .anyMatch(warning -> warning.contains("may mean another cluster"));
        service.predict(alias.model(), "{`x`: 0, `y`: 0}, {`x`: 100, `y`: 0}");
        await().atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(alias.get("/traffic").findValuesAsText("labelDisagreement"))
                        .contains("0.5"));
    }

    @Test
    void aSweepTimesItsPhases() {
        String dataset = files(HEADER + blobs(0, 500), HEADER + blobs(500, 1000));

        JsonNode result = service.train(SweepIT.sweep(
                request(dataset, FIVE), "`samples`: 2, `workerCounts`: " + (workers() == 1 ? "[1]" : "[1, 2]")));

        assertThat(result.path("device").asText()).isEqualTo(device());
        assertThat(result.path("samples")).hasSize(2 * workers()).allSatisfy(sample -> {
            assertThat(sample.path("rows").asInt()).isEqualTo(1000);
            assertThat(sample.path("rounds").asInt()).isPositive();
            assertThat(sample.path("seconds")).hasSize(4).allMatch(phase -> phase.asDouble() > 0);
        });
    }

    @Test
    void rowsThatCannotBeClusteredFailEveryWorker() {
        String dataset = files("x,w\n1,1\n2,1\n", "x,w\n1,1\n2,-1\n");
        String more = "`features`: [`x`], `workers`: " + workers() + ", ";

        assertThat(service.failure(request(dataset, more + "`params`: {`k`: 3}"), "invalid_data"))
                .contains("only 2 distinct points");
        assertThat(service.failure(request(dataset, more + "`params`: {`k`: 2}, `weight`: `w`"), "invalid_data"))
                .contains("is negative");
    }

    @Test
    void aCancelledJobStopsAndLeavesNoVersion() {
        String model = TestService.freshName();
        // So many centres in clouds without structure take very many iterations to settle.
        String csv = HEADER + blobs(0, device().equals("cpu") ? 200_000 : 2_000_000);
        String job = service.submit(request(
                service.upload(csv), "`model`: `" + model + "`, `rounds`: 9999, `params`: {`k`: 1000, `tol`: 0}"));
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> body(service.get(job), 200).path("progress").asDouble() >= 0.2);

        service.send("POST", job + "/cancel", "");

        assertThat(service.awaitEnd(job).path("state").asText()).isEqualTo("cancelled");
        service.get("/api/v1/models/" + model).statusCode(404);
        assertThat(pairs("`features`: [`x`]").path("clusterSizes")).hasToString("[2,2]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            `label`: `y` | Cannot use 'label' with the algorithm kmeans
            `earlyStoppingRounds`: 3 | it stops by itself
            `threshold`: 0.3 | it has no classes
            `promote`: {`alias`: `live`, `metric`: `rmse`} | Cannot use 'promote.metric'
            `promote`: {`alias`: `live`, `metric`: `inertia`} | Cannot promote by inertia
            `params`: {`max_depth`: 3} | Cannot use params.max_depth with the algorithm kmeans
            `params`: {`k`: 0} | a whole number from 1 to 4096
            `params`: {`k`: 2, `n_clusters`: 3} | two names
            `params`: {`tol`: -1} | from 0 to 1
            `params`: {`max_iter`: 5}, `rounds`: 6 | the same setting
            `features`: [`x`, `name`] | Cannot cluster by 'name'
            `features`: [`x`], `categorical`: [`x`] | Cannot cluster by 'x'
            `exclude`: [`x`, `y`, `w`] | No number or boolean is left
            """)
    void whatDoesNotApplyIsRefusedAtSubmission(String more, String detail) {
        assertThat(refusal(service.upload(PAIRS), more)).contains(detail);
    }
}
