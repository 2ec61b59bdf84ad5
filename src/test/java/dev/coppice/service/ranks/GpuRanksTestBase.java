package dev.coppice.service.ranks;

import static dev.coppice.testing.TestService.body;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.storage.Folders;
import dev.coppice.testing.GpuTestBase;
import dev.coppice.testing.PoolMember;
import dev.coppice.testing.PretendGpus;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Tests on a pool of {@link PretendGpus}. Each class has a pool of its own, so classes can run side by side. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class GpuRanksTestBase extends GpuTestBase {
    enum Pool {
        /** What {@code serve} starts by itself on a machine with several GPUs. */
        HOST,
        STANDALONE
    }

    private final Pool pool;
    private final int count;
    private final Deque<AutoCloseable> started = new ArrayDeque<>();

    PretendGpus gpus;
    TestService service;
    Ranks ranks;

    GpuRanksTestBase(Pool pool, int count) {
        this.pool = pool;
        this.count = count;
    }

    /** More settings of the service, or variables of its workers. */
    Map<String, String> settings() {
        return Map.of();
    }

    /** It comes after the check for a GPU, so that without one each test is skipped by name. */
    @BeforeEach
    final void awaitAWholePool() throws IOException {
        if (started.isEmpty()) {
            start();
        }
        await().atMost(Duration.ofMinutes(2))
                .until(() -> workers().stream()
                                .map(worker -> worker.path("gpu"))
                                .distinct()
                                .count()
                        == count);
    }

    private void start() throws IOException {
        Path folder = Files.createTempDirectory("coppice-ranks").toRealPath();
        started.push(() -> Folders.delete(folder));
        gpus = new PretendGpus(folder, count);
        Map<String, String> settings = new HashMap<>(gpus.environment());
        settings.put("COPPICE_WORKER_GPU_MEMORY_SHARE", "0.2");
        settings.put("COPPICE_WORKER_CORES", Integer.toString(2 * count));
        settings.putAll(settings());
        if (pool == Pool.STANDALONE) {
            PoolMember master = new PoolMember("master", "spark://127.0.0.1:0", folder, Map.of());
            started.push(master);
            started.push(new PoolMember("worker", master.url(), folder, settings));
            settings.put("coppice.cluster.master", master.url());
        }
        settings.put("coppice.worker.cores", Integer.toString(2 * count));
        service = new TestService(folder, settings);
        started.push(service);
        ranks = new Ranks(service, "cuda");
    }

    final List<JsonNode> workers() {
        return body(service.get("/api/v1/cluster"), 200)
                .path("workers")
                .valueStream()
                .toList();
    }

    @AfterAll
    final void stop() throws Exception {
        for (AutoCloseable each : started) {
            each.close();
        }
    }
}
