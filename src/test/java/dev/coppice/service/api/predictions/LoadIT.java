package dev.coppice.service.api.predictions;

import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.api.models.Alias;
import dev.coppice.service.cli.ApiClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Serving under concurrency, and at its limits. */
class LoadIT {
    private static final int CLIENTS = 6;

    @Test
    void aSwapUnderLoadFailsNoRequestAndMixesNoCallersRows() {
        TestService service = TestService.shared();
        String name = service.importModel(Tables.stump(10));
        underLoad(service, name, awaitAnswer -> {
            for (int version = 2; version <= 8; version++) {
                service.importVersion(name, Tables.stump(10 * version)).statusCode(201);
                new Alias(service, name).point("`version`: " + version);
                service.delete("/api/v1/models/" + name + "@" + (version - 1)).statusCode(204);
                awaitAnswer.accept(version);
            }
        });
    }

    @Test
    void aRollbackUnderLoadFailsNoRequest() {
        TestService service = TestService.shared();
        Alias alias = Alias.ofStumps(service, 2);
        underLoad(service, alias.model(), awaitAnswer -> {
            for (int turn = 0; turn < 3; turn++) {
                alias.point("`version`: 1, `shadow`: {`version`: 2}");
                awaitAnswer.accept(1);
                alias.point("`version`: 1, `canary`: {`version`: 2, `percent`: 50}");
                awaitAnswer.accept(2);
                alias.point("`version`: 2");
                awaitAnswer.accept(2);
                alias.rollBack("").statusCode(200).body("version", is(1));
                awaitAnswer.accept(1);
            }
        });
    }

    /** Makes changes while clients check every answer. The changes are given a way to await a version's next answer. */
    private static void underLoad(TestService service, String name, Consumer<IntConsumer> changes) {
        AtomicBoolean done = new AtomicBoolean();
        Set<Integer> seen = ConcurrentHashMap.newKeySet();
        try (ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            List<CompletableFuture<Void>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(seed -> CompletableFuture.runAsync(
                            () -> keepAsking(service, name, new Random(seed), done, seen), threads))
                    .toList();
            try {
                changes.accept(version -> {
                    seen.clear();
                    await().pollInterval(Duration.ofMillis(20))
                            .until(() ->
                                    seen.contains(version) || clients.stream().anyMatch(CompletableFuture::isDone));
                });
            } finally {
                done.set(true);
            }
            clients.forEach(CompletableFuture::join);
        }
    }

    private static void keepAsking(
            TestService service, String name, Random random, AtomicBoolean done, Set<Integer> seen) {
        try (ApiClient api = new ApiClient(service.process().base())) {
            while (!done.get()) {
                int[] high = random.ints(1 << random.nextInt(15), 0, 2).toArray();
                String data = Arrays.stream(high)
                        .mapToObj(bit -> "[" + 9 * bit + ",0]")
                        .collect(Collectors.joining(","));
                JsonNode answer = api.send(
                        "POST",
                        "/api/v1/models/" + name + "/predict",
                        json("{`columns`: [`a`, `b`], `data`: [" + data + "]}"));
                int version = answer.path("version").asInt();
                assertThat(TestService.numbers(answer.path("predictions")))
                        .isEqualTo(Arrays.stream(high)
                                .mapToDouble(bit -> 10.0 * version + bit)
                                .toArray());
                seen.add(version);
            }
        }
    }

    @Test
    void keepsToItsLimits(@TempDir Path folder) throws IOException {
        TestService shared = TestService.shared();
        long one = TestService.body(shared.get("/api/v1/models/" + shared.importModel(Tables.stump(1))), 200)
                .path("memoryBytes")
                .asLong();
        try (TestService service = new TestService(
                folder,
                Map.of(
                        "coppice.serving.model-memory", Long.toString(one * 5 / 2),
                        "coppice.serving.max-body-size", "1M",
                        "coppice.serving.body-memory", "1M"))) {
            List<String> models = IntStream.range(0, 5)
                    .mapToObj(i -> service.importModel(Tables.stump(i)))
                    .toList();
            for (int i = 0; i < 10; i++) {
                assertThat(service.predict(models.get(i % 5), "{`a`: 1, `b`: 1}")
                                .at("/predictions/0")
                                .asInt())
                        .isEqualTo(i % 5);
                assertThat(service.health("models").path("loadedBytes").asLong())
                        .isEqualTo(2 * one);
            }

            String path = "/api/v1/models/" + models.getFirst() + "/predict";
            assertThat(problem(service.send("POST", path, " ".repeat(2 << 20)), 413, "too_large"))
                    .contains("COPPICE_SERVING_MAX_BODY_SIZE");
            String large = json("{`rows`: []}") + " ".repeat(700_000);
            URI base = service.process().base();
            try (Socket slow = new Socket(base.getHost(), base.getPort())) {
                // An announcement alone would take no room.
                slow.getOutputStream()
                        .write(("POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 700000\r\n\r\n{"
                                        + " ".repeat(200_000))
                                .getBytes(UTF_8));
                await().pollDelay(Duration.ofMillis(300))
                        .untilAsserted(() -> service.send("POST", path, large)
                                .statusCode(429)
                                .header("Retry-After", "1"));
                service.predict(models.getFirst(), "{`a`: 1, `b`: 1}");
            }
            await().untilAsserted(() -> service.send("POST", path, large).statusCode(200));
        }
    }
}
