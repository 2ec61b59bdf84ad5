package dev.coppice.service.jobs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.api.datasets.WideTable;
import dev.coppice.testing.TestService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Training on more rows than the memory budget holds. */
class ExternalMemoryIT {
    @Test
    @Tag("long")
    void pagesThroughDiskToTheSameModel(@TempDir Path folder) throws Exception {
        // Under the quick start the Vector API, and so k-means, is many times slower.
        Map<String, String> settings = Map.of("coppice.worker.memory", "96M", TestService.JVM_FLAGS, "");
        try (TestService tight = new TestService(folder, settings)) {
            String tightRows = WideTable.register(tight, 400_000);
            String roomyRows = WideTable.register(TestService.shared(), 400_000);
            JsonNode paged = WideTable.train(tight, "cpu", tightRows);
            JsonNode held = WideTable.train(TestService.shared(), "cpu", roomyRows);

            assertThat(paged.path("externalMemory").asBoolean()).isTrue();
            assertThat(held.path("externalMemory").asBoolean()).isFalse();
            assertThat(paged.path("rows")).isEqualTo(held.path("rows"));
            assertThat(paged.at("/metrics/validation/rmse").asDouble())
                    .isCloseTo(held.at("/metrics/validation/rmse").asDouble(), withinPercentage(3));

            JsonNode spilled = WideTable.cluster(tight, "cpu", tightRows);
            JsonNode resident = WideTable.cluster(TestService.shared(), "cpu", roomyRows);
            assertThat(spilled.path("externalMemory").asBoolean()).isTrue();
            assertThat(resident.path("externalMemory").asBoolean()).isFalse();
            assertThat(spilled.path("metrics")).isEqualTo(resident.path("metrics"));
            try (Stream<Path> left = Files.list(tight.dataDir().resolve("scratch"))) {
                assertThat(left).noneMatch(file -> file.getFileName().toString().startsWith("pages-"));
            }
        }
    }
}
