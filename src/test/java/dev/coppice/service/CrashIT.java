package dev.coppice.service;

import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.coppice.lib.storage.Folders;
import dev.coppice.testing.GrpcClient;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was acknowledged outlasts the service, and nothing else shows. */
class CrashIT {
    private static final int KILLS = Integer.getInteger("crash.kills", 3);

    /** Each service's data is checked and thrown away after so many, so that a long trial does not slow down. */
    private static final int KILLS_A_FOLDER = 50;

    @Test
    @Tag("long")
    void killsAtRandomMomentsLoseNothing(@TempDir Path folder) throws Exception {
        Random random = new Random(Long.getLong("crash.seed", 1));
        for (int done = 0; done < KILLS; done += KILLS_A_FOLDER) {
            int kills = Math.min(KILLS_A_FOLDER, KILLS - done);
            String kept = new KillTrial().run(folder.resolve("service"), kills, random);
            System.out.printf("%d of %d kills: kept %s%n", done + kills, KILLS, kept);
            Folders.delete(folder.resolve("service"));
        }
    }

    @Test
    void aRequestUnderWayAtSigtermIsAnswered(@TempDir Path folder) throws Exception {
        try (TestService service = new TestService(folder, Map.of("coppice.serve-only", "true"))) {
            String path = "/api/v1/models/" + service.importModel(Tables.stump(7)) + "/predict";
            URI base = service.process().base();
            try (Socket slow = new Socket(base.getHost(), base.getPort());
                    GrpcClient grpc = new GrpcClient(base)) {
                GrpcClient.Call stream = grpc.open("ModelStreamInfer", Map.of()).send(new byte[5]);
                OutputStream out = slow.getOutputStream();
                out.write(("POST " + path
                                + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\nConnection: close\r\n"
                                + "Expect: 100-continue\r\nContent-Length: 8\r\n\r\na,b\n")
                        .getBytes(UTF_8));
                assertThat(new String(slow.getInputStream().readNBytes(12), UTF_8))
                        .isEqualTo("HTTP/1.1 100");
                assertThat(grpc.call("ServerLive", new byte[0]).status()).isZero();
                service.get("/q/health/ready").statusCode(200);

                ProcessHandle.of(service.process().pid()).orElseThrow().destroy();
                await().untilAsserted(() -> service.get("/q/health/ready").statusCode(503));
                assertThat(stream.await().detail()).startsWith("The service is stopping");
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
