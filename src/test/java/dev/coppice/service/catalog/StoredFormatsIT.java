package dev.coppice.service.catalog;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.jobs.ScoreIT;
import dev.coppice.service.jobs.training.SweepIT;
import dev.coppice.service.jobs.training.TuneIT;
import dev.coppice.testing.Postgres;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What each release stored opens whole in this one. An archive under {@code stored/} holds a data folder, a PostgreSQL
 * dump with its storage root, an exported bundle, and the answers of the day. They are added to, and never changed.
 */
class StoredFormatsIT {
    private static final Path ARCHIVES = Path.of("src/test/resources/stored");
    private static final String ROWS =
            "{`x`: 4, `colour`: `blue`, `shop`: 1}, {`x`: null, `colour`: `mauve`, `shop`: 7}";

    static Stream<Path> archives() {
        return Stream.of(ARCHIVES.toFile().listFiles()).map(File::toPath);
    }

    @ParameterizedTest
    @MethodSource("archives")
    void aDataFolderOpens(Path archive, @TempDir Path folder) throws IOException {
        unpack(archive, folder);
        try (TestService service = new TestService(folder.resolve("sqlite"), Map.of("coppice.database.url", ""))) {
            check(service, folder.resolve("sqlite"));
        }
    }

    @ParameterizedTest
    @MethodSource("archives")
    void aPostgresDumpOpens(Path archive, @TempDir Path folder) throws IOException {
        unpack(archive, folder);
        Map<String, String> catalog = Postgres.shared().newCatalog();
        Postgres.execute(catalog.get("coppice.database.url"), Files.readString(folder.resolve("postgres/dump.sql")));
        try (TestService service = new TestService(folder.resolve("postgres"), catalog)) {
            check(service, folder.resolve("postgres"));
        }
    }

    private static void check(TestService service, Path stored) throws IOException {
        JsonNode answers = Json.read(Files.readString(stored.resolve("answers.json")), JsonNode.class);
        answers.path("gets")
                .forEachEntry((path, expected) -> assertHolds(path, body(service.get(path), 200), expected));
        String imported = service.importModel(Files.readAllBytes(stored.resolve("bundle.zip")));
        for (String model : List.of("prices", "prices@second", imported)) {
            assertThat(TestService.numbers(service.predict(model, ROWS).path("predictions")))
                    .containsExactly(TestService.numbers(answers.path("predictions")), within(1e-5));
        }
        answers.path("served")
                .forEachEntry((model, expected) -> assertThat(
                                TestService.numbers(service.predict(model, ROWS).path("predictions")))
                        .as(model)
                        .containsExactly(TestService.numbers(expected), within(1e-5)));
        assertThat(service.predict("stump", "{`a`: 1, `b`: 1}")
                        .at("/predictions/0")
                        .asInt())
                .isEqualTo(3);
        assertThat(body(service.get("/api/v1/models/prices/aliases/second/history"), 200)
                        .findValuesAsText("version"))
                .containsExactly("1");
        service.get("/api/v1/models/prices/drift").statusCode(200);
        checkRecoveredLineage(service);
        assertThat(service.get("/api/v1/jobs/1/logs").extract().asString()).contains("round 0");

        service.train(
                json("{`type`: `transform`, `dataset`: `rows`, `pipeline`: `coded`, `output`: {`dataset`: `again`}}"));
        assertThat(body(service.get("/api/v1/datasets/again/rows"), 200).get("rows"))
                .isEqualTo(
                        answers.path("gets").path("/api/v1/datasets/coded/rows").path("rows"));
        checkOnlyAJobsOutputIsReplaced(service);
    }

    private static void checkRecoveredLineage(TestService service) {
        JsonNode scored = body(service.get("/api/v1/datasets/scored/lineage?direction=upstream"), 200);
        assertThat(scored.path("jobs").findValuesAsText("id")).containsExactly("3", "1");
        assertThat(scored.path("jobs").findValuesAsText("artifact"))
                .containsExactly("dataset/rows@1", "model/prices@1", "dataset/rows@1");
        assertThat(scored.path("artifacts").findValuesAsText("name"))
                .containsExactly("scored", "rows", "prices", "held");
        assertThat(scored.path("artifacts").findValuesAsText("state")).containsOnly("present");
        assertThat(body(service.get("/api/v1/pipelines/coded/lineage"), 200)
                        .path("jobs")
                        .findValuesAsText("id"))
                .containsExactly("2");
        assertThat(body(service.get("/api/v1/jobs?type=score&model=prices@1"), 200)
                        .at("/items/0/id")
                        .asText())
                .isEqualTo("3");
        await().until(() -> body(service.get("/api/v1/models/stump/lineage"), 200)
                .at("/artifacts/0/origin")
                .asText()
                .equals("import"));
    }

    /** The archive as it would be had its first job been deleted, and the output of its third been replaced. */
    private static void checkLineageWithGaps(TestService service) {
        await().untilAsserted(() -> assertThat(body(service.get("/api/v1/models/prices@1/lineage"), 200)
                        .path("jobs")
                        .findValuesAsText("id"))
                .startsWith("1")
                .contains("3"));
        JsonNode made = body(service.get("/api/v1/jobs/1/lineage"), 200).at("/jobs/0");
        assertThat(made.path("deleted").asBoolean()).isTrue();
        assertThat(made.findValuesAsText("artifact")).containsExactly("dataset/rows@1");
        JsonNode scored = body(service.get("/api/v1/datasets/scored/lineage?depth=0"), 200)
                .path("artifacts");
        assertThat(scored.findValuesAsText("state")).containsExactly("present", "unknown");
        assertThat(scored.findValuesAsText("job")).containsExactly("3");
        assertThat(scored.get(1).has("version")).isFalse();

        service.importVersion("stump", Tables.stump(4)).statusCode(201);
        service.delete("/api/v1/models/stump/aliases/default").statusCode(204);
        assertThat(body(
                                service.send(
                                        "POST",
                                        "/api/v1/retention/dry-run",
                                        json("{`versions`: {`olderThanDays`: 0, `models`: [`stump`]}}")),
                                200)
                        .at("/kept/0/reason")
                        .asText())
                .as("its requests before the upgrade are not known")
                .isEqualTo("It has been answering requests.");
    }

    @Test
    void lineageIsRecoveredOnlyAsFarAsItIsProven(@TempDir Path folder) throws IOException {
        unpack(ARCHIVES.resolve("fourth.zip"), folder);
        String catalog = "jdbc:sqlite:" + folder.resolve("sqlite/data/catalog.db");
        Postgres.execute(catalog, "DELETE FROM job_transcripts WHERE job_id = 1");
        Postgres.execute(catalog, "DELETE FROM jobs WHERE id = 1");
        Postgres.execute(catalog, "UPDATE snapshots SET created_at = created_at + 60000 WHERE id = 5");
        try (TestService service = new TestService(
                folder.resolve("sqlite"), Map.of("coppice.database.url", "", "coppice.serve-only", "true"))) {
            checkLineageWithGaps(service);
        }
    }

    private static void checkOnlyAJobsOutputIsReplaced(TestService service) {
        String writing = json(
                "{`type`: `transform`, `dataset`: `again`, `steps`: [{`filter`: `true`}], `output`: {`dataset`: `%s`}}");
        problem(service.send("POST", "/api/v1/jobs", writing.replace("%s", "rows")), 409, "conflict");
        service.train(writing.replace("%s", "coded"));
    }

    /** A later version may add fields. */
    private static void assertHolds(String place, JsonNode actual, JsonNode expected) {
        if (expected.isObject()) {
            expected.forEachEntry((name, value) -> assertHolds(place + "." + name, actual.path(name), value));
        } else if (expected.isArray()) {
            assertThat(actual.size()).as(place).isEqualTo(expected.size());
            IntStream.range(0, expected.size())
                    .forEach(i -> assertHolds(place + "[" + i + "]", actual.get(i), expected.get(i)));
        } else {
            assertThat(actual).as(place).isEqualTo(expected);
        }
    }

    /** When a format changes: {@code ./coppice test -Dstored.add=NAME}. */
    @Test
    @EnabledIfSystemProperty(named = "stored.add", matches = ".+")
    void addAnArchiveOfTodaysFormats(@TempDir Path folder) throws IOException {
        fill(folder.resolve("sqlite"), Map.of());
        Map<String, String> catalog = Postgres.shared().newCatalog();
        fill(folder.resolve("postgres"), catalog);
        Files.writeString(
                folder.resolve("postgres/dump.sql"), Postgres.shared().dump(catalog.get("coppice.database.url")));

        Path archive = Files.createDirectories(ARCHIVES).resolve(System.getProperty("stored.add") + ".zip");
        assertThat(archive).doesNotExist();
        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
            copy(folder, zip.getPath("/"));
        }
    }

    private static void fill(Path folder, Map<String, String> settings) throws IOException {
        try (TestService service = new TestService(folder, settings)) {
            service.send("PUT", "/api/v1/datasets/rows/content", Tables.prices(60))
                    .statusCode(201);
            service.send(
                            "PUT",
                            "/api/v1/datasets/zipped/content?nullValues=-&thousands=.",
                            "application/gzip",
                            Tables.gzip("day;amount\n31.01.2024;1.234,5\n01.02.2024;-\n"))
                    .statusCode(201);
            String steps =
                    "`steps`: [{`derive`: {`z`: `x * 2`}}, {`categorify`: {`columns`: [`colour`]}}, {`normalize`: {`columns`: [`x`]}}]";
            service.train(request(
                    "rows",
                    "`model`: `prices`, `rounds`: 3, `categorical`: [`shop`], `validation`: {`fraction`: 0.2, `output`: `held`}, `promote`: {`alias`: `second`}, "
                            + steps));
            service.train(json(
                    "{`type`: `transform`, `dataset`: `rows`, `savePipeline`: `coded`, `output`: {`dataset`: `coded`}, "
                            + steps + "}"));
            service.train(ScoreIT.score("rows", "prices", "scored", ""));
            service.train(json("{`type`: `profile`, `dataset`: `rows`}"));
            service.failure(request("rows", "`steps`: [{`filter`: `x < 0`}]"), "invalid_data");
            service.importVersion("stump", Tables.stump(3)).statusCode(201);

            ObjectNode answers = JsonNodeFactory.instance.objectNode();
            answers.set("predictions", service.predict("prices", ROWS).path("predictions"));
            addOtherJobsAndARollout(service);
            addOtherTasks(service);
            addKeyedStepsAndALog(service);
            for (String model : List.of("prices@2", "forest", "zones", "ranged", "calibrated", "both", "keyed")) {
                answers.withObjectProperty("served")
                        .set(model, service.predict(model, ROWS).path("predictions"));
            }
            for (String path : List.of(
                    "datasets",
                    "datasets/rows/rows",
                    "datasets/zipped/rows",
                    "datasets/held/rows",
                    "datasets/coded/rows",
                    "datasets/scored/rows",
                    "jobs",
                    "models",
                    "models/prices/versions",
                    "models/prices/aliases/trial/history",
                    "models/prices/aliases/trial/traffic",
                    "models/keyed/lineage",
                    "models/keyed/aliases/logged/metrics",
                    "datasets/keyed-logged-log/rows",
                    "retention",
                    "changes?name=keyed",
                    "models/zones",
                    "models/ranged/versions",
                    "pipelines/coded")) {
                answers.withObjectProperty("gets").set("/api/v1/" + path, body(service.get("/api/v1/" + path), 200));
            }
            Files.writeString(folder.resolve("answers.json"), answers.toPrettyString());
            Files.write(
                    folder.resolve("bundle.zip"),
                    service.get("/api/v1/models/prices/export").extract().asByteArray());
        }
    }

    private static void addOtherTasks(TestService service) {
        service.train(
                request(
                        "rows",
                        "`model`: `ranged`, `params`: {}, `offset`: `shop`, `intervals`: {`coverage`: 0.5}, `validation`: {`folds`: 2}"));
        service.train(
                request(
                        "rows",
                        "`model`: `calibrated`, `rounds`: 3, `label`: `high`, `steps`: [{`derive`: {`high`: `y > 25`}}], `features`: [`x`, `colour`], `validation`: {`folds`: 2}, `classWeights`: `balanced`, `calibrate`: true, `threshold`: {`maximize`: `f1`}"));
        service.train(request("rows", "`model`: `both`, `rounds`: 3, `label`: null, `labels`: [`y`, `shop`]"));
        service.train(json("{`type`: `evaluate`, `dataset`: `rows`, `models`: [`prices@1`, `ranged`], `priority`: 1}"));
    }

    private static void addKeyedStepsAndALog(TestService service) {
        service.send("PUT", "/api/v1/datasets/shops/content", "shop,since,size\n1,0,30\n1,3,50\n2,0,70\n")
                .statusCode(201);
        service.train(request("rows", """
                `model`: `keyed`, `rounds`: 3, `steps`: [{`derive`: {`step`: `CAST(floor(x) AS integer)`}},
                  {`lookup`: {`dataset`: `shops`, `on`: `shop`, `time`: {`step`: `since`}}},
                  {`groupStats`: {`keys`: [`shop`], `column`: `x`}}, {`targetEncode`: {`columns`: [`colour`]}},
                  {`bucketize`: {`columns`: [`x`], `quantiles`: 3}}]"""));
        String alias = "/api/v1/models/keyed/aliases/logged";
        service.send("PUT", alias, json("{`version`: 1}"));
        service.send("PUT", alias + "/log", json("{`id`: `shop`, `retentionDays`: 36500}"))
                .statusCode(200);
        service.predict("keyed@logged", ROWS);
        service.send("POST", alias + "/labels", json("{`rows`: [{`shop`: 1, `label`: 20}]}"))
                .statusCode(200);
        service.send("POST", alias + "/log/flush", "").statusCode(200);
        service.send("PUT", "/api/v1/retention", json("{`jobs`: {`olderThanDays`: 36500}}"))
                .statusCode(200);
    }

    private static void addOtherJobsAndARollout(TestService service) {
        service.train(TuneIT.tune(request("rows", "`model`: `prices`, `rounds`: 3, `test`: `held`"), "`trials`: 2"));
        service.train(SweepIT.sweep(request("rows", "`rounds`: 2"), "`samples`: 2, `workerCounts`: [1]"));
        service.train(request("rows", "`model`: `forest`, `algorithm`: `randomForest`, `params`: {`trees`: 3}"));
        service.train(
                request("rows", "`model`: `zones`, `algorithm`: `kmeans`, `label`: null, `features`: [`x`, `shop`]"));
        String trial = "/api/v1/models/prices/aliases/trial";
        service.send("PUT", trial, json("{`version`: 1, `canary`: {`version`: 2, `percent`: 10}}"));
        service.send("PUT", trial, json("{`version`: 1, `shadow`: {`version`: 2}}"))
                .statusCode(200);
        service.predict("prices@trial", ROWS);
        await().atMost(Duration.ofSeconds(60))
                .until(() -> body(service.get(trial + "/traffic"), 200)
                        .findValuesAsText("comparedRows")
                        .contains("2"));
    }

    private static void unpack(Path archive, Path folder) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            copy(zip.getPath("/"), folder);
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                Path target = to.resolve(from.relativize(file).toString());
                Files.createDirectories(target.getParent());
                Files.copy(file, target);
            }
        }
    }
}
