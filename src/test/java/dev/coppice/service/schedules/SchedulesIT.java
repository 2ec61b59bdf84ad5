package dev.coppice.service.schedules;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A test brings a run about by moving the schedule's next time into the past, as an outage would. */
class SchedulesIT {
    private static final TestService SERVICE = TestService.shared();
    private final String name = freshName();
    private final String path = "/api/v1/schedules/" + name;

    private ValidatableResponse put(String cron, String job) {
        return SERVICE.send("PUT", path, json("{`cron`: `" + cron + "`, `job`: " + job + "}"));
    }

    private Path registerFolder() throws IOException {
        Path folder = Files.createDirectory(SERVICE.files().resolve(name));
        Files.writeString(folder.resolve("1.csv"), "a,y\n1,1\n2,2\n");
        SERVICE.send(
                        "PUT",
                        "/api/v1/datasets/" + name,
                        json("{`uris`: [`" + folder.toUri() + "*.csv`], `rename`: {`a`: `x`}}"))
                .statusCode(201);
        return folder;
    }

    private String profile() {
        return "{`type`: `profile`, `dataset`: `" + name + "`, `priority`: 3, `tags`: {`team`: `fares`}}";
    }

    private JsonNode runAsIfDueAt(long millis) {
        SERVICE.sql("UPDATE schedules SET next_run_at = " + millis + " WHERE name = '" + name + "'");
        JsonNode schedule = await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> body(SERVICE.get(path), 200),
                        now -> Instant.parse(now.path("nextRunAt").asText()).isAfter(Instant.now()));
        assertThat(schedule.at("/lastRun/dueAt").asText())
                .isEqualTo(Instant.ofEpochMilli(millis).toString());
        return schedule.path("lastRun");
    }

    private static JsonNode jobOf(JsonNode run) {
        return SERVICE.awaitEnd("/api/v1/jobs/" + run.path("job").asText());
    }

    @Test
    void eachRunReadsTheFilesAsTheyAreThen() throws IOException {
        Path folder = registerFolder();
        JsonNode made = body(put("0 0 29 2 *", profile()), 201);
        assertThat(made.path("nextRunAt").asText()).endsWith("-02-29T00:00:00Z");
        assertThat(body(put("0 0 29 2 *", profile()), 200)).isEqualTo(made);

        Files.writeString(folder.resolve("2.csv"), "a,y\n3,3\n");
        JsonNode run = runAsIfDueAt(1000);
        JsonNode job = jobOf(run);
        assertThat(job.at("/result/rows/read").asInt()).as(job.toString()).isEqualTo(3);
        assertThat(job.at("/result/columns/0/name").asText()).isEqualTo("x");
        assertThat(job.path("priority").asInt()).isEqualTo(3);
        assertThat(job.path("tags")).hasToString(json("{`team`:`fares`,`schedule`:`" + name + "`}"));

        // As after a crash between the submission and its record.
        assertThat(runAsIfDueAt(1000)).isEqualTo(run);

        Files.delete(folder.resolve("1.csv"));
        assertThat(jobOf(runAsIfDueAt(2000)).at("/result/rows/read").asInt()).isEqualTo(1);

        Files.delete(folder.resolve("2.csv"));
        JsonNode failed = runAsIfDueAt(3000);
        assertThat(failed.path("outcome").asText()).isEqualTo("failed");
        assertThat(failed.at("/error/code").asText()).isEqualTo("file_not_found");
        assertThat(body(SERVICE.get("/api/v1/datasets/" + name), 200)
                        .path("rows")
                        .asInt())
                .isEqualTo(1);

        assertThat(body(SERVICE.get("/api/v1/schedules"), 200).findValuesAsText("name"))
                .contains(name);
        SERVICE.delete(path).statusCode(204);
        problem(SERVICE.get(path), 404, "not_found");
        problem(SERVICE.delete(path), 404, "not_found");
    }

    @Test
    void theTimesOfAPausePassWithoutARun() throws IOException {
        registerFolder();
        put("0 0 29 2 *", profile()).statusCode(201);
        SERVICE.send("POST", path + "/pause", "").statusCode(200);
        assertThat(body(put("1 0 29 2 *", profile()), 200).path("paused").asBoolean())
                .isTrue();
        SERVICE.sql("UPDATE schedules SET next_run_at = 1000 WHERE name = '" + name + "'");
        await().atMost(Duration.ofMinutes(1))
                .until(() ->
                        body(SERVICE.get(path), 200).path("nextRunAt").asText().endsWith("-02-29T00:01:00Z"));

        JsonNode resumed = body(SERVICE.send("POST", path + "/resume", ""), 200);
        assertThat(resumed.path("paused").asBoolean()).isFalse();
        assertThat(resumed.has("lastRun")).isFalse();
        assertThat(body(SERVICE.get("/api/v1/jobs?tag=schedule=" + name), 200).path("items"))
                .isEmpty();
        assertThat(jobOf(runAsIfDueAt(2000)).path("state").asText()).isEqualTo("succeeded");

        // One that can no longer run is reported, until it is paused.
        SERVICE.delete("/api/v1/datasets/" + name).statusCode(204);
        assertThat(runAsIfDueAt(3000).path("outcome").asText()).isEqualTo("failed");
        assertThat(body(SERVICE.get("/api/v1/summary"), 200).findValuesAsText("schedule"))
                .contains(name);
        SERVICE.send("POST", path + "/pause", "").statusCode(200);
        assertThat(body(SERVICE.get("/api/v1/summary"), 200).findValuesAsText("schedule"))
                .doesNotContain(name);
        SERVICE.delete(path).statusCode(204);
        problem(SERVICE.send("POST", path + "/resume", ""), 404, "not_found");
    }

    @Test
    void aRunIsSkippedWhileTheLastJobGoesOn() {
        String endless = request(SERVICE.upload(Tables.prices(100)), "`rounds`: 10000000");
        put("0 0 29 2 *", endless).statusCode(201);
        String job = runAsIfDueAt(1000).path("job").asText();
        try {
            put("1 0 29 2 *", endless).statusCode(200);
            JsonNode second = runAsIfDueAt(2000);
            assertThat(second.path("outcome").asText()).isEqualTo("skipped");
            assertThat(second.path("job").asText()).isEqualTo(job);
        } finally {
            SERVICE.send("POST", "/api/v1/jobs/" + job + "/cancel", "").statusCode(200);
            SERVICE.delete(path);
        }
    }

    @Test
    void whatCouldNeverRunIsRefusedAtOnce() throws IOException {
        assertThat(problem(put("* * * * *", profile()), 400, "invalid_request")).contains("No dataset");
        registerFolder();
        assertThat(problem(put("daily", profile()), 400, "invalid_request")).startsWith("'cron' must have five");
        assertThat(problem(put("* * * * *", "[]"), 400, "invalid_request")).startsWith("'job' is required");
        assertThat(problem(put("* * * * *", request(name, "`lable`: `y`")), 400, "invalid_request"))
                .startsWith("Cannot schedule 'job'. Unknown field 'lable'.");
        assertThat(problem(put("* * * * *", request(name, "`after`: [`1`]")), 400, "invalid_request"))
                .contains("'after'");
        problem(put("* * * * *", request(name, "`label`: `z`")), 400, "unknown_column");

        SERVICE.sql("UPDATE snapshots SET source = NULL WHERE id = (SELECT snapshot_id FROM datasets WHERE name = '"
                + name + "')");
        assertThat(problem(put("* * * * *", profile()), 409, "conflict")).endsWith("Register it again.");
        problem(SERVICE.get(path), 404, "not_found");
    }
}
