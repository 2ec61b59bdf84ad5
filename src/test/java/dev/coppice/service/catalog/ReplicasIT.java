package dev.coppice.service.catalog;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.api.models.Alias;
import dev.coppice.service.api.predictions.Inference;
import dev.coppice.testing.Postgres;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import dev.coppice.testing.WebhookReceiver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several services on one PostgreSQL catalog and one storage root. */
class ReplicasIT {
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    @TempDir
    Path folder;

    private TestService replica(String name, Map<String, String> catalog, String... more) {
        Map<String, String> settings = new HashMap<>(catalog);
        settings.put("coppice.storage-uri", folder.resolve("storage").toUri().toString());
        settings.put("coppice.cluster.checkpoint-interval", "100ms");
        Stream.of(more).forEach(flag -> settings.put(flag, "true"));
        return new TestService(folder.resolve(name), settings);
    }

    @Test
    @Tag("long")
    void aJobRunsOnceAndIsTakenOverFromAnOwnerThatFreezes() throws Exception {
        Map<String, String> catalog = Postgres.shared().newCatalog();
        try (WebhookReceiver receiver = new WebhookReceiver();
                TestService first = replica("first", withWebhook(catalog, receiver));
                TestService second = replica("second", withWebhook(catalog, receiver))) {
            String dataset = second.upload(Tables.prices(20_000));
            aScheduleRunsOnce(second, dataset, receiver);
            String quick = second.submit(request(dataset, "`rounds`: 3"));
            assertThat(second.get(quick + "/events").extract().asString())
                    .contains("\"round\":2", "\"state\":\"succeeded\"", "\"attempts\":1");
            String watched = second.awaitEnd(quick).at("/result/model").asText();
            Alias logged = new Alias(second, watched);
            aRuleActsOnce(first, second, receiver);
            logged.log("");
            await().until(() ->
                    first.metrics().contains("coppice_log_rows_total{alias=\"default\",model=\"" + watched));
            first.predict(watched, "{`x`: 1, `colour`: `red`, `shop`: 1}");

            String endless = first.submit(request(dataset, "`rounds`: 10000000"));
            await().atMost(TIMEOUT)
                    .until(() ->
                            second.get(endless + "/logs").extract().asString().contains("round 1"));
            assertThat(body(second.send("POST", endless + "/cancel", ""), 200)
                            .path("state")
                            .asText())
                    .isEqualTo("cancelled");
            long ownersDriver = driver(first);
            assertThat(body(second.get("/api/v1/cluster"), 200)
                            .at("/workers/0/pid")
                            .asLong())
                    .isEqualTo(ownersDriver);

            String job = second.submit(request(dataset, "`rounds`: 1500, `params`: {`max_depth`: 3}, `model`: `once`"));
            await().atMost(TIMEOUT)
                    .until(() -> first.get(job + "/logs").extract().asString().contains("round 200"));
            // Its driver goes on and finishes, so the owner wakes with a model that it must not commit.
            signal("STOP", first.process().pid());
            JsonNode ended;
            try {
                ended = second.awaitEnd(job);
            } finally {
                signal("CONT", first.process().pid());
            }

            assertThat(ended.path("state").asText()).as(ended.toString()).isEqualTo("succeeded");
            assertThat(ended.path("attempts").asInt()).isEqualTo(2);
            second.predict(watched, "{`x`: 2, `colour`: `red`, `shop`: 1}");
            await().untilAsserted(() -> assertThat(body(second.get("/api/v1/models/" + watched + "/drift"), 200)
                            .path("rows")
                            .asInt())
                    .as("the rows of both replicas")
                    .isEqualTo(2));
            await().atMost(TIMEOUT).until(() -> logged.flush().path("rows").asInt() == 2);

            aBaselineIsSeenByBoth(second, first, dataset, watched);

            // Taking over replaces the driver, and this one is held still so that it has a request in hand by then.
            signal("STOP", await().until(() -> driver(first), pid -> pid != 0 && pid != ownersDriver));
            CompletableFuture<JsonNode> preview = CompletableFuture.supplyAsync(
                    () -> body(first.get("/api/v1/datasets/" + dataset + "/rows?limit=3"), 200));
            second.process().kill();
            assertThat(preview.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS).path("rows"))
                    .hasSize(3);

            first.train(request(dataset, "`rounds`: 1"));
            assertThat(body(first.get("/api/v1/models/once/versions"), 200).path("items"))
                    .hasSize(1);
            assertThat(first.awaitEnd(job).path("result")).isEqualTo(ended.path("result"));

            receiver.awaitEvent("/", "job.ended", "job", ended.path("id").asText());
            assertThat(body(first.get("/api/v1/jobs"), 200).path("items"))
                    .filteredOn(found -> found.path("tags").has("schedule"))
                    .hasSize(1);
        }
    }

    /** The canary needs a column that no request has. */
    private static void aRuleActsOnce(TestService first, TestService second, WebhookReceiver receiver) {
        Alias alias = Alias.ofStumps(second, 1);
        second.importVersion(alias.model(), Tables.wideStump(1)).statusCode(201);
        alias.point("`version`: 1, `canary`: {`version`: 2, `percent`: 50, `rule`: {}}, `allowNewInputs`: true");
        await().ignoreExceptions()
                .until(() -> new Alias(first, alias.model()).get("").has("canary"));
        for (int i = 0; i < 60; i++) {
            (i % 2 == 0 ? first : second)
                    .http()
                    .header(Inference.ROUTING_KEY, "user-" + i)
                    .contentType("application/json")
                    .body(TestService.json("{`rows`: [{`a`: 1, `b`: 1}]}"))
                    .post("/api/v1/models/" + alias.model() + "/predict");
        }

        assertThat(receiver.awaitEvent("/", "alias.moved", "cause", "rule")
                        .path("reason")
                        .asText())
                .startsWith("Rolled back version 2: errors is 1 against 0");
        assertThat(alias.get("/history").findValuesAsText("cause")).containsExactly("rule", "request", "first");
    }

    private static Map<String, String> withWebhook(Map<String, String> catalog, WebhookReceiver receiver) {
        Map<String, String> settings = new HashMap<>(catalog);
        settings.put("coppice.webhooks.ci.url", receiver.url("/"));
        settings.put("coppice.webhooks.ci.secret", WebhookReceiver.SECRET);
        return settings;
    }

    private static void aBaselineIsSeenByBoth(TestService holder, TestService other, String dataset, String model) {
        holder.train(
                TestService.json("{`type`: `baseline`, `dataset`: `%s`, `model`: `%s`}".formatted(dataset, model)));
        // Only the holder is asked, so the other has had to follow by itself, or its rows would be dropped.
        await().atMost(TIMEOUT).until(() -> {
            other.predict(model, "{`x`: 1, `colour`: `red`, `shop`: 1}");
            return body(holder.get("/api/v1/models/" + model + "/drift"), 200)
                            .path("rows")
                            .asInt()
                    > 0;
        });
    }

    private static void aScheduleRunsOnce(TestService replica, String dataset, WebhookReceiver receiver) {
        String schedule = "{`cron`: `0 0 29 2 *`, `job`: {`type`: `profile`, `dataset`: `" + dataset + "`}}";
        replica.send("PUT", "/api/v1/schedules/once", TestService.json(schedule))
                .statusCode(201);
        replica.sql("UPDATE schedules SET next_run_at = 0");
        assertThat(receiver.awaitEvent("/", "job.ended", "job", "1")
                        .at("/tags/schedule")
                        .asText())
                .isEqualTo("once");
        assertThat(receiver.received).hasSize(1);
        assertThat(body(replica.get("/api/v1/changes?action=job,schedule"), 200).findValuesAsText("caller"))
                .containsExactly("schedule once", "anonymous");
    }

    @Test
    void aServeOnlyReplicaFollowsChangesAndOutlastsTheDatabase() {
        try (Postgres postgres = new Postgres()) {
            Map<String, String> catalog = postgres.newCatalog();
            try (TestService writer = replica("writer", catalog, "coppice.serve-only");
                    TestService reader = replica("reader", catalog, "coppice.serve-only")) {
                String model = writer.importModel(Tables.stump(10));
                await().ignoreExceptions()
                        .untilAsserted(() -> assertThat(answer(reader, model)).isEqualTo(10));
                promote(writer, model, 2);
                long start = System.nanoTime();
                await().pollInterval(Duration.ofMillis(10)).until(() -> answer(reader, model) == 20);
                System.out.println("The other replica followed in "
                        + Duration.ofNanos(System.nanoTime() - start).toMillis() + " ms");
                assertThat(ProcessHandle.of(reader.process().pid())
                                .orElseThrow()
                                .children())
                        .isEmpty();
                assertThat(problem(reader.send("PUT", "/api/v1/datasets/d/content", "a\n1\n"), 503, "unavailable"))
                        .contains("COPPICE_SERVE_ONLY");

                postgres.stop();
                problem(writer.importVersion(model, Tables.stump(99)), 503, "unavailable");
                assertThat(answer(reader, model)).isEqualTo(20);
                reader.get("/q/health/ready").statusCode(200);

                postgres.start();
                await().atMost(TIMEOUT)
                        .untilAsserted(() -> writer.get("/api/v1/jobs").statusCode(200));
                promote(writer, model, 3);
                await().until(() -> answer(reader, model) == 30);
                shareACanary(writer, reader, model);
                writer.delete("/api/v1/models/" + model).statusCode(204);
                await().untilAsserted(
                                () -> reader.get("/api/v1/models/" + model).statusCode(404));
            }
        }
    }

    private static void shareACanary(TestService writer, TestService reader, String model) {
        Alias here = new Alias(writer, model);
        Alias there = new Alias(reader, model);
        here.point("`version`: 3, `canary`: {`version`: 1, `percent`: 50}");
        await().until(() -> there.get("").has("canary"));
        assertThat(there.versionsFor(40)).isEqualTo(here.versionsFor(40)).contains(1, 3);
        await().untilAsserted(() -> assertThat(here.get("/traffic").findValues("requests").stream()
                        .mapToInt(JsonNode::asInt)
                        .sum())
                .isEqualTo(80));
        there.rollBack("").statusCode(200);
        await().until(() -> !here.get("").has("canary"));
    }

    private static void promote(TestService service, String model, int version) {
        service.importVersion(model, Tables.stump(10 * version)).statusCode(201);
        service.send("PUT", "/api/v1/models/" + model + "/aliases/default", "{\"version\": " + version + "}")
                .statusCode(200);
    }

    private static int answer(TestService service, String model) {
        return service.predict(model, "{`a`: 1, `b`: 1}").at("/predictions/0").asInt();
    }

    /** The driver's process id, or 0 while there is none. */
    private static long driver(TestService service) {
        return service.health("driver").path("pid").asLong();
    }

    private static void signal(String name, long pid) throws Exception {
        new ProcessBuilder("bash", "-c", "kill -" + name + " " + pid).start().waitFor();
    }
}
