package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.testing.GpuTestBase;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Jobs of several types on one GPU at once. */
class GpuManyJobsIT extends GpuTestBase {
    private static final String CUDA = "`device`: `cuda`";

    @Test
    void eachGivesWhatItGivesAlone() {
        TestService service = TestService.shared();
        String prices = service.upload(Tables.prices(20_000));
        String model = service.train(request(prices, CUDA + ", `rounds`: 5"))
                .path("model")
                .asText();
        List<Supplier<String>> requests = List.of(
                () -> request(prices, CUDA + ", `rounds`: 40, `params`: {`subsample`: 0.8}"),
                () -> request(
                        prices, CUDA + ", `algorithm`: `kmeans`, `label`: null, `features`: [`x`], `params`: {`k`: 3}"),
                () -> ScoreIT.score(prices, model, freshName(), ", " + CUDA),
                () -> Transforms.request(prices, CUDA + ", `steps`: [{`filter`: `x < 5`}, {`sort`: [`y`]}]"));
        List<List<JsonNode>> alone =
                requests.stream().map(job -> figures(service.train(job.get()))).toList();

        String endless = service.submit(request(prices, CUDA + ", `rounds`: 10000000, `params`: {`max_depth`: 2}"));
        try {
            List<String> jobs = IntStream.range(0, 2 * requests.size())
                    .mapToObj(i ->
                            service.submit(requests.get(i % requests.size()).get()))
                    .toList();
            for (int i = 0; i < jobs.size(); i++) {
                JsonNode job = service.awaitEnd(jobs.get(i));
                assertThat(figures(job.path("result"))).as(job.toString()).isEqualTo(alone.get(i % alone.size()));
                assertThat(service.get(jobs.get(i) + "/logs").extract().asString())
                        .containsOnlyOnce("Z starting");
            }
            assertThat(body(service.get(endless), 200).path("state").asText()).isEqualTo("running");
        } finally {
            service.send("POST", endless + "/cancel", "");
        }
        assertThat(body(service.get("/api/v1/cluster"), 200)
                        .at("/workers/0/gpuBudgetBytes")
                        .asLong())
                .isEqualTo(Gpu.get().totalBytes() / 2);
    }

    private static List<JsonNode> figures(JsonNode result) {
        return List.of(result.path("device"), result.path("rows"), result.path("metrics"));
    }
}
