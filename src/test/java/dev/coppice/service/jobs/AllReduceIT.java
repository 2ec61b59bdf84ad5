package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code allReduce} jobs. */
public class AllReduceIT {
    private final TestService service = TestService.shared();

    public static void checkTimings(TestService service, String device, int workers) {
        JsonNode result =
                service.train(json("{`type`: `allReduce`, `device`: `%s`, `workers`: %d, `bytes`: [8, 800008]}"
                        .formatted(device, workers)));

        assertThat(result.path("device").asText()).isEqualTo(device);
        assertThat(result.path("hosts")).hasSize(workers);
        assertThat(result.path("timings").findValuesAsText("bytes")).containsExactly("8", "800008");
        assertThat(result.at("/timings/1/busBytesPerSecond").asDouble()
                        * result.at("/timings/1/seconds").asDouble())
                .isCloseTo(800_008 * 2.0 * (workers - 1) / workers, withinPercentage(0.001));
    }

    @Test
    void timesEachSize() {
        checkTimings(service, "cpu", 2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `bytes`: [8]                         | 'workers' must be at least 2
            `workers`: 1                         | 'workers' must be at least 2
            `workers`: 1000                      | Cannot use 1000 workers
            `workers`: 2, `bytes`: []            | 'bytes' must be
            `workers`: 2, `bytes`: [12]          | multiples of 8
            `workers`: 2, `bytes`: [1073741824]  | from 8 to 134217728
            """)
    void refusesAtSubmission(String fields, String detail) {
        String request = json("{`type`: `allReduce`, " + fields + "}");

        assertThat(problem(service.send("POST", "/api/v1/jobs", request), 400, "invalid_request"))
                .contains(detail);
    }
}
