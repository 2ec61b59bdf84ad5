package dev.coppice.service.supervisor;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plain {@code serve} on a machine that seems to have two GPUs, which only Spark's scheduling can be fooled by. */
class HostPoolIT {
    @Test
    @Tag("long")
    void growsToAWorkerForEachCardAndShrinksWhenIdle(@TempDir Path folder) throws IOException {
        Path smi = Files.writeString(
                Files.createDirectory(folder.resolve("bin")).resolve("nvidia-smi"),
                "#!/bin/sh\necho '0, GPU-aaaa, 1024, First'; echo '1, GPU-bbbb, 2048, Second'; echo '2, GPU-cccc, 1024, Withheld'\n");
        assertThat(smi.toFile().setExecutable(true)).isTrue();
        Map<String, String> settings = Map.of(
                "PATH",
                smi.getParent() + File.pathSeparator + System.getenv("PATH"),
                "CUDA_VISIBLE_DEVICES",
                "0,GPU-bb",
                "coppice.cluster.min-workers",
                "0",
                "coppice.cluster.idle-timeout",
                "4s");

        try (TestService service = new TestService(folder, settings)) {
            String dataset = service.upload(Tables.prices(500));
            assertThat(body(service.get("/api/v1/cluster"), 200)
                            .path("maxWorkers")
                            .asInt())
                    .isEqualTo(2);

            assertThat(service.train(request(dataset, "`workers`: 2, `rounds`: 3"))
                            .path("workers")
                            .asInt())
                    .isEqualTo(2);

            JsonNode workers = body(service.get("/api/v1/cluster"), 200).path("workers");
            assertThat(workers.findValuesAsText("name")).containsExactlyInAnyOrder("First", "Second");
            assertThat(workers.findValuesAsText("cores")).containsExactly("1", "1");
            List<ProcessHandle> executors = workers.valueStream()
                    .map(worker -> ProcessHandle.of(worker.path("pid").asLong()).orElseThrow())
                    .toList();
            assertThat(body(service.send("PUT", "/api/v1/cluster/size?wait=60", "{\"workers\": 1}"), 200)
                            .path("workers"))
                    .hasSize(1);
            await().atMost(Duration.ofMinutes(1)).until(() -> executors.stream().noneMatch(ProcessHandle::isAlive));
            assertThat(body(service.get("/api/v1/cluster"), 200).path("size").asInt())
                    .isZero();
        }
    }
}
