package dev.coppice.service.api;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import dev.coppice.bench.StalledClients;
import dev.coppice.testing.GrpcClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients that stall cost a service with a small heap and few threads nothing that others need, and are let go. */
class SlowClientsIT {
    private static TestService service;
    private static String small;
    private static String large;

    @BeforeAll
    static void start(@TempDir Path folder) {
        service = new TestService(
                folder,
                Map.of(
                        "-XX:MaxHeapSize",
                        "256m",
                        "quarkus.thread-pool.max-threads",
                        "8",
                        "quarkus.http.idle-timeout",
                        "2s",
                        "coppice.client-timeout",
                        "3s"));
        small = service.importModel(Tables.stump(1));
        // Padded with text that does not compress, so that no socket's buffer can hold it.
        byte[] noise = new byte[6 << 20];
        new Random(1).nextBytes(noise);
        large = service.importModel(
                (new String(Tables.stump(1), UTF_8) + Base64.getEncoder().encodeToString(noise)).getBytes(UTF_8));
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    private static StalledClients clients() {
        return new StalledClients(service.process().base());
    }

    private static void stillServes() {
        assertThat(service.predict(small, "{`a`: 1, `b`: 1}")
                        .at("/predictions/0")
                        .asInt())
                .isEqualTo(1);
        service.get("/api/v1/jobs").statusCode(200);
        service.importModel(Tables.stump(2));
        assertThat(service.process().log()).doesNotContain("OutOfMemoryError", "ERROR");
    }

    private static String readToEnd(Socket socket) throws IOException {
        socket.setSoTimeout(60_000);
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void halfSentBodiesHoldNoThreadAndEndInA408() throws IOException {
        List<Socket> sockets = new ArrayList<>();
        try (StalledClients clients = clients()) {
            for (int i = 0; i < 100; i++) {
                sockets.add(clients.open(StalledClients.halfSent("POST", "/api/v1/jobs", 1000)));
                sockets.add(clients.open(StalledClients.halfSent("PUT", "/api/v1/datasets/stalled/content", 1 << 30)));
                sockets.add(clients.open(StalledClients.halfSent("POST", "/api/v1/models/stalled/versions", 8 << 20)));
            }
            clients.open(StalledClients.halfSent("POST", "/api/v1/models/" + small + "/predict", 15 << 20));

            stillServes();
            service.send("POST", "/api/v1/models/" + small + "/predict", json("{`rows`: []}") + " ".repeat(4 << 20))
                    .statusCode(200);
            for (Socket socket : sockets) {
                assertThat(readToEnd(socket)).startsWith("HTTP/1.1 408").contains("COPPICE_CLIENT_TIMEOUT");
            }
        }
        service.get("/api/v1/datasets/stalled").statusCode(404);
        assertThat(requireNonNullElse(
                        service.dataDir().resolve("storage/datasets").toFile().list(), new String[0]))
                .hasSize(
                        body(service.get("/api/v1/datasets"), 200).path("items").size());
    }

    @Test
    void aHalfSentGrpcMessageEndsItsCallAndASilentStreamGoesOn() {
        byte[] whole = GrpcClient.framed(GrpcClient.zeros(small, 1));
        try (GrpcClient client = new GrpcClient(service.process().base())) {
            GrpcClient.Call silent = client.open("ModelStreamInfer", Map.of()).send(whole);
            List<GrpcClient.Call> stalled = List.of(
                    client.open("ModelInfer", Map.of()).send(new byte[] {0, 0, 100, 0, 0, 1}),
                    client.open("ModelStreamInfer", Map.of()).send(whole).send(new byte[] {0, 0}));

            // The calls keep the connection from its idle timeout.
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> client.call("ServerLive", new byte[0]).status() == 0
                            && stalled.stream().allMatch(call -> call.result().isComplete()));

            assertThat(stalled).map(call -> call.await().code()).containsOnly("request_timeout");
            assertThat(silent.send(whole).end().messages()).hasSize(2);
        }
        stillServes();
    }

    @Test
    void unreadDownloadsHoldLittleMemoryAndAreCutOff() throws Exception {
        String export = "/api/v1/models/" + large + "/export?format=lightgbm";
        try (StalledClients clients = clients()) {
            Socket first = clients.open(StalledClients.get(export));
            assertThat(new String(first.getInputStream().readNBytes(12), UTF_8)).isEqualTo("HTTP/1.1 200");
            IntStream.range(0, 250).forEach(_ -> clients.open(StalledClients.get(export)));

            stillServes();
            // Reading would let the download go on. A write fails once the service has hung up.
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThatIOException()
                            .isThrownBy(() -> first.getOutputStream().write('\n')));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> service.get(export).extract().asByteArray().length > 8 << 20);
        }
        stillServes();
    }

    @Test
    void unreadPredictionsCountAgainstTheBudget(@TempDir Path folder) throws IOException {
        // Each answer is 10 MB, which no socket's buffer holds.
        String rows = "a,b\n" + "1,1\n".repeat(1_000_000);
        try (TestService patient =
                new TestService(folder, Map.of("coppice.serve-only", "true", "coppice.serving.body-memory", "16M"))) {
            String model = patient.importModel(Tables.stump(1_234_567));
            String path = "/api/v1/models/" + model + "/predict";
            try (StalledClients clients = new StalledClients(patient.process().base())) {
                Socket unread = clients.open(
                        "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\nContent-Length: %d\r\n\r\n%s"
                                .formatted(path, rows.length(), rows));
                assertThat(new String(unread.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 200");

                patient.send("POST", path, "text/csv", rows.getBytes(UTF_8)).statusCode(429);
                patient.predict(model, "{`a`: 1, `b`: 1}");
            }
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> patient.send("POST", path, "text/csv", rows.getBytes(UTF_8))
                            .statusCode(200));
        }
    }

    @Test
    void aWaitOutlastsTheIdleTimeout() {
        String job = service.submit(TestService.request(service.upload(Tables.prices(50)), "`rounds`: 10000000"));

        assertThat(body(service.get(job + "?wait=5"), 200).path("state").asText())
                .isEqualTo("running");
        service.send("POST", job + "/cancel", "").statusCode(200);
    }

    @Test
    void aPreviewIsBoundedAndDoesNotTouchTheDriver() {
        String line = "7,".repeat(200) + "7\n";
        String dataset = service.upload(
                IntStream.range(0, 201).mapToObj(i -> "c" + i).collect(joining(",", "", "\n")) + line.repeat(12_000));
        String rows = "/api/v1/datasets/" + dataset + "/rows?limit=";
        long driver = service.health("driver").path("pid").asLong();

        assertThat(problem(service.get(rows + 100_000), 413, "too_large"))
                .contains("COPPICE_LIMITS_PREVIEW_SIZE")
                .containsPattern("Set 'limit' to \\d{4} or less");
        ProcessHandle reader = ProcessHandle.of(service.process().pid())
                .orElseThrow()
                .children()
                .filter(child -> child.pid() != driver)
                .findAny()
                .orElseThrow();
        reader.destroyForcibly();

        await().untilAsserted(() ->
                assertThat(body(service.get(rows + 1000), 200).path("rows")).hasSize(1000));
        assertThat(service.health("driver").path("pid").asLong()).isEqualTo(driver);
    }

    @Test
    void planningAJobLoadsNoModel() {
        String model = service.importModel(Tables.stump(3));
        String dataset = service.upload("a,b\n1,2\n");
        service.importVersion(model, Tables.stump(4)).statusCode(201);
        service.close();
        service.start();
        service.process().awaitWarm();
        long loaded = service.health("models").path("loadedBytes").asLong();

        service.train(json("{`type`: `score`, `dataset`: `%s`, `model`: `%s@2`, `output`: {`dataset`: `scored`}}"
                .formatted(dataset, model)));

        assertThat(service.health("models").path("loadedBytes").asLong()).isEqualTo(loaded);
    }

    @Test
    void theDataFolderIsPrivate() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(service.dataDir())))
                .isEqualTo("rwx------");
    }
}
