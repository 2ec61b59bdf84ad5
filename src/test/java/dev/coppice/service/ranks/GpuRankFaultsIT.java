package dev.coppice.service.ranks;

import static dev.coppice.testing.TestService.body;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.ListeningSockets;
import dev.coppice.testing.PretendGpus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens to GPU ranks that wait in NCCL, which nothing can interrupt, for one that has failed. */
class GpuRankFaultsIT extends GpuRanksTestBase {
    private static final String TREES = "`features`: [`x`, `colour`], `params`: {`max_depth`: 3, `eta`: 0.05}";

    GpuRankFaultsIT() {
        super(Pool.STANDALONE, 2);
    }

    @Override
    Map<String, String> settings() {
        return Map.of("coppice.cluster.silence-timeout", "9s", "coppice.cluster.checkpoint-interval", "10ms");
    }

    @ParameterizedTest
    @EnumSource
    void aFaultInAnAllReduceCostsOneAttemptAndChangesNoResult(PretendGpus.Fault fault) throws IOException {
        String fields = TREES + ", `rounds`: 35";
        JsonNode undisturbed = ranks.train(ranks.spread, fields, 1);
        List<ProcessHandle> before = executors();
        gpus.arm(fault);

        JsonNode job = service.awaitEnd(service.submit(ranks.request(ranks.spread, fields, 2)));

        assertThat(job.path("state").asText()).as(job.toString()).isEqualTo("succeeded");
        assertThat(job.path("attempts").asInt()).isEqualTo(2);
        assertThat(job.at("/result/workers").asInt()).isEqualTo(2);
        assertThat(job.at("/result/resumedFromRound").asInt()).isBetween(1, 34);
        Ranks.assertSameMetrics(job.path("result"), undisturbed, 0.1);
        // A process that was given up must not stay on with its memory on the GPU.
        await().atMost(Duration.ofMinutes(1))
                .until(() -> executors()
                        .containsAll(
                                before.stream().filter(ProcessHandle::isAlive).toList()));
    }

    @Test
    void ncclListensOnlyOnLoopbackAndACancelKeepsTheWorkers() throws IOException {
        List<ProcessHandle> before = executors();
        String job = service.submit(ranks.request(ranks.spread, TREES + ", `rounds`: 1000000", 2));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> service.get(job + "/logs").extract().asString().contains(" round "));

        for (ProcessHandle executor : before) {
            assertThat(ListeningSockets.of(executor.pid()))
                    .isNotEmpty()
                    .allMatch(socket -> socket.getAddress().isLoopbackAddress());
        }
        assertThat(body(service.send("POST", job + "/cancel", ""), 200)
                        .path("state")
                        .asText())
                .isEqualTo("cancelled");

        ranks.train(ranks.spread, TREES + ", `rounds`: 2", 2);
        assertThat(executors()).containsAll(before);
    }

    /** Only the second rank has labels above 1, and the first is in the tree's all-reduce by the time that it finds them. */
    @Test
    void oneRanksOwnErrorEndsTheJobWithThatError() {
        String fields = """
                `steps`: [{`derive`: {`share`: `part / 4.0`}}], `label`: `share`, `features`: [`x`], `rounds`: 2,
                `params`: {`objective`: `reg:logistic`, `base_score`: 0.5}""";

        assertThat(service.failure(ranks.request(ranks.spread, fields, 2), "training_failed"))
                .contains("label must be in");
    }

    private List<ProcessHandle> executors() {
        return workers().stream()
                .flatMap(worker -> ProcessHandle.of(worker.path("pid").asLong()).stream())
                .toList();
    }
}
