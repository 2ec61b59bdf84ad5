package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Changing the priority of a job that has been submitted. */
class PriorityIT {
    private final TestService service = TestService.shared();

    @Test
    void aRaisedJobIsNextAndItsSubmissionCanStillBeRepeated() {
        String profile = json("{`type`: `profile`, `dataset`: `" + service.upload(Tables.prices(10)) + "`}");
        String key = freshName();
        String blocker = service.occupy();
        String second;
        try {
            String first = service.submit(profile);
            second = submit(profile, key);
            awaitNext(first);
            assertThat(body(prioritize(second, 7), 200).path("priority").asInt())
                    .isEqualTo(7);
            awaitNext(second);
            assertThat(submit(profile, key)).isEqualTo(second);
            assertThat(problem(prioritize(second, 101), 400, "invalid_request"))
                    .isEqualTo("'priority' must be from -100 to 100.");
        } finally {
            service.send("POST", blocker + "/cancel", "").statusCode(200);
        }
        JsonNode ended = service.awaitEnd(second);
        assertThat(body(prioritize(second, 9), 200)).isEqualTo(ended);
        assertThat(body(
                                service.get("/api/v1/changes?action=job.prioritized&name="
                                        + ended.path("id").asText()),
                                200)
                        .findValuesAsText("priority"))
                .containsExactly("7");
        problem(prioritize("/api/v1/jobs/999999999", 1), 404, "not_found");
    }

    private String submit(String request, String key) {
        return service.http()
                .header("Idempotency-Key", key)
                .body(request)
                .post("/api/v1/jobs")
                .then()
                .statusCode(202)
                .extract()
                .header("Location");
    }

    private ValidatableResponse prioritize(String job, int priority) {
        return service.send("PUT", job + "/priority", json("{`priority`: " + priority + "}"));
    }

    private void awaitNext(String job) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> body(service.get(job), 200)
                        .at("/waitingFor/reason")
                        .asText()
                        .equals("capacity"));
    }
}
