package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Jobs whose output is CSV, beside the same jobs with Parquet. */
class CsvOutputIT {
    private final TestService service = TestService.shared();

    /** Runs a request in which OUTPUT stands for the output's fields, in each format, and gives the CSV dataset. */
    private String assertSameInBothFormats(String request) {
        String csv = freshName();
        String parquet = freshName();
        service.train(request.replace(json("`OUTPUT`:0"), json("`dataset`: `" + csv + "`, `format`: `csv`")));
        service.train(request.replace(json("`OUTPUT`:0"), json("`dataset`: `" + parquet + "`")));

        assertThat(get(csv).path("format").asText()).isEqualTo("csv");
        assertThat(get(csv).path("rows").asInt()).isPositive();
        assertThat(get(csv).path("rows")).isEqualTo(get(parquet).path("rows"));
        assertThat(get(csv).path("columns")).isEqualTo(get(parquet).path("columns"));
        assertThat(get(csv + "/rows?limit=1000")).isEqualTo(get(parquet + "/rows?limit=1000"));
        return csv;
    }

    private JsonNode get(String dataset) {
        return body(service.get("/api/v1/datasets/" + dataset), 200);
    }

    @Test
    void heldOutRowsAndScoresReadBackAsParquetDoes() {
        String training = request(
                service.upload(Tables.prices(200)),
                "`rounds`: 3, `model`: `csv-output`, `validation`: {`fraction`: 0.2, `output`: {`OUTPUT`:0}}");
        String heldOut = assertSameInBothFormats(training);

        assertSameInBothFormats(json("{`type`: `score`, `dataset`: `" + heldOut
                + "`, `model`: `csv-output@1`, `keep`: [`*`], `explain`: {`top`: 1}, `output`: {`OUTPUT`:0}}"));
    }

    @Test
    void aTransformKeepsTypesThatInferenceWouldChange() {
        assertSameInBothFormats(
                json("{`type`: `transform`, `dataset`: `" + service.upload("n\n2\n1\n") + "`, `steps`: ["
                        + "{`derive`: {`code`: `cast(n as string)`, `padded`: `case when n = 1 then ' x ' else '' end`}},"
                        + " {`sort`: {`by`: [`n`]}}], `output`: {`OUTPUT`:0}}"));
    }

    @Test
    void writesAFileForEachFileInTheUsersFolder() throws IOException {
        Path source =
                Files.createDirectories(service.files().resolve(freshName()).resolve("in"));
        Path target = source.resolveSibling("out");
        Files.writeString(source.resolve("a.tsv"), "n\ts\n1\tx\n");
        Files.writeString(source.resolve("b.tsv"), "n\ts\n2\ty\n");
        String dataset = freshName();
        service.send("PUT", "/api/v1/datasets/" + dataset, json("{`uris`: [`" + source.toUri() + "`]}"))
                .statusCode(201);

        service.train(json(
                "{`type`: `transform`, `dataset`: `%s`, `steps`: [{`filter`: `n > 1`}], `output`: {`dataset`: `%s`, `uri`: `%s`, `perFile`: true, `format`: `csv`}}"
                        .formatted(dataset, freshName(), target.toUri())));

        assertThat(target.resolve("a.csv")).hasContent("n,s\n");
        assertThat(target.resolve("b.csv")).hasContent("n,s\n2,y\n");
        assertThat(target).isDirectoryNotContaining("glob:**.parquet");
    }
}
