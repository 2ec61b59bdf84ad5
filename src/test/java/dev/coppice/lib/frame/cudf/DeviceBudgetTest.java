package dev.coppice.lib.frame.cudf;

import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.TestFiles;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.service.jobs.scheduling.JobDemand;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceBudgetTest {
    /** One column is the worst case, since the row's position is then half of what is held. */
    @Test
    void whatASortReservesHoldsItsRowsInOnePartition(@TempDir Path folder) {
        TransformRequest sort = Json.read(
                json("{`type`: `transform`, `dataset`: `a`, `steps`: [{`sort`: [`x`]}], `output`: {`dataset`: `b`}}"),
                TransformRequest.class);
        try (TestFiles files = new TestFiles(folder)) {
            Snapshot table = files.register(files.parquet("a.parquet", "SELECT range % 2 AS x FROM range(10000)"));

            DeviceBudget budget =
                    new DeviceBudget(JobDemand.of(sort, List.of(table)).gpuBytes());

            assertThat(budget.partition()).isGreaterThanOrEqualTo(table.rows() * 2 * Long.BYTES);
        }
    }
}
