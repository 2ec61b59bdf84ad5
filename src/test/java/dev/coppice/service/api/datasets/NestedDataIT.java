package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.coppice.lib.frame.TestFiles;
import dev.coppice.service.jobs.ScoreIT;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A model of nested data takes its rows nested or flat. */
class NestedDataIT {
    private final TestService service = TestService.shared();

    private String upload(byte[] file, String query) {
        String name = freshName();
        service.send("PUT", "/api/v1/datasets/" + name + "/content" + query, "application/octet-stream", file)
                .statusCode(201);
        return name;
    }

    private double[] predict(String model, String rows) {
        return numbers(service.predict(model, rows).path("predictions"));
    }

    @Test
    void aModelOfJsonLinesReadsARowAlikeInAJobAndInARequest() {
        List<String> rows = IntStream.range(0, 60)
                .mapToObj(i -> "{`to`: {`km`: %d, `city`: %s}, `y`: %d.5}"
                        .formatted(
                                i % 4 == 0 ? -999 : i % 4,
                                List.of("` a`", "`b`", "7.0", "``", "null").get(i % 5),
                                i % 20))
                .toList();
        byte[] lines = json(String.join("\n", rows)).getBytes(UTF_8);
        String model = service.train(request(upload(lines, "?nullValues=-999"), "`rounds`: 20"))
                .path("model")
                .asText();

        // The file is uploaded again without the marker, which the model must bring.
        String output = freshName();
        service.train(ScoreIT.score(upload(lines, ""), model, output, ""));
        double[] scored = ScoreIT.predictions(service, output);

        assertThat(predict(model, String.join(",", rows))).containsExactly(scored, within(1e-4));
        assertThat(predict(model, "{`to`: {`km`: null, `city`: `a`}}")[0]).isCloseTo(scored[0], within(1e-4));
        assertThat(DoubleStream.of(scored).distinct().count()).isGreaterThan(12);
    }

    @Test
    void aModelOfStructsTakesObjects(@TempDir Path folder) throws IOException {
        String dataset;
        try (TestFiles files = new TestFiles(folder)) {
            dataset = upload(Files.readAllBytes(files.parquet("p", """
                    SELECT CASE WHEN i % 5 > 0 THEN {'km': i % 5, 'to': {'city': 'c' || i % 2}} END AS trip,
                      {'leak': i % 5} AS meta, CAST(i % 5 * 10 + i % 2 AS DOUBLE) AS y FROM range(200) t(i)""")), "");
        }
        String model = service.train(request(dataset, "`exclude`: [`meta`]"))
                .path("model")
                .asText();

        double[] flat = predict(model, """
                {`trip.km`: 2, `trip.to.city`: `c1`}, {`trip.km`: 2, `trip.to.city`: `c0`},
                {`trip.km`: 4, `trip.to.city`: null}, {`trip.km`: null, `trip.to.city`: null}""");
        assertThat(flat).containsExactly(new double[] {21, 20, 40.5, 0.5}, within(0.9));
        assertThat(predict(model, """
                        {`trip`: {`km`: 2, `to`: {`city`: `c1`}, `other`: [1]}, `meta`: {}},
                        {`trip.km`: 2, `Trip`: {`km`: 3, `to.city`: `c0`}},
                        {`trip`: {`km`: 1, `to`: null}, `trip.km`: 4}, {`trip`: null}""")).containsExactly(flat);
        String partial = json("{`rows`: [{`trip`: {`km`: 2}}]}");
        assertThat(problem(
                        service.send("POST", "/api/v1/models/" + model + "/predict", partial), 400, "unknown_column"))
                .contains("'trip.to.city'");
    }
}
