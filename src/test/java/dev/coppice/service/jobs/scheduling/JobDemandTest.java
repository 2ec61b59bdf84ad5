package dev.coppice.service.jobs.scheduling;

import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.frame.TestFiles;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.transform.TransformRequest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobDemandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {`filter`: `x > 0`}                                           | 64
            {`union`: {`datasets`: [`c`]}}                                | 64
            {`sort`: [`x`]}                                               | 384
            {`distinct`: {}}                                              | 384
            {`shuffle`: {}}                                               | 384
            {`groupBy`: {`keys`: [`x`], `aggregates`: {`n`: `count(*)`}}} | 384
            {`join`: {`dataset`: `c`, `on`: `x`}}                         | 384
            {`window`: {`orderBy`: `x`, `columns`: {`before`: `lag(x)`}}} | 384""")
    void aStepThatHoldsRowsAsksForMoreOfAGpu(String step, long bytesAValue, @TempDir Path folder) {
        TransformRequest request = Json.read(
                json("{`type`: `transform`, `dataset`: `a`, `steps`: [" + step + "], `output`: {`dataset`: `b`}}"),
                TransformRequest.class);
        try (TestFiles files = new TestFiles(folder)) {
            Path file = files.parquet("a.parquet", "SELECT range % 2 AS x FROM range(10000)");

            JobDemand demand = JobDemand.of(request, List.of(files.register(file)));

            assertThat(demand.bytes()).isEqualTo(10_000 * 64);
            assertThat(demand.gpuBytes()).isEqualTo(10_000 * bytesAValue);
        }
    }
}
