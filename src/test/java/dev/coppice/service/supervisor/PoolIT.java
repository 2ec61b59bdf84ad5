package dev.coppice.service.supervisor;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.jobs.training.Taxi;
import dev.coppice.testing.ListeningSockets;
import dev.coppice.testing.PoolMember;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on a real master and two workers, with encryption on, and what happens when those fail. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PoolIT {
    private static final String SECRET = "a secret for this test only";
    private static final Map<String, String> MEMBER = Map.of(
            "COPPICE_CLUSTER_SECRET",
            SECRET,
            "COPPICE_CLUSTER_INTERFACE",
            "lo",
            "COPPICE_WORKER_CORES",
            "1",
            "COPPICE_WORKER_MEMORY",
            "1G");
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private static final List<PoolMember> members = new ArrayList<>();
    private static TestService service;
    private static String dataset;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        members.add(new PoolMember("master", "spark://127.0.0.1:0", folder, MEMBER));
        String url = members.getFirst().url();
        members.add(new PoolMember("worker", url, folder, MEMBER));
        members.add(new PoolMember("worker", url, folder, MEMBER));
        service = new TestService(
                folder,
                Map.of(
                        "coppice.cluster.master", url,
                        "coppice.cluster.secret", SECRET,
                        "coppice.cluster.max-workers", "3",
                        "coppice.cluster.silence-timeout", "9s",
                        "coppice.cluster.checkpoint-interval", "100ms",
                        // The class archive serves only a JVM whose class path starts with the driver's.
                        "coppice.cluster.spark.executor.extraClassPath", System.getProperty("coppice.driver.classpath"),
                        "coppice.driver.max-attempts", "5"));
        dataset = service.upload(Tables.prices(5_000));
        assertThat(resize(2).path("workers")).hasSize(2);
    }

    @AfterAll
    static void stop() {
        service.close();
        members.forEach(PoolMember::close);
    }

    @Test
    @Order(1)
    void twoWorkersTrainOnTheRowsThatOneDoes() throws IOException {
        Taxi.register(service);
        JsonNode one = service.train(Taxi.job().toString());
        JsonNode two = service.train(Taxi.job().put("workers", 2).toString());

        assertThat(two.path("workers").asInt()).isEqualTo(2);
        assertThat(two.at("/rows/kept").asInt()).isEqualTo(28_345);
        assertThat(two.path("rows")).isEqualTo(one.path("rows"));
        assertThat(two.at("/metrics/validation/mae").asDouble())
                .isCloseTo(one.at("/metrics/validation/mae").asDouble(), withinPercentage(10));
    }

    @Test
    @Order(2)
    void describesItsWorkersAndRefusesMoreThanItMayHave() {
        assertThat(workers()).allSatisfy(worker -> {
            assertThat(worker.path("host").asText()).isEqualTo("127.0.0.1");
            assertThat(worker.path("cores").asInt()).isEqualTo(1);
            assertThat(worker.path("memoryBytes").asLong()).isEqualTo(1L << 30);
            assertThat(ProcessHandle.of(worker.path("pid").asLong())
                            .orElseThrow()
                            .info()
                            .commandLine()
                            .orElseThrow())
                    .doesNotContain(SECRET);
        });
        assertThat(problem(
                        service.send("POST", "/api/v1/jobs", request(dataset, "`workers`: 4")), 400, "invalid_request"))
                .contains("COPPICE_CLUSTER_MAX_WORKERS");
        assertThat(problem(service.send("PUT", "/api/v1/cluster/size", "{\"workers\": 4}"), 400, "invalid_request"))
                .contains("from 0 to 3");
    }

    @Test
    @Order(3)
    void aJobListensOnlyOnThePoolsInterfaceAndCancellingItKeepsTheWorkers() throws IOException {
        List<JsonNode> before = workers();
        String job = service.submit(request(dataset, "`workers`: 2, `rounds`: 10000000"));
        awaitRound(job, 1);
        List<InetSocketAddress> sockets =
                new ArrayList<>(ListeningSockets.of(service.process().pid()));
        for (PoolMember member : members) {
            sockets.addAll(ListeningSockets.of(member.pid()));
        }
        assertThat(sockets)
                .hasSizeGreaterThan(members.size())
                .allMatch(socket -> socket.getAddress().isLoopbackAddress());

        assertThat(body(service.send("POST", job + "/cancel", ""), 200)
                        .path("state")
                        .asText())
                .isEqualTo("cancelled");

        service.train(request(dataset, "`workers`: 2, `rounds`: 2"));
        assertThat(workers()).isEqualTo(before);
        assertThat(service.dataDir().resolve("storage/checkpoints"))
                .satisfiesAnyOf(
                        folder -> assertThat(folder).doesNotExist(),
                        folder -> assertThat(folder).isEmptyDirectory());
    }

    @Test
    @Order(4)
    void aWorkerThatDiesCostsTheJobsOnItNoAttemptAndLeavesTheOthersAlone() {
        // Each takes the emptiest worker, so the first and the third share one.
        List<String> jobs = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            jobs.add(service.submit(request(dataset, "`rounds`: 10000000, `params`: {`max_depth`: 1}")));
            awaitRound(jobs.getLast(), 1);
        }

        executor(0).destroyForcibly();

        await().atMost(TIMEOUT).until(() -> starts(jobs.getFirst()) == 2);
        assertThat(starts(jobs.get(1))).isEqualTo(1);
        assertThat(body(service.get(jobs.getLast()), 200)
                        .at("/waitingFor/reason")
                        .asText())
                .isEqualTo("capacity");
        assertThat(jobs.reversed().stream()
                        .map(job -> body(service.send("POST", job + "/cancel", ""), 200)
                                .path("attempts")
                                .asInt()))
                .containsExactly(0, 1, 1);
    }

    private static long starts(String job) {
        return service.get(job + "/logs")
                .extract()
                .asString()
                .lines()
                .filter(line -> line.endsWith("Z starting"))
                .count();
    }

    /** One job meets each fault in turn. It has a single file, so its second worker has no rows. */
    @Test
    @Order(5)
    @Tag("long")
    void resumesAfterEachFaultAndEndsAsIfThereHadBeenNone() throws Exception {
        String options = "`rounds`: 600, `params`: {`max_depth`: 3, `eta`: 0.01}";
        JsonNode undisturbed = service.train(request(dataset, options));
        String job = service.submit(request(dataset, options + ", `workers`: 2, `model`: `survivor`"));

        awaitRound(job, 1);
        executor(0).destroyForcibly();

        awaitRound(job, 2);
        ProcessHandle frozen = executor(1);
        new ProcessBuilder("bash", "-c", "kill -STOP " + frozen.pid()).start().waitFor();

        awaitRound(job, 3);
        List<ProcessHandle> replaced = new ArrayList<>(List.of(frozen, executor(0), executor(1)));
        ProcessHandle.of(service.health("driver").path("pid").asLong())
                .orElseThrow()
                .destroyForcibly();

        awaitRound(job, 4);
        replaced.addAll(List.of(executor(0), executor(1)));
        service.process().kill();
        await().atMost(TIMEOUT).until(() -> replaced.stream().noneMatch(ProcessHandle::isAlive));
        service.start();

        JsonNode ended = service.awaitEnd(job);
        assertThat(ended.path("state").asText()).as(ended.toString()).isEqualTo("succeeded");
        assertThat(ended.path("attempts").asInt()).isEqualTo(5);
        assertThat(ended.at("/result/resumedFromRound").asInt()).isPositive();
        assertThat(ended.at("/result/rounds").asInt()).isEqualTo(600);
        assertThat(ended.at("/result/metrics/validation/rmse").asDouble())
                .isCloseTo(undisturbed.at("/metrics/validation/rmse").asDouble(), within(1e-3));
        assertThat(body(service.get("/api/v1/models/survivor/versions"), 200).path("items"))
                .hasSize(1);
    }

    @Test
    @Order(6)
    @Tag("long")
    void goesOnWithoutAMachineThatIsGoneButStartsNoJobShort() {
        service.restartWith("coppice.cluster.wait-timeout", "2s");
        assertThat(resize(2).path("workers")).hasSize(2);
        String job = service.submit(request(dataset, "`workers`: 2, `rounds`: 300, `params`: {`max_depth`: 3}"));
        awaitRound(job, 1);
        members.getLast().vanish();

        JsonNode result = service.awaitEnd(job).path("result");
        assertThat(result.path("workers").asInt()).isEqualTo(1);
        assertThat(result.path("warnings").toString()).contains("went on with 1 of 2");

        String waiting = service.submit(request(dataset, "`workers`: 2"));
        await().until(() ->
                body(service.get(waiting), 200).path("phase").asText().equals("waiting for workers"));
        assertThat(service.awaitEnd(waiting).at("/error/detail").asText())
                .contains("needs 2 worker(s)", "the pool has 1");
    }

    @Test
    @Order(7)
    @Tag("long")
    void runningOutOfMemoryNamesTheFixAndIsNotRetried(@TempDir Path folder) throws IOException {
        members.get(1).vanish();
        Map<String, String> starved = new HashMap<>(MEMBER);
        starved.put("COPPICE_WORKER_MEMORY", "2M");
        try (PoolMember _ = new PoolMember("worker", members.getFirst().url(), folder, starved)) {
            await().atMost(TIMEOUT).until(() -> workers().toString().contains("\"memoryBytes\":2097152"));

            JsonNode job = service.awaitEnd(service.submit(request(dataset, "")));

            assertThat(job.at("/error/code").asText()).as(job.toString()).isEqualTo("out_of_memory");
            assertThat(job.at("/error/detail").asText()).contains("Raise COPPICE_WORKER_MEMORY");
            assertThat(job.path("attempts").asInt()).isEqualTo(1);
        }
    }

    private static JsonNode resize(int workers) {
        return body(service.send("PUT", "/api/v1/cluster/size?wait=120", "{\"workers\": " + workers + "}"), 200);
    }

    private static List<JsonNode> workers() {
        return body(service.get("/api/v1/cluster"), 200)
                .path("workers")
                .valueStream()
                .toList();
    }

    private static ProcessHandle executor(int place) {
        return ProcessHandle.of(workers().get(place).path("pid").asLong()).orElseThrow();
    }

    /** Waits until that attempt has trained for long enough to have a checkpoint. */
    private static void awaitRound(String job, int attempt) {
        await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(200)).until(() -> {
            JsonNode now = body(service.get(job), 200);
            String log = service.get(job + "/logs").extract().asString();
            assertThat(now.path("state").asText()).as(now + log).isIn("queued", "running");
            assertThat(now.path("attempts").asInt()).as(log).isLessThanOrEqualTo(attempt);
            return now.path("attempts").asInt() == attempt
                    && log.substring(Math.max(0, log.lastIndexOf(" starting")))
                                    .lines()
                                    .filter(line -> line.contains(" round "))
                                    .count()
                            > 30;
        });
    }
}
