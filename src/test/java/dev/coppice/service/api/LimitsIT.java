package dev.coppice.service.api;

import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.json.Json;
import dev.coppice.testing.GrpcClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Past each limit there is a 4xx that names it, from a service with a small heap that then goes on. */
class LimitsIT {
    private static TestService service;
    private static String predict;

    @BeforeAll
    static void start(@TempDir Path folder) {
        service = new TestService(
                folder,
                Map.of(
                        "-XX:MaxHeapSize",
                        "192m",
                        "COPPICE_LIMITS_UPLOAD_SIZE",
                        "2M",
                        "COPPICE_LIMITS_DECOMPRESSED_SIZE",
                        "4M",
                        "COPPICE_LIMITS_COLUMNS",
                        "50",
                        "COPPICE_LIMITS_FILES",
                        "3",
                        "COPPICE_LIMITS_ROWS",
                        "100000",
                        "coppice.limits.queued-jobs",
                        "2"));
        predict = "/api/v1/models/" + service.importModel(Tables.stump(1)) + "/predict";
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @AfterEach
    void stillAnswers() {
        service.send("POST", predict, json("{`rows`: [{`a`: 1, `b`: 1}]}")).statusCode(200);
        assertThat(service.process().log()).doesNotContain("OutOfMemoryError");
    }

    private static void refused(ValidatableResponse response, String setting) {
        assertThat(response.extract().asString()).contains(setting);
        assertThat(response.extract().statusCode()).isBetween(400, 429);
    }

    @Test
    void bodies() {
        String huge = " ".repeat(100 << 20);
        refused(service.send("POST", predict, huge), "COPPICE_SERVING_MAX_BODY_SIZE");
        refused(service.send("POST", "/api/v1/jobs", huge), "COPPICE_LIMITS_JSON_SIZE");
        refused(service.send("POST", "/api/v1/models/m/versions", huge), "COPPICE_LIMITS_MODEL_SIZE");
        refused(service.send("PUT", "/api/v1/datasets/d/content", huge), "COPPICE_LIMITS_UPLOAD_SIZE");
    }

    @Test
    void grpcMessages() throws IOException {
        String model = service.importModel(Tables.stump(1));
        byte[] huge = GrpcClient.zeros(model, 1 << 20);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(huge);
        }
        try (GrpcClient client = new GrpcClient(service.process().base())) {
            assertThat(client.call("ModelInfer", GrpcClient.zeros(model, 100_001))
                            .detail())
                    .contains("COPPICE_LIMITS_ROWS");
            GrpcClient.Result announced = client.open("ModelInfer", Map.of())
                    .send(new byte[] {0, -1, -1, -1, -1})
                    .await();
            assertThat(announced.status()).isEqualTo(8);
            assertThat(announced.detail()).contains("COPPICE_SERVING_MAX_BODY_SIZE");

            assertThat(client.open("ModelStreamInfer", Map.of("grpc-encoding", "gzip"))
                            .send(GrpcClient.framed(huge))
                            .send(GrpcClient.compressed(packed.toByteArray()))
                            .send(GrpcClient.framed(GrpcClient.zeros(model, 100_000)))
                            .end()
                            .messages())
                    .map(answer -> GrpcClient.text(answer, 1).replaceFirst(".*(COPPICE\\w+).*", "$1"))
                    .containsExactly("COPPICE_SERVING_MAX_BODY_SIZE", "COPPICE_SERVING_MAX_BODY_SIZE", "");
        }
    }

    @Test
    void aCompressedGrpcMessageDoesNotCompeteWithItself() throws IOException {
        byte[] noise = new byte[8 << 20];
        new Random(1).nextBytes(noise);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
            out.write(GrpcClient.message(99, noise));
        }
        try (GrpcClient client = new GrpcClient(service.process().base())) {
            assertThat(client.open("ServerLive", Map.of("grpc-encoding", "gzip"))
                            .send(GrpcClient.compressed(packed.toByteArray()))
                            .end()
                            .status())
                    .isZero();
        }
    }

    @Test
    void rows() {
        refused(
                service.send("POST", predict, "text/csv", ("a,b\n" + ",\n".repeat(4_000_000)).getBytes(UTF_8)),
                "COPPICE_LIMITS_ROWS");
        refused(
                service.send(
                        "POST",
                        predict,
                        json("{`columns`: [`a`, `b`], `data`: [" + "[0,0],".repeat(1_000_000) + "[0,0]]}")),
                "COPPICE_LIMITS_ROWS");
    }

    @Test
    void depth() {
        String deep = "{\"other\": " + "[".repeat(100_000);
        for (String path : List.of(
                predict, "/api/v1/jobs", predict.replace("/api/v1", "/v2").replace("predict", "infer"))) {
            refused(service.send("POST", path, deep), "COPPICE_LIMITS_JSON_DEPTH");
        }
        String filter = "`steps`: [{`filter`: `" + "(".repeat(500) + "x > 1" + ")".repeat(500) + "`}]";
        refused(
                service.send("POST", "/api/v1/jobs", request(service.upload(Tables.prices(10)), filter)),
                "COPPICE_LIMITS_EXPRESSION_DEPTH");
    }

    @Test
    void columnsAndFiles() throws IOException {
        String header = IntStream.range(0, 20_000).mapToObj(i -> "c" + i).collect(Collectors.joining(","));
        refused(
                service.send("PUT", "/api/v1/datasets/d/content", header + "\n" + header.replace("c", "") + "\n"),
                "COPPICE_LIMITS_COLUMNS");
        for (int i = 0; i < 4; i++) {
            Files.writeString(service.files().resolve(i + ".csv"), "a\n1\n");
        }
        refused(
                service.send(
                        "PUT",
                        "/api/v1/datasets/d",
                        Json.write(Map.of("uris", List.of(service.files().toUri())))),
                "COPPICE_LIMITS_FILES");
    }

    @Test
    void whatUnpacks() throws IOException {
        ByteArrayOutputStream bundle = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bundle)) {
            zip.putNextEntry(new ZipEntry("predictor"));
            zip.write(new byte[300 << 20]);
        }
        refused(service.importVersion("m", bundle.toByteArray()), "COPPICE_LIMITS_MODEL_SIZE");

        ByteArrayOutputStream table = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(table)) {
            gzip.write(("x,y\n" + "1,2\n3,4\n".repeat(4_000_000)).getBytes(UTF_8));
        }
        refused(
                service.send("PUT", "/api/v1/datasets/d/content", "application/gzip", table.toByteArray()),
                "COPPICE_LIMITS_DECOMPRESSED_SIZE");
    }

    @Test
    void queuedJobs() {
        String endless = request(service.upload(Tables.prices(100)), "`rounds`: 10000000");
        List<String> jobs = List.of(service.submit(endless), service.submit(endless));
        assertThat(problem(service.send("POST", "/api/v1/jobs", endless).header("Retry-After", "1"), 429, "overloaded"))
                .contains("COPPICE_LIMITS_QUEUED_JOBS");
        jobs.reversed().forEach(job -> service.send("POST", job + "/cancel", ""));
    }
}
