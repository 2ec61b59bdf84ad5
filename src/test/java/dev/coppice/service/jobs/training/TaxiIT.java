package dev.coppice.service.jobs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.SharedData;
import dev.coppice.testing.TestService;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job on real trips. */
class TaxiIT {
    @Test
    @Tag("long")
    void servesWhatItMeasuredBeforeAndAfterARestart(@TempDir Path folder) throws Exception {
        SharedData.path("taxi");
        try (TestService service = new TestService(folder, Map.of())) {
            JsonNode dataset = Taxi.register(service);
            assertThat(dataset.path("rows").asInt()).isEqualTo(30_000);
            assertThat(dataset.path("files").asInt()).isEqualTo(3);

            JsonNode rows = service.train(Taxi.job().toString()).path("rows");
            assertThat(rows.path("read").asInt()).isEqualTo(30_000);
            assertThat(rows.path("kept").asInt()).isEqualTo(28_345);
            assertThat(rows.path("train").asInt() + rows.path("validation").asInt())
                    .isEqualTo(28_345);
            assertThat(rows.path("validation").asInt()).isBetween(2_600, 3_100);

            double mae = Taxi.trainByYear(service, "taxi", "by-year")
                    .at("/metrics/validation/mae")
                    .asDouble();
            assertThat(Taxi.servedMae(service, "by-year")).isCloseTo(mae, within(1e-4));

            Taxi.registerAsParquet(service);
            JsonNode fromParquet = Taxi.trainByYear(service, "taxi-parquet", "from-parquet");
            assertThat(Taxi.servedMae(service, "from-parquet"))
                    .isCloseTo(fromParquet.at("/metrics/validation/mae").asDouble(), within(1e-4));

            service.close();
            service.start();
            assertThat(Taxi.servedMae(service, "by-year")).isCloseTo(mae, within(1e-4));
        }
    }
}
