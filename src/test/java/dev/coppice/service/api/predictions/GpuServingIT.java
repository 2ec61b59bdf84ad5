package dev.coppice.service.api.predictions;

import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.service.cli.ApiClient;
import dev.coppice.testing.GpuTestBase;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuServingIT extends GpuTestBase {
    @Test
    void smallRequestsToASlowModelKeepTheirOwnAnswers(@TempDir Path folder) {
        try (TestService service = new TestService(folder, Map.of("coppice.serving.device", "cuda"))) {
            String path = "/api/v1/models/" + service.importModel(Tables.stumps(10, 5000)) + "/predict";
            try (ApiClient api = new ApiClient(service.process().base());
                    ExecutorService threads = Executors.newFixedThreadPool(32)) {
                List<CompletableFuture<Integer>> answers = IntStream.range(0, 300)
                        .mapToObj(i -> CompletableFuture.supplyAsync(
                                () -> api.send(
                                                "POST",
                                                path + (i % 3 == 0 ? "?output=margin" : ""),
                                                json("{`rows`: [{`a`: " + i % 2 * 9 + ", `b`: 0}]}"))
                                        .at("/predictions/0")
                                        .asInt(),
                                threads))
                        .toList();

                assertThat(answers.stream().map(CompletableFuture::join))
                        .containsExactlyElementsOf(IntStream.range(0, 300)
                                .mapToObj(i -> 10 + i % 2)
                                .toList());
            }
        }
    }
}
