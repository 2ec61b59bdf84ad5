package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.service.jobs.Transforms;
import dev.coppice.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No job and no registration destroys what it did not make, unless it is told to. */
class KeepingDataIT extends Training {
    private static final String ROWS = Tables.prices(60);

    private long rows(String dataset) {
        return body(service.get("/api/v1/datasets/" + dataset), 200)
                .path("rows")
                .asLong();
    }

    private static String writing(String source, String output) {
        return Transforms.request(source, "`output`: {" + output + "}");
    }

    @Test
    void anOutputReplacesOnlyAnEarlierJobsUnlessItSaysSo() {
        String source = service.upload(ROWS);
        String uploaded = service.upload(Tables.prices(7));
        for (String name : List.of(uploaded, files(Tables.prices(7)))) {
            assertThat(Transforms.refusal(service, writing(source, "`dataset`: `" + name + "`"), 409, "conflict"))
                    .contains(name, "'output.replace'");
            assertThat(Transforms.refusal(
                            service, request(source, "`validation`: {`output`: `" + name + "`}"), 409, "conflict"))
                    .contains("'validation.output.replace'");
            assertThat(rows(name)).isEqualTo(7);
        }

        service.train(writing(source, "`dataset`: `" + uploaded + "`, `replace`: true"));
        assertThat(rows(uploaded)).isEqualTo(60);
        service.train(writing(service.upload(Tables.prices(9)), "`dataset`: `" + uploaded + "`"));
        assertThat(rows(uploaded)).isEqualTo(9);
    }

    @Test
    void aQueuedJobLeavesAloneAnUploadThatCameMeanwhile() {
        String source = service.upload(ROWS);
        String name = freshName();
        String blocker = service.occupy();
        String job = service.submit(writing(source, "`dataset`: `" + name + "`"));
        service.send("PUT", "/api/v1/datasets/" + name + "/content", Tables.prices(7))
                .statusCode(201);
        service.send("POST", blocker + "/cancel", "").statusCode(200);

        assertThat(service.awaitEnd(job).at("/error/code").asText()).isEqualTo("conflict");
        assertThat(rows(name)).isEqualTo(7);
    }

    @Test
    void registeringUrisUnderAnUploadsNameNeedsReplace() throws IOException {
        String name = service.upload(Tables.prices(7));
        Path file = Files.writeString(service.files().resolve(name + ".csv"), ROWS);
        String path = "/api/v1/datasets/" + name;

        assertThat(problem(service.send("PUT", path, json("{`uris`: [`" + file.toUri() + "`]}")), 409, "conflict"))
                .contains("'replace'");
        assertThat(rows(name)).isEqualTo(7);
        service.send("PUT", path, json("{`uris`: [`" + file.toUri() + "`], `replace`: true}"))
                .statusCode(200);
        service.send("PUT", path, json("{`uris`: [`" + file.toUri() + "`]}")).statusCode(200);
        assertThat(rows(name)).isEqualTo(60);
    }

    @Test
    void aFailedJobDeletesOnlyTheFilesThatItWrote() throws IOException {
        String source = service.upload("k\n1\n2\n");
        Path folder = service.files().resolve(freshName());
        String blocker = service.occupy();
        String job = service.submit(Transforms.request(
                source,
                "`steps`: [{`join`: {`dataset`: `%s`, `on`: `k`}}], `output`: {`dataset`: `%s`, `uri`: `%s`}"
                        .formatted(service.upload("k,v\n1,a\n"), freshName(), folder.toUri())));
        // As if an earlier attempt had begun, and someone else had then written there too.
        JsonNode queued = body(service.get(job), 200);
        Files.createDirectories(folder);
        Files.createFile(folder.resolve("_coppice-job-%s-%d"
                .formatted(
                        queued.path("id").asText(),
                        Instant.parse(queued.path("createdAt").asText()).toEpochMilli())));
        Files.writeString(folder.resolve("part-00007-00000.parquet"), "someone else's");
        service.send("POST", blocker + "/cancel", "").statusCode(200);

        assertThat(service.awaitEnd(job).at("/error/detail").asText()).contains("1 of 2 rows match no row");
        assertThat(folder.toFile().list()).containsExactly("part-00007-00000.parquet");
    }

    @Test
    void aJoinThatRepeatsRowsMustAllowIt() {
        String orders = service.upload("k\n1\n2\n");
        String join = "`steps`: [{`join`: {`dataset`: `" + service.upload("k,v\n1,a\n1,b\n2,c\n")
                + "`, `on`: `k`, `how`: `left`%s}}]";

        assertThat(service.failure(Transforms.request(orders, join.formatted("")), "invalid_data"))
                .contains("1 of 2 rows match several", "3 rows in all", "'allowRepeatedKeys'");
        assertThat(service.train(Transforms.request(orders, join.formatted(", `allowRepeatedKeys`: true")))
                        .at("/rows/written")
                        .asInt())
                .isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void outputRowsKeepTheOrderOfTheUris(boolean perFile) throws IOException {
        String name = freshName();
        List<String> uris = new ArrayList<>();
        for (String file : List.of("c", "a", "b")) {
            uris.add(Files.writeString(
                            service.files().resolve(name + file + ".csv"),
                            "v,n\n" + (file + ",1\n").repeat(file.equals("a") ? 3 : 1))
                    .toUri()
                    .toString());
        }
        service.send("PUT", "/api/v1/datasets/" + name, Json.write(Map.of("uris", uris)))
                .statusCode(201);

        JsonNode result = service.train(Transforms.request(
                name, "`workers`: 2, `output`: {`dataset`: `%s`, `perFile`: %s}".formatted(freshName(), perFile)));

        assertThat(Transforms.lines(service, result)).containsExactly("v,n", "c,1", "a,1", "a,1", "a,1", "b,1");
    }

    @Test
    void aJobKeepsTheVersionOfItsPipelineThatItWasCheckedWith() {
        String dataset = service.upload(ROWS);
        String pipeline = freshName();
        String save =
                json("{`type`: `transform`, `dataset`: `%s`, `savePipeline`: `%s`, `steps`: [{`derive`: {`z`: `x`}}]}"
                        .formatted(dataset, pipeline));
        service.train(save);
        String blocker = service.occupy();
        service.submit(save);
        String job = service.submit(json("{`type`: `tune`, `trials`: 1, `train`: %s}"
                .formatted(request(dataset, "`rounds`: 1, `pipeline`: `" + pipeline + "`"))));

        assertThat(body(service.get(job), 200).at("/pinned/pipeline").asText()).isEqualTo(pipeline + "@1");
        problem(service.delete("/api/v1/pipelines/" + pipeline + "@1"), 409, "conflict");
        service.send("POST", blocker + "/cancel", "").statusCode(200);
        assertThat(service.awaitEnd(job).at("/result/best/pipeline/applied").asText())
                .isEqualTo(pipeline + "@1");
    }

    @Test
    void aFileThatChangesWhileItIsReadFailsTheJob() throws Exception {
        String name = freshName();
        Path file = Files.writeString(service.files().resolve(name + ".csv"), "x,y\n" + "1.5,2.5\n".repeat(8_000_000));
        service.send("PUT", "/api/v1/datasets/" + name, Json.write(Map.of("uris", List.of(file.toUri()))))
                .statusCode(201);
        service.process().awaitWarm();
        Path descriptors = Path.of("/proc", service.health("driver").path("pid").asText(), "fd");
        assumeTrue(Files.isDirectory(descriptors), "It takes Linux to see when a file is open");

        String job = service.submit(json("{`type`: `profile`, `dataset`: `" + name + "`, `device`: `cpu`}"));
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .ignoreExceptions()
                .until(() -> {
                    try (Stream<Path> open = Files.list(descriptors)) {
                        return open.anyMatch(
                                link -> link.toFile().length() == file.toFile().length());
                    }
                });
        Files.write(file, "x,y\n9".getBytes(UTF_8), StandardOpenOption.WRITE);

        JsonNode error = service.awaitEnd(job).path("error");
        assertThat(error.path("code").asText()).isEqualTo("file_changed");
        assertThat(error.path("detail").asText()).contains(name + ".csv");
        Files.delete(file);
    }
}
