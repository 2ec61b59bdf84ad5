package dev.coppice.service.api.datasets;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.arrow.ArrowTables;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Downloading datasets, and paging through their rows. */
class DownloadIT {
    private static final String DATASETS = "/api/v1/datasets/";
    private static final String TABLE = """
            n,x,s,on,at
            9007199254740993,1.0,"a,""b""
            é",true,2024-02-29T23:59:58.000001
            ,-1e-07,=1+1,,
            -1,,,false,1969-12-31T00:00:00
            """;

    private final TestService service = TestService.shared();

    private byte[] download(String dataset, String query) {
        return service.get(DATASETS + dataset + "/content" + query)
                .statusCode(200)
                .extract()
                .asByteArray();
    }

    private String register(Path folder, String more) {
        String name = freshName();
        service.send("PUT", DATASETS + name, json("{`uris`: [`" + folder.toUri() + "`]" + more + "}"))
                .statusCode(201);
        return name;
    }

    private Path folder() throws IOException {
        return Files.createDirectory(service.files().resolve(freshName()));
    }

    private static String numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(n -> n + "\n").collect(Collectors.joining());
    }

    @Test
    void eachFormatHoldsTheSameTable() {
        String dataset = service.upload(TABLE);
        String again = freshName();
        service.send(
                        "PUT",
                        DATASETS + again + "/content",
                        "application/octet-stream",
                        download(dataset, "?format=parquet"))
                .statusCode(201);

        assertThat(download(dataset, "")).asString(UTF_8).isEqualTo(TABLE);
        assertThat(download(again, "?format=csv")).asString(UTF_8).isEqualTo(TABLE);
        assertThat(ArrowTables.read(download(again, "?format=arrow")).values())
                .map(column -> ArrowTables.texts(column).toString())
                .containsExactly(
                        "[9007199254740993, null, -1]",
                        "[1, -1e-07, null]",
                        "[a,\"b\"\né, =1+1, null]",
                        "[true, null, false]",
                        "[2024-02-29T23:59:58.000001, null, 1969-12-31T00:00:00]");
        assertThat(download(dataset, "?columns=S,n&formulas=quote"))
                .asString(UTF_8)
                .startsWith("s,n\n")
                .endsWith("'=1+1,\n,-1\n");
        assertThat(service.http()
                        .head(DATASETS + dataset + "/content?format=arrow")
                        .header("Content-Disposition"))
                .endsWith(dataset + ".arrows\"");
    }

    @Test
    void unitesFilesAndTheirFolders() throws IOException {
        Path folder = folder();
        Files.writeString(Files.createDirectory(folder.resolve("year=1")).resolve("a.csv"), "a;b\n1,5;x\n");
        Files.write(Files.createDirectory(folder.resolve("year=2")).resolve("b.csv.gz"), Tables.gzip("b,a\ny,2.25\n"));

        assertThat(download(register(folder, ""), "")).asString(UTF_8).isEqualTo("a,b,year\n1.5,x,1\n2.25,y,2\n");
    }

    @Test
    void leavesNoColumnOutUnasked() {
        String dataset = service.upload("a,day\n1,01/02/2024\n");

        assertThat(problem(service.get(DATASETS + dataset + "/content"), 400, "invalid_data"))
                .contains("in doubt", "'day'", "'columns' names those to download");
        assertThat(download(dataset, "?columns=a")).asString(UTF_8).isEqualTo("a\n1\n");
        assertThat(problem(service.get(DATASETS + dataset + "/content?format=xlsx"), 400, "invalid_request"))
                .contains("csv or parquet or arrow");
    }

    @Test
    void aFailureNeverLooksLikeACompleteFile() throws IOException {
        Path folder = folder();
        Path first = Files.writeString(folder.resolve("1.csv"), "n\n" + numbers(0, 50_000));
        Path second = Files.writeString(folder.resolve("2.csv"), "n\n1\n");
        String dataset = register(folder, "");
        Files.delete(second);

        assertThat(brokenDownload(dataset, "csv"))
                .asString(UTF_8)
                .contains("49999\n\"The download broke off.", "2.csv");
        assertThat(brokenDownload(dataset, "parquet"))
                .asString(UTF_8)
                .startsWith("PAR1")
                .doesNotEndWith("PAR1");
        byte[] arrow = brokenDownload(dataset, "arrow");
        assertThatThrownBy(() -> ArrowTables.read(arrow)).hasMessageContaining("cut short");

        Files.delete(first);
        assertThat(service.get(DATASETS + dataset + "/content").extract().contentType())
                .startsWith("application/problem+json");
    }

    private InputStream open(String dataset, String format) throws IOException {
        return service.process()
                .base()
                .resolve(DATASETS + dataset + "/content?format=" + format)
                .toURL()
                .openStream();
    }

    private byte[] brokenDownload(String dataset, String format) throws IOException {
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        try (InputStream in = open(dataset, format)) {
            assertThatThrownBy(() -> in.transferTo(received)).isInstanceOf(IOException.class);
        }
        return received.toByteArray();
    }

    @Test
    void aDownloadThatWaitsKeepsItsFilesAndHoldsUpNoPreview() throws IOException {
        // Far more than the sockets hold.
        String table = "s\n" + ("x".repeat(999) + "\n").repeat(30_000);
        List<Path> before = uploads();
        String dataset = service.upload(table);
        Path file = uploads().stream()
                .filter(path -> !before.contains(path))
                .findAny()
                .orElseThrow();

        try (InputStream in = open(dataset, "csv");
                InputStream abandoned = open(dataset, "arrow")) {
            assertThat(abandoned.read()).isEqualTo(0xff);
            service.send("PUT", DATASETS + dataset + "/content", "text/csv", "s\nnew\n".getBytes(UTF_8))
                    .statusCode(200);
            assertThat(body(service.get(DATASETS + dataset + "/rows"), 200)
                            .at("/rows/0/s")
                            .asText())
                    .isEqualTo("new");
            assertThat(file).exists();
            assertThat(new String(in.readAllBytes(), UTF_8).equals(table)).isTrue();
        }
        await().until(() -> Files.notExists(file));
    }

    private List<Path> uploads() throws IOException {
        try (Stream<Path> files = Files.walk(service.dataDir())) {
            return files.filter(file -> file.endsWith("upload")).toList();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "parquet"})
    void pagesGiveEachRowOnce(String format) throws IOException {
        Path folder = folder();
        Files.writeString(folder.resolve("1.csv"), "n\n" + numbers(0, 9) + "bad\n" + numbers(9, 12));
        Files.write(folder.resolve("2.csv.gz"), Tables.gzip("n\n" + numbers(12, 25)));
        String dataset = register(folder, ", `types`: {`n`: `integer`}, `csv`: {`onBadRow`: `skip`}");
        if (format.equals("parquet")) {
            service.send(
                            "PUT",
                            DATASETS + dataset + "/content",
                            "application/octet-stream",
                            download(dataset, "?format=parquet"))
                    .statusCode(200);
        }
        String path = DATASETS + dataset + "/rows?limit=5&cursor=";

        List<JsonNode> pages = new ArrayList<>(List.of(body(service.get(path), 200)));
        while (pages.getLast().has("next")) {
            pages.add(body(service.get(path + pages.getLast().path("next").asText()), 200));
        }
        assertThat(pages)
                .hasSize(5)
                .flatMap(page -> page.findValuesAsText("n"))
                .containsExactlyElementsOf(numbers(0, 25).lines().toList());
        // No read is open there now, as on another replica.
        for (int page : new int[] {3, 1}) {
            assertThat(body(service.get(path + pages.get(page).path("next").asText()), 200))
                    .isEqualTo(pages.get(page + 1));
        }
        String cursor = pages.getFirst().path("next").asText();
        assertThat(service.http().accept("text/csv").get(path).header("Next-Cursor"))
                .isEqualTo(cursor);

        service.send("PUT", DATASETS + dataset + "/content", "n\n" + numbers(0, 25))
                .statusCode(200);
        assertThat(problem(service.get(path + cursor), 409, "conflict")).contains("may have been replaced");
        assertThat(problem(service.get(path + "5"), 400, "invalid_request")).contains("'next' of an earlier page");
    }
}
