package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job's checkpoints go when it ends, however it ends. */
class CheckpointCleanupIT {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    @Test
    @Tag("long")
    void afterTheCancelOfARequeuedJobAndAfterACrashPastTheEnd(@TempDir Path folder) throws IOException {
        try (TestService service = new TestService(folder, Map.of("coppice.cluster.checkpoint-interval", "0s"))) {
            File checkpoints = service.dataDir().resolve("storage/checkpoints").toFile();
            String job = service.submit(request(service.upload(Tables.prices(200)), "`rounds`: 10000000"));
            await().atMost(TIMEOUT)
                    .until(() -> service.get(job + "/logs")
                                    .extract()
                                    .asString()
                                    .lines()
                                    .filter(line -> line.contains("round "))
                                    .count()
                            > 1);

            service.close();
            assertThat(checkpoints.list()).hasSize(1);
            Path ofTheJob = checkpoints.listFiles()[0].toPath();
            service.start();
            service.send("POST", job + "/cancel", "").statusCode(200);
            await().atMost(TIMEOUT).untilAsserted(() -> assertThat(ofTheJob).doesNotExist());

            service.process().kill();
            Files.writeString(Files.createDirectories(ofTheJob).resolve("round-3"), "left by the crash");
            service.start();
            await().atMost(TIMEOUT).untilAsserted(() -> assertThat(ofTheJob).doesNotExist());
        }
    }
}
