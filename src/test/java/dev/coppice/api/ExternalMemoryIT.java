package dev.coppice.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Training on more rows than the memory budget holds. */
class ExternalMemoryIT {
    @Test
    void pagesThroughDiskToTheSameModel(@TempDir Path folder) throws Exception {
        try (TestService tight = new TestService(folder, Map.of("coppice.worker.memory", "96M"))) {
            JsonNode paged = WideTable.train(tight, "cpu", 400_000);
            JsonNode held = WideTable.train(TestService.shared(), "cpu", 400_000);

            assertThat(paged.path("externalMemory").asBoolean()).isTrue();
            assertThat(held.path("externalMemory").asBoolean()).isFalse();
            assertThat(paged.path("rows")).isEqualTo(held.path("rows"));
            assertThat(paged.at("/metrics/validation/rmse").asDouble())
                    .isCloseTo(held.at("/metrics/validation/rmse").asDouble(), withinPercentage(3));
            try (Stream<Path> left = Files.list(tight.dataDir().resolve("scratch"))) {
                assertThat(left).noneMatch(file -> file.getFileName().toString().startsWith("pages-"));
            }
        }
    }
}
