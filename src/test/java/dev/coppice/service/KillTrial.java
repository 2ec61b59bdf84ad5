package dev.coppice.service;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.File;
import java.io.UncheckedIOException;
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

/** Kills one service again and again while users change its data, and then checks all that they were told. */
final class KillTrial {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final AtomicInteger numbers = new AtomicInteger();
    private final Map<String, Integer> uploads = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> imports = new ConcurrentHashMap<>();
    private final Set<String> jobs = ConcurrentHashMap.newKeySet();
    private final AtomicInteger aliased = new AtomicInteger();

    /** Says how much was acknowledged. */
    String run(Path folder, int kills, Random random) throws Exception {
        try (TestService service = new TestService(
                folder, Map.of("coppice.driver.max-attempts", "100", "coppice.cluster.checkpoint-interval", "0s"))) {
            String base = service.upload(Tables.prices(200));
            for (int kill = 0; kill < kills; kill++) {
                // The kills fall in turn while jobs run, while the service recovers, and while its driver starts.
                int moment = kill % 3;
                if (moment == 0) {
                    service.process().awaitWarm();
                }
                int before = uploads.size();
                try (ExecutorService threads = Executors.newCachedThreadPool();
                        ApiClient api = new ApiClient(service.process().base())) {
                    List<Future<?>> users = Stream.<IntConsumer>of(
                                    n -> upload(api, n), n -> importAndAlias(api, n), n -> train(api, base, n))
                            .<Future<?>>map(work -> threads.submit(() -> untilTheServiceDies(work)))
                            .toList();
                    try {
                        await().pollInterval(Duration.ofMillis(20))
                                .atMost(TIMEOUT)
                                .until(() -> moment == 1 || uploads.size() > before);
                        Thread.sleep(random.nextInt(moment == 0 ? 2500 : 1000));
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
            return "%d uploads, %d imports and %d jobs".formatted(uploads.size(), imports.size(), jobs.size());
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
        await().atMost(TIMEOUT).untilAsserted(() -> {
            assertThat(new File(storage, "models").list()).hasSize(trained.size() + stumps.size());
            assertThat(new File(storage, "datasets").list()).hasSize(datasets.size());
            assertThat(requireNonNullElse(new File(storage, "checkpoints").list(), new String[0]))
                    .isEmpty();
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
}
