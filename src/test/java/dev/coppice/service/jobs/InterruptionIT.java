package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.bench.ServiceProcess;
import dev.coppice.service.jobs.training.TuneIT;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that are cancelled, run out of time, or lose their driver or their service. */
class InterruptionIT {
    private static final String ENDLESS = "`rounds`: 10000000, `params`: {`max_depth`: 1}";
    private static final Duration TIMEOUT = Duration.ofSeconds(90);

    private static TestService service;
    private static String dataset;

    @BeforeAll
    static void start(@TempDir Path folder) {
        service = new TestService(
                folder,
                Map.of(
                        "coppice.driver.max-attempts",
                        "2",
                        "coppice.driver.cancel-grace",
                        "3s",
                        "coppice.worker.memory",
                        "4G"));
        dataset = service.upload(Tables.prices(20_000));
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @Test
    @Tag("long")
    void aJobThatKeepsKillingTheDriverCostsNoPredictionAndNoOtherJobAnything() throws Exception {
        String model =
                service.train(request(dataset, "`rounds`: 5")).path("model").asText();
        String row = "{`x`: 4, `colour`: `blue`, `shop`: 1}";
        JsonNode expected = service.predict(model, row);
        String options = "`rounds`: 300, `params`: {`max_depth`: 2}";
        JsonNode undisturbed = service.train(request(dataset, options));
        String victim = service.submit(request(dataset, ENDLESS + ", `model`: `never`"));
        awaitTraining(victim, 1);

        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> predictions = CompletableFuture.supplyAsync(() -> {
            int count = 0;
            for (; !done.get(); count++) {
                assertThat(service.predict(model, row)).isEqualTo(expected);
            }
            return count;
        });
        try {
            String beside = service.submit(request(dataset, options));
            awaitTraining(beside, 1);
            CompletableFuture<String> registration = registerAtAFrozenDriver();
            driver().destroyForcibly();
            service.get("/api/v1/datasets/" + registration.join()).statusCode(200);
            // Either may have been the cause, so neither is charged, and they run apart.
            await().atMost(TIMEOUT)
                    .until(() -> body(service.get(beside), 200)
                            .at("/waitingFor/detail")
                            .asText()
                            .contains("its workers to itself"));
            for (int attempt = 1; attempt <= 2; attempt++) {
                awaitTraining(victim, attempt);
                driver().destroyForcibly();
            }
            assertThat(service.awaitEnd(victim).at("/error/code").asText()).isEqualTo("driver_lost");
            JsonNode survived = service.awaitEnd(beside);
            assertThat(survived.at("/result/metrics")).as(survived.toString()).isEqualTo(undisturbed.path("metrics"));
            assertThat(survived.path("attempts").asInt()).isEqualTo(1);
        } finally {
            done.set(true);
        }
        assertThat(predictions.join()).isPositive();
        service.get("/api/v1/models/never").statusCode(404);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void cancellingStopsOneJobAndKeepsTheDriver(int workers) {
        String running = service.submit(request(dataset, ENDLESS + ", `model`: `both`, `workers`: " + workers));
        String queued = service.submit(request(dataset, ENDLESS + ", `model`: `both`"));
        String beside = service.submit(request(dataset, ENDLESS));
        awaitTraining(running, 1);
        ProcessHandle driver = driver();
        assertThat(body(service.get(running + "?wait=1"), 200).path("state").asText())
                .isEqualTo("running");
        assertThat(problem(service.delete(running), 409, "conflict")).contains("Cancel it first");
        assertThat(problem(service.delete("/api/v1/datasets/" + dataset), 409, "conflict"))
                .contains("uses it");

        assertThat(cancel(queued).path("attempts").asInt()).isZero();
        cancel(running);
        awaitTraining(beside, 1);
        cancel(beside);
        service.train(request(dataset, "`rounds`: 1, `workers`: " + workers));
        assertThat(driver()).isEqualTo(driver);
    }

    @Test
    void aJobThatCannotHearItsCancellationEndsWithItsDriver() throws Exception {
        String job = service.submit(request(dataset, ENDLESS));
        awaitTraining(job, 1);
        ProcessHandle frozen = driver();
        new ProcessBuilder("bash", "-c", "kill -STOP " + frozen.pid()).start().waitFor();
        // On a busy machine the other threads run on until one of them has taken the signal.
        await().atMost(TIMEOUT)
                .until(() -> Files.readString(Path.of("/proc/" + frozen.pid() + "/status"))
                        .contains("(stopped)"));
        cancel(job);
        assertThat(frozen.isAlive()).isFalse();
    }

    @Test
    @Tag("long")
    void tuningGoesOnAfterACrashWithoutRepeatingTrials() {
        String request = TuneIT.tune(request(dataset, "`rounds`: 90"), "`trials`: 12");
        String job = service.submit(request);
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> service.get(job + "/logs").extract().asString().contains("round 2 "));
        driver().destroyForcibly();
        JsonNode resumed = service.awaitEnd(job);

        assertThat(resumed.path("attempts").asInt()).isEqualTo(2);
        assertThat(resumed.at("/result/resumedTrials").asInt()).isGreaterThanOrEqualTo(3);
        // Each leg of a trial logs one line: 12 at the first rung, 4 at the second, and 2 at the last.
        assertThat(service.get(job + "/logs").extract().asString().lines().filter(line -> line.contains("Z round ")))
                .hasSizeLessThanOrEqualTo(18);
        assertThat(TuneIT.ranking(resumed.path("result"))).isEqualTo(TuneIT.ranking(service.train(request)));
    }

    /** Its dataset is tiny, so its share is small, and its steps make 1 GB of text at once. */
    @Test
    void aJobThatOutgrowsItsShareGetsTheWholeBudgetOnceItsNeighbourHasEnded() {
        String longer = IntStream.range(0, 3)
                .mapToObj(i -> "{`derive`: {`s%d`: `concat(%s)`}}"
                        .formatted(i + 1, String.join(", ", Collections.nCopies(8, "s" + i))))
                .collect(Collectors.joining(", "));
        String neighbour = service.submit(request(dataset, ENDLESS));
        awaitTraining(neighbour, 1);
        String job = service.submit(Transforms.request(
                service.upload("s0,k\n"
                        + IntStream.range(0, 1000)
                                .mapToObj(i -> "a".repeat(2000) + i + ",1\n")
                                .collect(Collectors.joining())),
                "`device`: `cpu`, `steps`: [" + longer + ", {`derive`: {`n`: `length(s3)`}}, {`select`: [`n`]}]"));

        await().atMost(TIMEOUT)
                .until(() -> body(service.get(job), 200)
                        .at("/waitingFor/detail")
                        .asText()
                        .contains("to itself"));
        assertThat(service.get(neighbour + "/logs").extract().asString()).containsOnlyOnce("Z starting");
        cancel(neighbour);

        JsonNode ended = service.awaitEnd(job);
        assertThat(ended.at("/result/rows/written").asInt())
                .as(ended.toString())
                .isEqualTo(1000);
        assertThat(ended.path("attempts").asInt()).isEqualTo(1);
        assertThat(service.get(job + "/logs").extract().asString()).contains("all of its workers' memory");
    }

    @Test
    void aJobRunsNoLongerThanItsTimeout() {
        assertThat(service.failure(request(dataset, ENDLESS + ", `timeoutSeconds`: 1"), "timed_out"))
                .contains("timeoutSeconds");
    }

    @Test
    void queuedJobsAndTheirSnapshotsOutliveTheService() {
        String interrupted = service.submit(request(dataset, ENDLESS + ", `model`: `later`"));
        String replaced = service.upload(Tables.prices(300));
        String queued = service.submit(request(replaced, "`rounds`: 2, `model`: `later`"));
        service.send("PUT", "/api/v1/datasets/" + replaced + "/content", Tables.prices(50))
                .statusCode(200);
        awaitTraining(interrupted, 1);
        ProcessHandle orphan = driver();

        service.process().kill();
        // A process with no parent may stay a zombie, which has no command.
        await().atMost(TIMEOUT).until(() -> orphan.info().command().isEmpty());
        service.start();
        awaitTraining(interrupted, 2);
        cancel(interrupted);
        assertThat(service.awaitEnd(queued).at("/result/rows/read").asInt()).isEqualTo(300);
    }

    @Test
    void aSecondServiceLeavesTheDataFolderAlone() {
        assertThatThrownBy(() -> new ServiceProcess(service.dataDir(), Map.of()))
                .hasMessageContaining("Another Coppice is using");
    }

    /** Gives the name of an upload, once the service has its file and so needs the driver. */
    private static CompletableFuture<String> registerAtAFrozenDriver() throws Exception {
        new ProcessBuilder("bash", "-c", "kill -STOP " + driver().pid()).start().waitFor();
        File uploads = service.dataDir().resolve("storage/datasets").toFile();
        int before = uploads.list().length;
        CompletableFuture<String> name =
                CompletableFuture.supplyAsync(() -> service.upload(Tables.prices(10)), Thread.ofPlatform()::start);
        await().atMost(TIMEOUT).until(() -> uploads.list().length > before);
        return name;
    }

    private static JsonNode cancel(String job) {
        JsonNode cancelled = body(service.send("POST", job + "/cancel", ""), 200);
        assertThat(cancelled.path("state").asText()).isEqualTo("cancelled");
        return cancelled;
    }

    private static void awaitTraining(String job, int attempt) {
        await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(20)).until(() -> {
            JsonNode now = body(service.get(job), 200);
            return now.path("attempts").asInt() == attempt
                    && now.path("phase").asText().equals("training")
                    && service.health("driver").path("state").asText().equals("warm");
        });
    }

    private static ProcessHandle driver() {
        return ProcessHandle.of(service.health("driver").path("pid").asLong()).orElseThrow();
    }
}
