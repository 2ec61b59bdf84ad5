package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Jobs side by side, and the order that they keep. */
class ManyJobsIT {
    private static final TestService SERVICE = TestService.shared();
    private static final String PRICES = SERVICE.upload(Tables.prices(2000));
    private static final String ENDLESS = "`rounds`: 10000000, `params`: {`max_depth`: 1}";

    private final List<String> submitted = new ArrayList<>();

    @AfterEach
    void cancelWhatIsLeft() {
        submitted.reversed().forEach(ManyJobsIT::cancel);
    }

    @Test
    void jobsBesideALongOneGiveWhatTheyGiveAlone() {
        String options = "`rounds`: 10, `params`: {`subsample`: 0.8}";
        JsonNode alone = SERVICE.train(request(PRICES, options));
        String endless = submit(request(PRICES, ENDLESS));

        List<String> beside = IntStream.range(0, 3)
                .mapToObj(_ -> submit(request(PRICES, options)))
                .toList();
        SERVICE.get("/api/v1/datasets/" + SERVICE.upload(Tables.prices(10)) + "/rows")
                .statusCode(200);

        assertThat(beside)
                .allSatisfy(
                        job -> assertThat(succeeded(job).at("/result/metrics")).isEqualTo(alone.path("metrics")));
        assertThat(body(SERVICE.get(endless), 200).path("state").asText()).isEqualTo("running");
    }

    @Test
    void jobsThatWriteOneModelKeepTheirOrderWhateverTheirPriority() {
        String model = "`model`: `" + freshName() + "`, ";
        String first = submit(request(PRICES, model + ENDLESS));
        String second = submit(request(PRICES, model + "`rounds`: 40"));
        String third = submit(request(PRICES, model + "`rounds`: 1, `priority`: 9"));

        JsonNode waiting = waitingFor(third, "jobs");
        assertThat(texts(waiting.path("jobs"))).containsExactly(id(second));
        assertThat(waiting.path("detail").asText()).contains("writes the model");
        cancel(first);

        assertThat(succeeded(second).at("/result/version").asInt()).isEqualTo(1);
        assertThat(succeeded(third).at("/result/version").asInt()).isEqualTo(2);
    }

    @Test
    void aHigherPriorityStartsFirst() {
        String blocker = SERVICE.occupy();
        submitted.add(blocker);
        String usual = submit(sweep(""));
        String urgent = submit(sweep(", `priority`: 1"));

        assertThat(texts(waitingFor(urgent, "capacity").path("jobs"))).containsExactly(id(blocker));
        assertThat(texts(waitingFor(usual, "turn").path("jobs"))).containsExactly(id(urgent));
        cancel(blocker);

        assertThat(succeeded(urgent).path("priority").asInt()).isEqualTo(1);
        assertThat(Instant.parse(succeeded(usual).path("startedAt").asText()))
                .isAfterOrEqualTo(
                        Instant.parse(succeeded(urgent).path("finishedAt").asText()));
    }

    /** The whole script is queued before any of it runs, and its second half replaces all that the first half wrote. */
    @Test
    void aJobReadsWhatTheJobsBeforeItHaveWritten() {
        String blocker = SERVICE.occupy();
        submitted.add(blocker);
        String rows = freshName();
        String model = freshName();
        List<String> scores = Stream.of(5, 8)
                .map(limit -> {
                    String filtered = submit(Transforms.request(
                            PRICES,
                            "`steps`: [{`filter`: `x < %d`}], `output`: {`dataset`: `%s`}".formatted(limit, rows)));
                    String trained =
                            submit(request(rows, "`model`: `%s`, `rounds`: 2, %s".formatted(model, after(filtered))));
                    return submit(ScoreIT.score(rows, model + "@latest", freshName(), ", " + after(trained)));
                })
                .toList();
        cancel(blocker);

        for (int half = 0; half < 2; half++) {
            int limit = half == 0 ? 5 : 8;
            long expected = Tables.prices(2000)
                    .lines()
                    .skip(1)
                    .filter(line -> Double.parseDouble(line.split(",", -1)[0]) < limit)
                    .count();
            JsonNode scored = succeeded(scores.get(half));
            assertThat(scored.at("/pinned/model").asText()).isEqualTo(model + "@" + (half + 1));
            assertThat(scored.at("/result/rows/written").asLong()).isEqualTo(expected);
        }
    }

    @Test
    void aJobFailsWithTheJobsThatItComesAfter() {
        String first = submit(request(PRICES, ENDLESS));
        String second = submit(request(PRICES, after(first)));
        String third = submit(request(PRICES, after(second)));
        assertThat(texts(waitingFor(third, "jobs").path("jobs"))).containsExactly(id(second));

        cancel(first);

        JsonNode ended = SERVICE.awaitEnd(third);
        assertThat(ended.at("/error/detail").asText())
                .isEqualTo("Job %s, which 'after' names, has failed.", id(second));
        assertThat(ended.path("attempts").asInt()).isZero();
        assertThat(texts(ended.path("after"))).containsExactly(id(second));
        assertThat(Transforms.refusal(SERVICE, request(PRICES, after(first)), 409, "conflict"))
                .contains("was cancelled");
    }

    @Test
    void aMistakeAboutAnAwaitedDatasetShowsOnceThatExists() {
        String blocker = SERVICE.occupy();
        submitted.add(blocker);
        String rows = freshName();
        String writer = submit(Transforms.request(PRICES, "`output`: {`dataset`: `" + rows + "`}"));
        String wrong = submit(request(rows, "`label`: `colur`, " + after(writer)));

        assertThat(Transforms.refusal(SERVICE, request(rows, ""), 400, "invalid_request"))
                .contains("No dataset");
        assertThat(Transforms.refusal(SERVICE, request("nowhere", after(writer)), 400, "invalid_request"))
                .contains("No dataset 'nowhere'");
        cancel(blocker);

        assertThat(SERVICE.awaitEnd(wrong).at("/error/detail").asText()).contains("Did you mean 'colour'?");
        SERVICE.delete("/api/v1/datasets/" + rows).statusCode(204);
    }

    @Test
    void aRepeatedKeyMustHaveTheSamePriority() {
        String key = freshName();
        String profile = json("{`type`: `profile`, `dataset`: `" + PRICES + "`, `priority`: %d}");
        List<JsonNode> answers = Stream.of(1, 1)
                .map(priority ->
                        body(post(key, profile.formatted(priority)), 202).path("id"))
                .toList();

        assertThat(answers.getLast()).isEqualTo(answers.getFirst());
        assertThat(problem(post(key, profile.formatted(2)), 409, "conflict")).contains("different request");
    }

    private static ValidatableResponse post(String key, String request) {
        return SERVICE.http()
                .header("Idempotency-Key", key)
                .body(request)
                .post("/api/v1/jobs?wait=60")
                .then();
    }

    private String submit(String request) {
        submitted.add(SERVICE.submit(request));
        return submitted.getLast();
    }

    /** A short job that shares its worker with no other. */
    private static String sweep(String more) {
        return json("{`type`: `sweep`, `workerCounts`: [1], `samples`: 2, `train`: %s%s}"
                .formatted(request(PRICES, "`rounds`: 1"), more));
    }

    private static String id(String job) {
        return job.substring(job.lastIndexOf('/') + 1);
    }

    private static String after(String job) {
        return "`after`: [`" + id(job) + "`]";
    }

    private static void cancel(String job) {
        SERVICE.send("POST", job + "/cancel", "").statusCode(200);
    }

    private static JsonNode succeeded(String job) {
        JsonNode ended = SERVICE.awaitEnd(job);
        assertThat(ended.path("state").asText()).as(ended.toString()).isEqualTo("succeeded");
        return ended;
    }

    /** Until the scheduler has looked at a job, it names no other. */
    private static JsonNode waitingFor(String job, String reason) {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> body(SERVICE.get(job), 200).path("waitingFor"),
                        waiting -> waiting.path("reason").asText().equals(reason)
                                && !waiting.path("jobs").isEmpty());
    }
}
