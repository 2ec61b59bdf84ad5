package dev.coppice.service.api.lineage;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.api.models.Alias;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rule here covers one test's own model, or jobs that the test has made years old, so the service can be shared. */
class RetentionIT {
    private static final String RULE = "/api/v1/retention";

    private final TestService service = TestService.shared();

    private final Deque<String> unfinished = new ArrayDeque<>();

    @AfterEach
    void turnItOffAndFreeThePool() {
        cancelJobs();
        service.send("PUT", RULE, "{}").statusCode(200);
    }

    private void cancelJobs() {
        while (!unfinished.isEmpty()) {
            service.send("POST", unfinished.pop() + "/cancel", "").statusCode(200);
        }
    }

    private static String versionsOf(String model) {
        return json("{`versions`: {`olderThanDays`: 0, `models`: [`" + model + "`]}}");
    }

    private JsonNode dryRun(String rule) {
        return body(service.send("POST", RULE + "/dry-run", rule), 200);
    }

    private JsonNode run() {
        return body(service.send("POST", RULE + "/run", ""), 200);
    }

    private List<String> versions(String model) {
        return body(service.get("/api/v1/models/" + model + "/versions"), 200).findValuesAsText("version");
    }

    private static Map<String, String> kept(JsonNode report, String kind) {
        return report.path("kept")
                .valueStream()
                .collect(Collectors.toMap(
                        item -> item.path(kind).asText(),
                        item -> item.path("reason").asText()));
    }

    private long bundles() throws IOException {
        try (Stream<Path> files = Files.list(service.dataDir().resolve("storage/models"))) {
            return files.count();
        }
    }

    @Test
    void onlyVersionsThatNothingUsesGo() throws IOException {
        Alias alias = Alias.ofStumps(service, 11);
        String model = alias.model();
        alias.point("`version`: 2");
        alias.point("`version`: 3");
        alias.point("`version`: 3, `canary`: {`version`: 4, `percent`: 0}");
        service.send(
                        "PUT",
                        "/api/v1/models/" + model + "/aliases/trial",
                        json("{`version`: 3, `shadow`: {`version`: 5}}"))
                .statusCode(200);
        String scoring = "{`type`: `score`, `dataset`: `" + service.upload("a,b\n1,1\n") + "`, `model`: `" + model
                + "@%d`, `output`: {`dataset`: `" + freshName() + "`}}";
        service.send(
                        "PUT",
                        "/api/v1/schedules/" + model,
                        json("{`cron`: `0 0 29 2 *`, `job`: " + scoring.formatted(6) + "}"))
                .statusCode(201);
        unfinished.push(service.occupy());
        String waiting = service.submit(json(scoring.formatted(7)));
        unfinished.push(waiting);
        service.predict(model + "@8", "{`a`: 1, `b`: 1}");
        service.get("/api/v1/models/" + model + "@9").statusCode(200);
        long files = bundles();

        JsonNode dry = dryRun(versionsOf(model));
        assertThat(run().at("/counts/versions").asInt())
                .as("it is off by default")
                .isZero();
        assertThat(versions(model)).hasSize(11);
        service.send("PUT", RULE, versionsOf(model)).statusCode(200);
        JsonNode real = run();
        long filesLeft = bundles();
        cancelJobs();
        service.delete("/api/v1/schedules/" + model);

        assertThat(texts(real.path("versions"))).containsExactly(model + "@1", model + "@9", model + "@10");
        assertThat(real.path("versions")).isEqualTo(dry.path("versions"));
        assertThat(kept(real, "version"))
                .isEqualTo(Map.of(
                        model + "@2", "A rollback of the alias 'default' would return to it.",
                        model + "@3", "The alias 'default' points at it.",
                        model + "@4", "The alias 'default' has it as its canary.",
                        model + "@5", "The alias 'trial' has it as its shadow.",
                        model + "@6", "The schedule '" + model + "' names it.",
                        model + "@7", "Job " + waiting.replaceAll(".*/", "") + " uses it.",
                        model + "@8", "It has been answering requests."));
        assertThat(filesLeft).isEqualTo(files - 3);
        assertThat(body(service.get("/api/v1/changes?action=version.deleted&name=" + model), 200)
                        .findValuesAsText("version"))
                .containsExactly("10", "9", "1");

        // The request is in the catalog too, and counts until it is older than idleDays.
        await().untilAsserted(() -> {
            service.sql("UPDATE model_versions SET used_until = 1 WHERE used_until > 1 AND model = '" + model + "'");
            assertThat(texts(dryRun(versionsOf(model)).path("versions")))
                    .containsExactly(model + "@6", model + "@7", model + "@8");
        });
    }

    @Test
    void youngAndExceptedVersionsStay() {
        String model = Alias.ofStumps(service, 5).model();
        service.sql("UPDATE model_versions SET created_at = 1 WHERE version < 4 AND model = '" + model + "'");
        String rule = json("{`versions`: {`models`: [`" + model + "`], %s}}");

        assertThat(texts(dryRun(rule.formatted(json("`olderThanDays`: 1"))).path("versions")))
                .containsExactly(model + "@2", model + "@3");
        assertThat(texts(dryRun(rule.formatted(json("`olderThanDays`: 0, `keepLast`: 3")))
                        .path("versions")))
                .containsExactly(model + "@2");
        assertThat(dryRun(rule.formatted(json("`olderThanDays`: 0, `except`: [`t*`]")))
                        .path("versions"))
                .isEmpty();
    }

    @Test
    void aVersionThatAnAliasTakesMeanwhileStays() throws Exception {
        int count = 16;
        String model = Alias.ofStumps(service, count).model();
        service.send("PUT", RULE, versionsOf(model)).statusCode(200);
        Map<Integer, Future<Integer>> moves = new TreeMap<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            for (int version = 2; version < count; version++) {
                String path = "/api/v1/models/" + model + "/aliases/v" + version;
                String route = json("{`version`: " + version + "}");
                moves.put(
                        version,
                        threads.submit(
                                () -> service.send("PUT", path, route).extract().statusCode()));
            }
            moves.get(3).get();
            run();
        }

        List<String> left = versions(model);
        for (Map.Entry<Integer, Future<Integer>> move : moves.entrySet()) {
            boolean moved = move.getValue().get() == 200;
            assertThat(left.contains(move.getKey().toString()))
                    .as("version %d", move.getKey())
                    .isEqualTo(moved);
            service.get("/api/v1/models/" + model + "@v" + move.getKey() + "/export")
                    .statusCode(moved ? 200 : 404);
        }
    }

    @Test
    void oldJobsGoUnlessSomethingNeedsThem() {
        String dataset = service.upload(Tables.prices(30));
        String profile = json("{`type`: `profile`, `dataset`: `" + dataset + "`}");
        List<String> ids = Stream.of(request(dataset, "`rounds`: 1"), profile, profile)
                .map(job -> service.awaitEnd(service.submit(job)).path("id").asText())
                .toList();
        unfinished.push(service.occupy());
        unfinished.push(service.submit(profile.replace("}", json(", `after`: [`" + ids.get(1) + "`]}"))));
        service.sql("UPDATE jobs SET finished_at = 1 WHERE id IN (" + String.join(", ", ids) + ")");
        String rule = json("{`jobs`: {`olderThanDays`: 3650}}");
        await().until(() -> dryRun(rule).path("jobs").size() == 1);

        assertThat(dryRun(json("{`jobs`: {`olderThanDays`: 3650, `keepLast`: 1}}"))
                        .path("jobs"))
                .isEmpty();
        service.send("PUT", RULE, rule).statusCode(200);
        JsonNode report = run();

        assertThat(texts(report.path("jobs"))).containsExactly(ids.get(2));
        assertThat(kept(report, "job").get(ids.get(0))).matches("It made t\\d+@1.");
        assertThat(kept(report, "job").get(ids.get(1))).endsWith("comes after it.");
        service.get("/api/v1/jobs/" + ids.get(2)).statusCode(404);
    }

    @Test
    void oldChangesGoAndLeaveTheirCount() {
        String dataset = service.upload("a\n1\n");
        service.sql("UPDATE changes SET changed_at = 1 WHERE name = '" + dataset + "'");
        service.send("PUT", RULE, json("{`changes`: {`olderThanDays`: 3650}}")).statusCode(200);

        assertThat(run().at("/counts/changes").asInt()).isEqualTo(1);
        assertThat(body(service.get("/api/v1/changes?name=" + dataset), 200).path("items"))
                .isEmpty();
        assertThat(body(service.get("/api/v1/changes?action=changes"), 200)
                        .at("/items/0/details/count")
                        .asInt())
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            PUT | | {`versions`: {}} | 'versions.olderThanDays' is required
            PUT | | {`versions`: {`olderThanDays`: 1, `keepLast`: 0}} | 'versions.keepLast' must be at least 1
            PUT | | {`versions`: {`olderThanDays`: 1, `idleDays`: 0}} | 'versions.idleDays'
            PUT | | {`versions`: {`olderThanDays`: 1, `except`: [`fare@3`]}} | write a model's name
            PUT | | {`jobs`: {`olderThan`: 1}} | olderThanDays
            POST | /run | {`dryRun`: true} | This route takes no body
            """)
    void aWrongRuleIsRefused(String method, String below, String rule, String detail) {
        assertThat(problem(
                        service.send(method, RULE + Objects.toString(below, ""), json(rule)), 400, "invalid_request"))
                .contains(detail);
    }
}
