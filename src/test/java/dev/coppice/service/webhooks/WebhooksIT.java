package dev.coppice.service.webhooks;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.FakeMlflow;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import dev.coppice.testing.WebhookReceiver;
import dev.coppice.testing.WebhookReceiver.Received;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The target {@code all} takes every event. The target {@code moves} wants only those of aliases, and is down at first. */
class WebhooksIT {
    private WebhookReceiver receiver;
    private TestService service;

    @Test
    void eachEventReachesItsTargetsThroughAnOutageAndACrash(@TempDir Path folder) throws IOException {
        try (WebhookReceiver receiving = new WebhookReceiver();
                FakeMlflow tracking = new FakeMlflow("Bearer made-up");
                TestService sending = new TestService(
                        folder,
                        Map.of(
                                "COPPICE_MLFLOW_URI",
                                tracking.url(),
                                "MLFLOW_TRACKING_TOKEN",
                                "made-up",
                                "COPPICE_WEBHOOKS_ALL_URL",
                                receiving.url("/all"),
                                "COPPICE_WEBHOOKS_ALL_SECRET",
                                WebhookReceiver.SECRET,
                                "COPPICE_WEBHOOKS_MOVES_URL",
                                receiving.url("/moves"),
                                "COPPICE_WEBHOOKS_MOVES_SECRET",
                                "A".repeat(32) + "," + WebhookReceiver.SECRET,
                                "COPPICE_WEBHOOKS_MOVES_EVENTS",
                                "alias.moved"))) {
            receiver = receiving;
            service = sending;
            receiver.statuses.put("/moves", 503);
            String dataset = service.upload(Tables.prices(3000));
            tracking.unanswered.add("runs/create");
            jobsAndAliases(dataset);
            drift();
            failedSchedule(dataset);
            await().until(() -> !tracking.runs.isEmpty());
            tracking.unanswered.clear();
            crashAndCatchUp();
            runsHaveArrived(tracking);
        }
    }

    /** The tracking server hung while the jobs ran. */
    private void runsHaveArrived(FakeMlflow tracking) {
        FakeMlflow.StoredRun trained = tracking.awaitRun("1", "FINISHED");
        JsonNode result = body(service.get("/api/v1/jobs/1"), 200).path("result");
        assertThat(trained.params).containsEntry("rounds", "3").containsEntry("objective", "reg:squarederror");
        assertThat(trained.tags)
                .containsEntry("coppice.model", "fare")
                .containsEntry("coppice.version", "1")
                .containsEntry("team", "a");
        assertThat(trained.history("validation.rmse"))
                .containsExactly(result.at("/metrics/validation/rmse").asDouble());
        assertThat(trained.history("curve.rmse")).hasSize(3).isSortedAccordingTo(Comparator.reverseOrder());
        assertThat(tracking.awaitRun("2", "FINISHED").tags).containsEntry("coppice.version", "2");
        assertThat(tracking.awaitRun("3", "FAILED").tags.get("coppice.error")).startsWith("invalid_data: ");
        tracking.awaitRun("4", "KILLED");
        tracking.awaitRun("5", "KILLED");
        assertThat(tracking.runs).hasSize(5);
        assertThat(service.process().log()).doesNotContain("made-up");
    }

    private void jobsAndAliases(String dataset) {
        service.train(request(dataset, "`rounds`: 3, `model`: `fare`, `tags`: {`team`: `a`}"));
        assertThat(receiver.awaitEvent("/all", "job.ended", "job", "1"))
                .hasToString(json("{`job`:`1`,`type`:`train`,`state`:`succeeded`,`tags`:{`team`:`a`}}"));
        JsonNode first = receiver.awaitEvent("/all", "alias.moved", "cause", "first");
        String alias = first.path("alias").asText();

        service.train(request(dataset, "`rounds`: 3, `model`: `fare`, `promote`: {`alias`: `" + alias + "`}"));
        assertThat(receiver.awaitEvent("/all", "alias.moved", "cause", "job"))
                .hasToString(json("{`model`:`fare`,`alias`:`" + alias
                        + "`,`move`:2,`to`:{`version`:2},`from`:{`version`:1},`cause`:`job`,`job`:`2`}"));

        service.failure(request(dataset, "`steps`: [{`filter`: `x < -1`}]"), "invalid_data");
        assertThat(receiver.awaitEvent("/all", "job.ended", "state", "failed")
                        .at("/error/code")
                        .asText())
                .isEqualTo("invalid_data");

        String endless = request(dataset, "`rounds`: 10000000");
        String running = service.submit(endless);
        service.send("POST", service.submit(endless) + "/cancel", "").statusCode(200);
        service.send("POST", running + "/cancel", "").statusCode(200);
        for (String job : new String[] {"4", "5"}) {
            assertThat(receiver.awaitEvent("/all", "job.ended", "job", job)
                            .path("state")
                            .asText())
                    .isEqualTo("cancelled");
        }
    }

    private void shiftedTraffic(String reference) {
        service.send(
                        "POST",
                        "/api/v1/models/" + reference + "/predict",
                        "text/csv",
                        Tables.prices(1000).replaceAll("(?m)^(\\d)", "1$1").getBytes(UTF_8))
                .statusCode(200);
    }

    private void drift() {
        shiftedTraffic("fare@1");
        JsonNode drift = receiver.awaitEvent("/all", "drift.detected", "version", "1");
        assertThat(TestService.texts(drift.path("features"))).containsExactly("x");
        // Version 1 is judged again when version 2 is.
        shiftedTraffic("fare@2");
    }

    private void failedSchedule(String dataset) {
        service.send(
                        "PUT",
                        "/api/v1/schedules/nightly",
                        json("{`cron`: `0 0 29 2 *`, `job`: " + request(dataset, "") + "}"))
                .statusCode(201);
        service.delete("/api/v1/datasets/" + dataset).statusCode(204);
        service.sql("UPDATE schedules SET next_run_at = 0");
        assertThat(receiver.awaitEvent("/all", "schedule.failed", "schedule", "nightly")
                        .at("/error/detail")
                        .asText())
                .contains("No dataset");
    }

    private JsonNode targets() {
        return body(service.get("/api/v1/webhooks"), 200).path("items");
    }

    private void crashAndCatchUp() {
        receiver.awaitEvent("/all", "drift.detected", "version", "2");
        await().until(() -> targets().at("/0/pending").asInt() == 0);
        assertThat(targets().get(1))
                .hasToString(
                        json("{`name`:`moves`,`events`:[`alias.moved`],`pending`:2,`lastError`:`It answered 503.`}"));
        assertThat(service.process().log()).contains("'moves' did not take").doesNotContain(receiver.url(""));

        service.process().kill();
        service.sql("UPDATE webhook_outbox SET due_at = 0");
        service.sql("INSERT INTO webhook_outbox (event_id, type, body, created_at, target)"
                + " VALUES ('evt_old', 'JOB_ENDED', '{}', 0, 'removed')");
        receiver.statuses.clear();
        service.start();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> targets().at("/1/pending").asInt() == 0);
        assertThat(receiver.taken("/moves", "alias.moved"))
                .containsExactlyInAnyOrderElementsOf(receiver.taken("/all", "alias.moved"));
        assertThat(receiver.received.stream()
                        .filter(event -> event.path().equals("/moves"))
                        .map(Received::id)
                        .distinct())
                .as("an event keeps its id")
                .hasSize(2);
        assertThat(receiver.taken("/all", "drift.detected")).hasSize(2);
        assertThat(receiver.taken("/all", "job.ended")).hasSize(5);
        await().until(() -> service.process().log().contains("Dropped 1 event(s) that the webhook 'removed'"));
    }
}
