package dev.coppice.service.api.models;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Logs, labels and rules through the API. A stump's version n predicts 10 n where {@code a} is at most 5. */
class PredictionLogIT {
    private final TestService service = TestService.shared();

    @Test
    void everyRouteIsLoggedWithItsIdsAndNoIdFailsARequest() {
        Alias alias = Alias.ofStumps(service, 2);
        service.predict(alias.model(), "{`a`: 0, `b`: 0}");
        assertThat(problem(service.get(alias.path() + "/log"), 404, "not_found"))
                .contains("has no prediction log");
        alias.log("`id`: `key`, `explanations`: true");

        service.predict(
                alias.model(),
                "{`key`: 12345678901234567890, `a`: 1, `b`: null, `secret`: 1}, {`a`: 6, `b`: 2}, {`key`: [1], `a`: 2, `b`: 2}");
        post(
                alias.modelPath() + "/predict?id=other&output=margin",
                "{`columns`: [`other`, `key`, `a`, `b`], `data`: [[`o`, `k`, 3, 3]]}");
        csv(alias.modelPath() + "/predict", "a,b,key\n4,4,007\n");
        csv(alias.modelPath() + "/predict", "a,b\n5,5\n");
        post(alias.modelPath() + "/explain", "{`rows`: [{`key`: `why`, `a`: 7, `b`: 7}]}");
        String infer = "/v2/models/" + alias.model() + "/infer";
        post(
                infer,
                "{`id`: `r`, `inputs`: [{`name`: `input__0`, `shape`: [2, 2], `datatype`: `FP64`, `data`: [8, 8, 9, 9]}]}");
        post(infer, """
                {`id`: `s`, `inputs`: [{`name`: `a`, `shape`: [1], `datatype`: `FP64`, `data`: [1]},
                  {`name`: `b`, `shape`: [1], `datatype`: `FP64`, `data`: [1]},
                  {`name`: `key`, `shape`: [1], `datatype`: `INT64`, `data`: [42]}]}""");
        service.predict(alias.model() + "@1", "{`key`: `direct`, `a`: 0, `b`: 0}");
        service.send("POST", alias.modelPath() + "/predict", json("{`rows`: [{`key`: `failed`}]}"))
                .statusCode(400);

        assertThat(alias.flush().path("loggedRows").asInt()).isEqualTo(10);
        assertThat(body(service.get("/api/v1/datasets/" + alias.logDataset()), 200)
                        .findValuesAsText("name"))
                .containsExactly(
                        alias.logDataset(),
                        "_time",
                        "_id",
                        "_version",
                        "_role",
                        "_move",
                        "_group",
                        "label",
                        "_prediction",
                        "a",
                        "b");
        assertThat(rows(alias, "_id", "_role", "_prediction", "a", "b"))
                .containsExactlyInAnyOrder(
                        "12345678901234567890 main 10.0 1.0 null",
                        "null main 11.0 6.0 2.0",
                        "null main 10.0 2.0 2.0",
                        "o main 10.0 3.0 3.0",
                        "007 main 10.0 4.0 4.0",
                        "null main 10.0 5.0 5.0",
                        "why explain 11.0 7.0 7.0",
                        "r:0 main 11.0 8.0 8.0",
                        "r:1 main 11.0 9.0 9.0",
                        "42 main 10.0 1.0 1.0");

        alias.log("`percent`: 0");
        service.predict(alias.model(), "{`a`: 0, `b`: 0}");
        alias.log("`percent`: 100");
        csv(alias.modelPath() + "/predict", "a,b\n" + "1,1\n".repeat(400_000));
        JsonNode log = alias.flush();
        assertThat(log.path("rows").asInt()).isEqualTo(10);
        assertThat(log.path("droppedRows").asInt())
                .as("a request that is larger than the log's memory")
                .isEqualTo(400_000);
    }

    @Test
    void callersSideBySideHaveEachRowLoggedOnce() {
        Alias alias = Alias.ofStumps(service, 1);
        alias.log("`id`: `key`");
        int requests = 100;
        int rows = 100;

        try (ExecutorService callers = Executors.newFixedThreadPool(8)) {
            IntStream.range(0, requests)
                    .mapToObj(request -> IntStream.range(request * rows, (request + 1) * rows)
                            .mapToObj("{`key`: `k%1$d`, `a`: %1$d, `b`: 0}"::formatted)
                            .collect(Collectors.joining(",")))
                    .forEach(body -> callers.execute(() -> service.predict(alias.model(), body)));
        }

        assertThat(alias.flush().path("droppedRows").asInt()).isZero();
        assertThat(service.get("/api/v1/datasets/" + alias.logDataset() + "/content?format=csv&columns=_id,a")
                        .statusCode(200)
                        .extract()
                        .asString()
                        .lines()
                        .skip(1)
                        .sorted())
                .isEqualTo(IntStream.range(0, requests * rows)
                        .mapToObj("k%1$d,%1$d.0"::formatted)
                        .sorted()
                        .toList());
    }

    @Test
    void labelsInEachFormGiveTheMainVersionAndItsShadowTheirMetrics() {
        Alias alias = Alias.ofStumps(service, 2);
        long move = alias.point("`version`: 1, `shadow`: {`version`: 2}")
                .path("move")
                .asLong();
        alias.log("`id`: `key`, `label`: `y`");
        String labels = alias.path() + "/labels";
        post(labels, "{`rows`: [{`key`: 1, `y`: 11}, {`key`: `unknown`, `y`: 0}]}");
        csv(alias.modelPath() + "/predict", "key,a,b\n1,1,1\n1.50,1,1\n3,1,1\n4,1,1\n5,1,1\n");
        csv(labels, "y;key\n12;1.50\n");
        post(labels, "{`dataset`: `" + service.upload("n,truth\n3,99\n3,13\n") + "`, `id`: `n`, `label`: `truth`}");
        post(labels + "?label=z", "{`data`: [[14, 4]], `columns`: [`z`, `key`]}");
        var refused = service.send("POST", labels, json("{`rows`: [{`key`: 5, `y`: 1}, {`key`: 1, `y`: `x`}]}"));
        assertThat(problem(refused, 400, "invalid_data"))
                .isEqualTo("Cannot read row 2 of the labels: 'x' is not a finite number.");
        assertThat(refused.extract().jsonPath().getString("pointer")).isEqualTo("/rows/1");
        assertThat(problem(service.send("POST", labels, json("{`rows`: [{`key`: 5}]}")), 400, "unknown_column"))
                .contains("no column 'y'");

        JsonNode log = await().until(alias::flush, found -> found.path("rows").asInt() == 10);
        assertThat(log.path("labelledRows").asInt()).isEqualTo(8);
        assertThat(log.path("labels").asInt()).isEqualTo(5);
        JsonNode period = alias.get("/metrics").at("/items/0");
        assertThat(period.path("move").asLong()).isEqualTo(move);
        assertThat(period.findValuesAsText("role")).containsExactly("main", "shadow");
        assertThat(period.findValuesAsText("mae")).containsExactly("2.5", "7.5");
        assertThat(alias.get("/metrics?by=hour").at("/items/0/versions")).isEqualTo(period.path("versions"));
        assertThat(service.metrics())
                .contains(
                        "coppice_live_metric{alias=\"default\",by=\"day\",metric=\"mae\",model=\"%s\",role=\"shadow\",version=\"2\"} 7.5"
                                .formatted(alias.model()));
    }

    @Test
    void aClassifiersLogGivesTheMetricsOfAScoreJobOnIt() {
        String table = Tables.csv(300, (x, _, noise) -> x + 2 * noise.nextGaussian() > 5 ? "high" : "low");
        Alias alias = new Alias(
                service,
                service.train(TestService.request(service.upload(table), "`rounds`: 3"))
                        .path("model")
                        .asText());
        alias.log("`id`: `n`, `label`: `y`");
        List<String> lines = table.lines().toList();
        String numbered = IntStream.range(0, lines.size())
                .mapToObj(i -> (i == 0 ? "n" : i) + "," + lines.get(i) + "\n")
                .collect(Collectors.joining());
        JsonNode answer = csv(alias.modelPath() + "/predict", numbered);
        csv(alias.path() + "/labels", numbered);
        alias.flush();

        assertThat(rows(alias, "_class")).isEqualTo(texts(answer.path("labels")));
        JsonNode scored =
                service.train(json("{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `%s`}}"
                        .formatted(alias.logDataset(), alias.model(), TestService.freshName())));
        JsonNode live = alias.get("/metrics").at("/items/0/versions/0/metrics");
        for (String metric : List.of("logloss", "accuracy", "auc", "aucpr")) {
            assertThat(live.path(metric).asDouble(-1))
                    .as(metric)
                    .isCloseTo(scored.at("/metrics/" + metric).asDouble(), within(1e-9));
        }
    }

    @Test
    void retentionDeletesFilesButNotUnderAJobThatHasPinnedThem() {
        Alias alias = Alias.ofStumps(service, 1);
        alias.log("");
        service.predict(alias.model(), "{`a`: 1, `b`: 1}");
        List<Path> others = parquetFiles();
        alias.flush();
        List<Path> pinned =
                parquetFiles().stream().filter(file -> !others.contains(file)).toList();
        String blocker = service.occupy();
        String job = service.submit(json("{`type`: `profile`, `dataset`: `" + alias.logDataset() + "`}"));
        service.predict(alias.model(), "{`a`: 2, `b`: 2}");
        assertThat(alias.flush().path("rows").asInt()).isEqualTo(2);
        List<Path> merged = parquetFiles().stream()
                .filter(file -> !others.contains(file) && !pinned.contains(file))
                .toList();
        assertThat(pinned).hasSize(1);
        assertThat(merged).hasSize(1);

        alias.log("`retentionDays`: 1e-9");
        assertThat(alias.flush().path("rows").asInt()).isZero();
        service.get("/api/v1/datasets/" + alias.logDataset()).statusCode(404);
        service.sql("UPDATE log_files SET retired_at = 0 WHERE retired_at IS NOT NULL AND dataset = '"
                + alias.logDataset() + "'");
        await().until(() -> Files.notExists(merged.getFirst().getParent()));
        assertThat(pinned.getFirst()).exists();

        service.send("POST", blocker + "/cancel", "");
        assertThat(service.awaitEnd(job).at("/result/rows/read").asInt()).isEqualTo(1);
        await().until(() -> Files.notExists(pinned.getFirst()));
    }

    @Test
    void aLogKeepsItsAliasAndItsDatasetUntilItIsDeleted() throws IOException {
        Alias alias = Alias.ofStumps(service, 1);
        String log = alias.path() + "/log";
        problem(service.send("PUT", log, json("{`dataset`: `" + service.upload("a\n1\n") + "`}")), 409, "conflict");
        problem(service.send("PUT", log, json("{`percent`: 101}")), 400, "invalid_request");
        alias.log("");
        service.predict(alias.model(), "{`a`: 1, `b`: 1}");
        List<Path> others = parquetFiles();
        alias.flush();

        String dataset = "/api/v1/datasets/" + alias.logDataset();
        for (ValidatableResponse refused : List.of(
                service.delete(dataset),
                service.send("PUT", dataset + "/content", "text/csv", "a\n1\n".getBytes(UTF_8)),
                service.delete(alias.path()),
                service.delete(alias.modelPath()),
                service.send("PUT", log, json("{`label`: `other`}")))) {
            assertThat(problem(refused, 409, "conflict")).contains("Delete the log");
        }

        // As after a catalog has been restored from a backup.
        for (Path file : parquetFiles()) {
            if (!others.contains(file)) {
                Files.delete(file);
            }
        }
        service.predict(alias.model(), "{`a`: 2, `b`: 2}");
        assertThat(alias.flush().path("droppedRows").asInt()).isEqualTo(1);
        assertThat(rows(alias, "a")).containsExactly("2.0");

        service.delete(log).statusCode(204);
        service.get(dataset).statusCode(404);
        service.delete(alias.modelPath()).statusCode(204);
    }

    @Test
    void aRuleRollsBackAWorseCanaryAndPromotesABetterOne() {
        Alias alias = Alias.ofStumps(service, 2);
        String route =
                "`version`: 1, `canary`: {`version`: 2, `percent`: 50, `rule`: {`metric`: `%s`, `maxErrorIncrease`: 0.5}}";
        assertThat(problem(alias.put(route.formatted("mae")), 409, "conflict")).contains("Start its log first");
        alias.log("`id`: `id`");
        assertThat(problem(alias.put(route.formatted("auc")), 400, "invalid_request"))
                .contains("such as rmse, mae");

        long move = alias.point(route.formatted("mae")).path("move").asLong();
        JsonNode rolledBack = serveAndLabel(alias, "a", 10);
        assertThat(rolledBack.path("version").asInt()).isEqualTo(1);
        assertThat(rolledBack.has("canary")).isFalse();
        assertThat(rolledBack.path("reason").asText())
                .startsWith("Rolled back version 2: mae is 10 against 0, so the canary is worse by between");
        assertThat(alias.get("/traffic?move=" + move).at("/rule/verdict").asText())
                .isEqualTo("rollBack");
        assertThat(problem(alias.rollBack(""), 409, "conflict")).contains("its last move was a rollback");

        alias.point(route.formatted("mae"));
        JsonNode promoted = serveAndLabel(alias, "b", 20);
        assertThat(promoted.path("version").asInt()).isEqualTo(2);
        assertThat(promoted.path("reason").asText()).startsWith("Promoted version 2: errors is 0 against 0");
        assertThat(body(alias.rollBack(""), 200).path("version").asInt()).isEqualTo(1);
    }

    /** Gives the move that the rule then made. */
    private JsonNode serveAndLabel(Alias alias, String prefix, int truth) {
        IntStream.range(0, 300)
                .forEach(i -> alias.versions(
                        alias.modelPath() + "/predict",
                        json("{`rows`: [{`id`: `" + prefix + i + "`, `a`: 1, `b`: 1}]}"),
                        1,
                        _ -> "user-" + i));
        alias.flush();
        assertThat(alias.get("/traffic").at("/rule/verdict").asText()).isEqualTo("wait");
        post(
                alias.path() + "/labels",
                IntStream.range(0, 300)
                        .mapToObj(i -> "{`id`: `" + prefix + i + "`, `label`: " + truth + "}")
                        .collect(Collectors.joining(",", "{`rows`: [", "]}")));
        alias.flush();
        JsonNode last = alias.get("/history").at("/items/0");
        assertThat(last.path("cause").asText()).isEqualTo("rule");
        return last;
    }

    private void post(String path, String text) {
        body(service.send("POST", path, json(text)), 200);
    }

    private JsonNode csv(String path, String text) {
        return body(service.send("POST", path, "text/csv", text.getBytes(UTF_8)), 200);
    }

    private List<String> rows(Alias alias, String... columns) {
        return body(service.get("/api/v1/datasets/" + alias.logDataset() + "/rows?limit=1000"), 200)
                .path("rows")
                .valueStream()
                .map(row -> Stream.of(columns)
                        .map(column -> row.path(column).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    /** Folders that other logs have left may go at any moment, which {@link Files#walk} would take for an error. */
    private List<Path> parquetFiles() {
        return children(service.dataDir().resolve("storage/logs").toFile())
                .flatMap(PredictionLogIT::children)
                .map(File::toPath)
                .toList();
    }

    private static Stream<File> children(File folder) {
        return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
    }
}
