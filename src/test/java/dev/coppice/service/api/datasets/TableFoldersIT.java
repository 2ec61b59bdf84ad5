package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.frame.delta.TestLog;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A lakehouse table gives its live rows, or is refused. */
class TableFoldersIT {
    private static final String FIRST = "part-00000.snappy.parquet";
    private static final String SECOND = "part-00001.snappy.parquet";
    private static final Path CASE = Path.of("src/test/resources/delta");

    private final TestService service = TestService.shared();
    private final String name = freshName();
    private final Path table = service.files().resolve(name).resolve("my table");

    private void put(String from, String to) throws IOException {
        Files.createDirectories(table.resolve(to).getParent());
        Files.write(table.resolve(to), Files.readAllBytes(CASE.resolve(from)));
    }

    private static String log(int version) {
        return "_delta_log/%020d.json".formatted(version);
    }

    private void copyTable() throws IOException {
        for (String file : List.of(FIRST, SECOND, log(0), log(1))) {
            put(file, file);
        }
    }

    private void edit(String file, String old, String replacement) throws IOException {
        Files.writeString(
                table.resolve(file), Files.readString(table.resolve(file)).replace(json(old), json(replacement)));
    }

    private ValidatableResponse register(String below) {
        return register(below, Map.of());
    }

    private ValidatableResponse register(String below, Map<String, Object> delta) {
        return service.send(
                "PUT",
                "/api/v1/datasets/" + name,
                Json.write(Map.of("uris", List.of(table.getParent().toUri() + below), "delta", delta)));
    }

    private JsonNode rows() {
        return body(service.get("/api/v1/datasets/" + name + "/rows?limit=1000"), 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "my table", "my table/*.parquet", "**/*.parquet"})
    void removedFilesAreLeftOutHoweverTheTableIsNamed(String uri) throws IOException {
        copyTable();
        register("my table/" + SECOND).statusCode(201);
        JsonNode live = rows();

        register(uri).statusCode(200);

        assertThat(rows()).isEqualTo(live);
        register("my table/" + FIRST).statusCode(200);
        assertThat(rows()).as("a file that is named is read as it is").isNotEqualTo(live);
    }

    @Test
    void aCheckpointStandsForTheCommitsThatAreGone() throws IOException {
        copyTable();
        put("checkpoint.parquet", log(1).replace("json", "checkpoint.parquet"));
        Files.delete(table.resolve(log(0)));

        assertThat(body(register("my table"), 201).path("files").asInt()).isEqualTo(1);
    }

    @Test
    void partitionsAreColumns() throws IOException {
        put(log(0), log(0));
        put(FIRST, "city=New York/" + FIRST);
        put(SECOND, "city=Lima/" + SECOND);
        edit(log(0), "`partitionColumns`: []", "`partitionColumns`: [`city`]");
        edit(
                log(0),
                "\\`fields\\`: [",
                "\\`fields\\`: [{\\`name\\`: \\`city\\`, \\`type\\`: \\`string\\`, \\`nullable\\`: true, \\`metadata\\`: {}}, ");
        edit(
                log(0),
                "`path`: `" + FIRST + "`, `partitionValues`: {}",
                "`path`: `city=New%20York/" + FIRST + "`, `partitionValues`: {`city`: `New York`}");

        register("my table").statusCode(201);

        assertThat(rows().findValuesAsText("city")).isNotEmpty().containsOnly("New York");
    }

    @Test
    void aNamedVersionIsReadAndReported() throws IOException {
        copyTable();
        register("my table/" + FIRST).statusCode(201);
        JsonNode first = rows();
        assertThat(body(register("my table"), 200).path("deltaVersion").asInt()).isEqualTo(1);

        assertThat(body(register("my table", Map.of("version", 0)), 200)
                        .get("deltaVersion")
                        .asInt())
                .isZero();
        assertThat(rows()).isEqualTo(first);
        assertThat(problem(register("my table/" + FIRST, Map.of("version", 0)), 400, "invalid_request"))
                .contains("no Delta table");
    }

    @Test
    void aJobReadsOnlyTheRowsThatAreNotDeleted() throws IOException {
        copyTable();
        long all = body(register("my table"), 201).path("rows").asLong();
        JsonNode second = rows().at("/rows/1");
        edit(log(1), "`size`: 1706,", "`size`: 1706" + TestLog.inline(0) + ",");

        assertThat(body(register("my table"), 200).path("rows").asLong()).isEqualTo(all - 1);
        assertThat(rows().at("/rows/0")).isEqualTo(second);
        JsonNode profile = service.awaitEnd(service.submit(json("{`type`: `profile`, `dataset`: `" + name + "`}")));
        assertThat(profile.at("/result/rows/read").asLong()).isEqualTo(all - 1);
    }

    @Test
    void aTableThatLacksItsFilesIsRefused() throws IOException {
        put(log(0), log(0));
        edit(log(0), FIRST, "file:///elsewhere/" + FIRST);
        assertThat(problem(register("my table"), 400, "invalid_data")).contains("shallow clone");

        copyTable();
        Files.delete(table.resolve(SECOND));
        assertThat(problem(register("my table"), 400, "file_not_found")).contains(SECOND);
    }

    @ParameterizedTest
    @CsvSource({
        "data/a=1, metadata/v1.metadata.json, my table/data, Iceberg",
        "2024/01, .hoodie/hoodie.properties, my table, Hudi"
    })
    void otherFormatsAreRefusedByName(String data, String metadata, String uri, String format) throws IOException {
        put(FIRST, data + "/" + FIRST);
        put(log(0), metadata);

        assertThat(problem(register(uri), 400, "invalid_data")).contains("Apache " + format);
    }
}
