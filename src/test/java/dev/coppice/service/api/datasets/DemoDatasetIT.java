package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.service.datasets.SyntheticTrips;
import dev.coppice.testing.TestService;
import org.junit.jupiter.api.Test;

/** The demo's table, made by the service. */
class DemoDatasetIT {
    private final TestService service = TestService.shared();

    @Test
    void hasTheTripsThatTheCommandUploads() {
        String made = "/api/v1/datasets/" + freshName();
        String uploaded = "/api/v1/datasets/" + freshName();
        JsonNode dataset = body(service.send("POST", made + "/demo", ""), 201);
        JsonNode expected = body(
                service.send(
                        "PUT",
                        uploaded + "/content",
                        "text/csv",
                        SyntheticTrips.demoCsv().getBytes(UTF_8)),
                201);

        assertThat(dataset.path("bytes")).isEqualTo(expected.path("bytes"));
        assertThat(dataset.path("columns")).hasSize(10).isEqualTo(expected.path("columns"));
        assertThat(body(service.get(made + "/rows"), 200).path("rows"))
                .isNotEmpty()
                .isEqualTo(body(service.get(uploaded + "/rows"), 200).path("rows"));
        service.delete(made).statusCode(204);
        service.delete(uploaded).statusCode(204);
    }

    @Test
    void replacesNothing() {
        String path = "/api/v1/datasets/" + service.upload("a\n1\n");
        JsonNode before = body(service.get(path), 200);
        assertThat(problem(service.send("POST", path + "/demo", ""), 409, "conflict"))
                .endsWith("there is a dataset of that name. Choose another name.");
        assertThat(body(service.get(path), 200)).isEqualTo(before);
    }
}
