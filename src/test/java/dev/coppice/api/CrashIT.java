package dev.coppice.api;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.cli.ApiClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.File;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was acknowledged outlasts the service, and nothing else shows. */
class CrashIT {
    private static final int KILLS = Integer.getInteger("crash.kills", 3);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final AtomicInteger numbers = new AtomicInteger();
    private final Map<String, Integer> uploads = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> imports = new ConcurrentHashMap<>();
    private final Set<String> jobs = ConcurrentHashMap.newKeySet();
    private final AtomicInteger aliased = new AtomicInteger();

    @Test
    void killsAtRandomMomentsLoseNothing(@TempDir Path folder) throws Exception {
        Random random = new Random(Long.getLong("crash.seed", 1));
        try (TestService service = new TestService(folder, Map.of("coppice.driver.max-attempts", "100"))) {
            String base = service.upload(Tables.prices(200));
            for (int kill = 0; kill < KILLS; kill++) {
                service.process().awaitWarm();
                int before = uploads.size();
                try (ExecutorService threads = Executors.newCachedThreadPool();
                        ApiClient api = new ApiClient(service.process().base())) {
                    List<Future<?>> users = Stream.<IntConsumer>of(
                                    n -> upload(api, n), n -> importAndAlias(api, n), n -> train(api, base, n))
                            .<Future<?>>map(work -> threads.submit(() -> untilTheServiceDies(work)))
                            .toList();
                    try {
                        await().atMost(PATIENCE).until(() -> uploads.size() > before);
                        Thread.sleep(random.nextInt(2500));
                    } finally {
                        service.process().kill();
                    }
                    for (Future<?> user : users) {
                        user.get();
                    }
                }
                service.start();
            }
            checkAll(service);
        }
    }

    private void untilTheServiceDies(IntConsumer work) {
        assertThatThrownBy(() -> IntStream.generate(numbers::incrementAndGet).forEach(work))
                .isInstanceOf(UncheckedIOException.class);
    }

    private void upload(ApiClient api, int number) {
        api.send("PUT", "/api/v1/datasets/rows-" + (20_000 + number) + "/content", Tables.prices(20_000 + number));
        uploads.put("rows-" + (20_000 + number), 20_000 + number);
    }

    private void importAndAlias(ApiClient api, int number) {
        int version = api.send("POST", "/api/v1/models/stump/versions", new String(Tables.stump(number), UTF_8))
                .path("version")
                .asInt();
        imports.put(version, number);
        api.send("PUT", "/api/v1/models/stump/aliases/live", "{\"version\": " + version + "}");
        aliased.set(version);
    }

    private void train(ApiClient api, String dataset, int number) {
        String job = "/api/v1/jobs/"
                + api.send(
                                "POST",
                                "/api/v1/jobs",
                                request(
                                        dataset,
                                        "`model`: `trained`, `rounds`: 3, `validation`: {`output`: `held-" + number
                                                + "`}"))
                        .path("id")
                        .asText();
        jobs.add(job);
        api.get(job + "?wait=60");
    }

    private void checkAll(TestService service) {
        List<JsonNode> ended = all(service, "/api/v1/jobs").stream()
                .map(job -> service.awaitEnd("/api/v1/jobs/" + job.path("id").asText()))
                .toList();
        assertThat(ended)
                .allSatisfy(job -> assertThat(job.path("state").asText())
                        .as(job.toString())
                        .isEqualTo("succeeded"));
        assertThat(ended.stream().map(job -> "/api/v1/jobs/" + job.path("id").asText()))
                .containsAll(jobs);
        List<JsonNode> trained = all(service, "/api/v1/models/trained/versions");
        assertThat(trained).as("one version a job").hasSameSizeAs(ended);

        List<JsonNode> datasets = all(service, "/api/v1/datasets");
        assertThat(datasets.stream().map(dataset -> dataset.path("name").asText()))
                .containsAll(uploads.keySet());
        for (JsonNode dataset : datasets) {
            String name = dataset.path("name").asText();
            if (name.startsWith("rows-")) {
                assertThat("rows-" + dataset.path("rows")).isEqualTo(name);
            }
            service.get("/api/v1/datasets/" + name + "/rows?limit=1").statusCode(200);
        }

        List<JsonNode> stumps = all(service, "/api/v1/models/stump/versions");
        assertThat(stumps.stream().map(version -> version.path("version").asInt()))
                .containsAll(imports.keySet());
        try (ApiClient api = new ApiClient(service.process().base())) {
            for (JsonNode stump : stumps) {
                int version = stump.path("version").asInt();
                int answer = api.send(
                                "POST",
                                "/api/v1/models/stump@" + version + "/predict",
                                TestService.json("{`rows`: [{`a`: 1, `b`: 1}]}"))
                        .at("/predictions/0")
                        .asInt();
                assertThat(answer).isEqualTo(imports.getOrDefault(version, answer));
            }
        }
        assertThat(body(service.get("/api/v1/models/stump@live"), 200)
                        .path("version")
                        .asInt())
                .isGreaterThanOrEqualTo(aliased.get())
                .isPositive();

        File storage = service.dataDir().resolve("storage").toFile();
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(new File(storage, "models").list()).hasSize(trained.size() + stumps.size());
            assertThat(new File(storage, "datasets").list()).hasSize(datasets.size());
        });
    }

    private static List<JsonNode> all(TestService service, String path) {
        List<JsonNode> items = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            JsonNode page = body(service.get(path + "?limit=1000" + cursor), 200);
            page.path("items").forEach(items::add);
            cursor = page.hasNonNull("next") ? "&cursor=" + page.path("next").asText() : null;
        }
        return items;
    }

    @Test
    void aRequestUnderWayAtSigtermIsAnswered(@TempDir Path folder) throws Exception {
        try (TestService service = new TestService(folder, Map.of("coppice.serve-only", "true"))) {
            String path = "/api/v1/models/" + service.importModel(Tables.stump(7)) + "/predict";
            URI base = service.process().base();
            try (Socket slow = new Socket(base.getHost(), base.getPort())) {
                OutputStream out = slow.getOutputStream();
                out.write(("POST " + path
                                + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\nConnection: close\r\n"
                                + "Expect: 100-continue\r\nContent-Length: 8\r\n\r\na,b\n")
                        .getBytes(UTF_8));
                assertThat(new String(slow.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 100");
                service.get("/q/health/ready").statusCode(200);

                ProcessHandle.of(service.process().pid()).orElseThrow().destroy();
                await().untilAsserted(() -> service.get("/q/health/ready").statusCode(503));
                out.write("1,1\n".getBytes(UTF_8));

                assertThat(new String(slow.getInputStream().readAllBytes(), UTF_8))
                        .contains("200 OK", "\"predictions\":[7.0]");
            }
        }
    }

    @Test
    void aFullDiskIsAClearErrorThatLosesNothing(@TempDir Path folder) throws Exception {
        Path disk = Files.createDirectory(folder.resolve("data"));
        assumeTrue(
                new ProcessBuilder("sh", "-c", "mount -t tmpfs -o size=256m tmpfs \"$0\"", disk.toString())
                                .start()
                                .waitFor()
                        == 0,
                "Only root can mount a small disk");
        try (TestService service = new TestService(folder, Map.of())) {
            String dataset = service.upload(Tables.prices(100));
            String model = service.importModel(Tables.stump(1));
            service.process().awaitWarm();
            Path ballast = disk.resolve("ballast");
            assertThatThrownBy(() -> Files.write(ballast, new byte[256 << 20])).hasMessageContaining("No space");

            assertThat(problem(
                            service.send("PUT", "/api/v1/datasets/" + dataset + "/content", Tables.prices(5000)),
                            507,
                            "disk_full"))
                    .contains("full");
            problem(service.importVersion(model, Tables.stump(2)), 507, "disk_full");
            assertThat(service.predict(model + "@latest", "{`a`: 1, `b`: 1}")
                            .path("version")
                            .asInt())
                    .isEqualTo(1);

            Files.delete(ballast);
            assertThat(service.train(request(dataset, "`rounds`: 1"))
                            .at("/rows/read")
                            .asInt())
                    .isEqualTo(100);
        } finally {
            new ProcessBuilder("umount", "-l", disk.toString()).start().waitFor();
        }
    }
}
