package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A dataset's files are read again with other options. */
class ReadingIT {
    private static final String ROWS = "zip;amount\n501;1\n502;2\n503;3\n504;4\n505;-\n";
    private static final String OPTIONS =
            json("{`rename`:{`amount`:`paid`},`types`:{`zip`:`string`},`csv`:{`nullValues`:[`-`]}}");

    private final TestService service = TestService.shared();

    @Test
    void settlesADoubtOfAnUploadWithoutTheFile() {
        String path = "/api/v1/datasets/" + service.upload(ROWS);
        JsonNode before = body(service.get(path + "/reading"), 200);
        assertThat(before.at("/dialect/delimiter").asText()).isEqualTo(";");
        assertThat(before.at("/columns/1/doubt").asText()).contains("nullValues");

        JsonNode preview = body(service.send("POST", path + "/reading/preview", OPTIONS), 200);
        assertThat(preview.at("/columns/1").toString())
                .isEqualTo(json("{`name`:`paid`,`type`:`integer`,`source`:`amount`}"));
        assertThat(preview.at("/rows/4").toString()).isEqualTo(json("{`zip`:`505`,`paid`:null}"));
        assertThat(body(service.get(path + "/reading"), 200)).isEqualTo(before);

        assertThat(body(service.send("PUT", path + "/reading", OPTIONS), 200)
                        .path("origin")
                        .asText())
                .isEqualTo("upload");
        assertThat(body(service.get(path + "/rows"), 200).path("rows")).isEqualTo(preview.path("rows"));
        assertThat(body(service.get(path + "/reading"), 200).path("options").toString())
                .isEqualTo(OPTIONS);
    }

    @Test
    void keepsAnUploadsFileUntilItsLastReadingIsGone() throws IOException {
        String marker = UUID.randomUUID().toString();
        String name = service.upload(ROWS.replace("zip", marker));
        String path = "/api/v1/datasets/" + name;

        service.send("PUT", path + "/reading", json("{`csv`: {`header`: false}}"))
                .statusCode(200);
        service.send("PUT", path + "/reading", "{}").statusCode(200);

        assertThat(uploadsWith(marker)).hasSize(1);
        assertThat(body(service.get("/api/v1/changes?action=dataset&name=" + name), 200)
                        .findValuesAsText("action"))
                .containsExactly("dataset.reread", "dataset.reread", "dataset.uploaded");
        service.delete(path).statusCode(204);
        assertThat(uploadsWith(marker)).isEmpty();
    }

    @Test
    void readsRegisteredFilesAgain() throws IOException {
        String name = freshName();
        Path file = Files.writeString(service.files().resolve(name + ".csv"), ROWS);
        String path = "/api/v1/datasets/" + name;
        service.send("PUT", path, json("{`uris`: [`" + file.toUri() + "`]}")).statusCode(201);

        JsonNode dataset = body(service.send("PUT", path + "/reading", OPTIONS), 200);

        assertThat(dataset.path("columns").toString())
                .isEqualTo(json("[{`name`:`zip`,`type`:`string`},{`name`:`paid`,`type`:`integer`}]"));
        service.delete(path).statusCode(204);
        assertThat(file).exists();
    }

    @Test
    void givesTheColumnsWhenTheRowsCannotBeRead() {
        String path = "/api/v1/datasets/" + service.upload(ROWS);

        JsonNode preview =
                body(service.send("POST", path + "/reading/preview", json("{`types`: {`amount`: `integer`}}")), 200);

        assertThat(preview.path("columns")).hasSize(2);
        assertThat(preview.path("rowsProblem").asText()).contains("amount");
    }

    @Test
    void refusesWrongOptionsAndAJobsOutput() {
        String name = service.upload("a\n1\n");
        String output = freshName();
        service.train(
                json("{`type`: `transform`, `dataset`: `%s`, `output`: {`dataset`: `%s`}}".formatted(name, output)));

        assertThat(problem(
                        service.send("PUT", "/api/v1/datasets/" + name + "/reading", json("{`csv`: {`decimal`: `x`}}")),
                        400,
                        "invalid_request"))
                .contains("csv.decimal");
        assertThat(problem(service.send("PUT", "/api/v1/datasets/" + output + "/reading", "{}"), 409, "conflict"))
                .contains("'cast' step");
    }

    private List<Path> uploadsWith(String text) throws IOException {
        try (Stream<Path> files = Files.walk(service.dataDir().resolve("storage/datasets"))) {
            List<Path> uploads = files.filter(file -> file.endsWith("upload")).toList();
            List<Path> found = new ArrayList<>();
            for (Path upload : uploads) {
                if (new String(Files.readAllBytes(upload), UTF_8).contains(text)) {
                    found.add(upload);
                }
            }
            return found;
        }
    }
}
