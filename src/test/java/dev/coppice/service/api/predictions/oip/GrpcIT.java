package dev.coppice.service.api.predictions.oip;

import static dev.coppice.testing.GrpcClient.delimited;
import static dev.coppice.testing.GrpcClient.framed;
import static dev.coppice.testing.GrpcClient.message;
import static dev.coppice.testing.GrpcClient.parse;
import static dev.coppice.testing.GrpcClient.text;
import static dev.coppice.testing.GrpcClient.zeros;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Bytes;
import com.google.protobuf.UnknownFieldSet;
import dev.coppice.service.api.models.Alias;
import dev.coppice.testing.GrpcClient;
import dev.coppice.testing.GrpcClient.Result;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocol's gRPC form, against the HTTP routes of the same service. */
class GrpcIT {
    private static final TestService SERVICE = TestService.shared();

    private static GrpcClient client;
    private static String stump;

    @BeforeAll
    static void connect() {
        client = new GrpcClient(SERVICE.process().base());
        stump = SERVICE.importModel(Tables.stump(10));
    }

    @AfterAll
    static void disconnect() {
        client.close();
    }

    private static UnknownFieldSet only(Result result) {
        assertThat(result.status()).as(result.detail()).isZero();
        assertThat(result.messages()).hasSize(1);
        return result.messages().getFirst();
    }

    private static ByteBuffer output(UnknownFieldSet response) {
        return delimited(response, 6).getFirst().asReadOnlyByteBuffer().order(LITTLE_ENDIAN);
    }

    @Test
    void describesTheServerAndItsModels() {
        for (String path : List.of("ServerLive", "ServerReady", "/grpc.health.v1.Health/Check")) {
            assertThat(only(client.call(path, message())).getField(1).getVarintList())
                    .containsExactly(1L);
        }
        assertThat(List.of("1", "2"))
                .flatMap(version -> only(client.call("ModelReady", message(1, stump, 2, version)))
                        .getField(1)
                        .getVarintList())
                .containsExactly(1L, 0L);
        assertThat(text(only(client.call("ServerMetadata", message())), 1)).isEqualTo("coppice");
        assertThat(delimited(only(client.call("ModelMetadata", message(1, stump))), 4)
                        .getFirst()
                        .toByteArray())
                .startsWith(message(1, "input__0", 2, "FP64"));

        JsonNode overHttp = body(SERVICE.get("/v2/models/" + stump + "/versions/1/config"), 200);
        UnknownFieldSet config = parse(delimited(only(client.call("ModelConfig", message(1, stump))), 1)
                .getFirst());
        assertThat(overHttp.path("input"))
                .hasToString(json("[{`name`:`input__0`,`data_type`:`TYPE_FP64`,`dims`:[2]}]"));
        assertThat(delimited(config, 5).getFirst().toByteArray()).isEqualTo(message(1, "input__0", 2, 12, 4, "\2"));
        assertThat(config.getField(4).getVarintList())
                .containsExactly(overHttp.path("max_batch_size").asLong());
    }

    @Test
    void rawColumnsGetTheAnswersOfPredictAndCountForDrift() {
        String model = SERVICE.train(TestService.request(
                        SERVICE.upload(Tables.csv(600, (x, colour, _) -> x > 7 ? "red" : colour)), "`rounds`: 5"))
                .path("model")
                .asText();
        byte[] request = message(
                1,
                model,
                3,
                "é", //
                5,
                message(1, "x", 2, "FP64", 3, 2, 5, message(7, 1.5, 7, Double.NaN)),
                5,
                message(1, "colour", 2, "BYTES", 3, 2, 5, message(8, "green", 8, "")),
                5,
                message(1, "shop", 2, "INT32", 3, "\2\1", 5, message(2, "\3\4")));

        UnknownFieldSet response = only(client.call("ModelInfer", request));

        await().until(() -> body(SERVICE.get("/api/v1/models/" + model + "/drift"), 200)
                        .path("rows")
                        .asInt()
                == 2);
        assertThat(List.of(text(response, 1), text(response, 2), text(response, 3)))
                .containsExactly(model, "1", "é");
        assertThat(delimited(response, 5).getFirst().toByteArray())
                .isEqualTo(message(1, "output__0", 2, "FP32", 3, "\2\3"));
        ByteBuffer values = output(response);
        for (JsonNode row : SERVICE.predict(
                        model, "{`x`: 1.5, `colour`: `green`, `shop`: 3}, {`x`: null, `colour`: null, `shop`: 4}")
                .path("predictions")) {
            Arrays.stream(numbers(row))
                    .forEach(value -> assertThat(values.getFloat()).isEqualTo((float) value));
        }
    }

    @Test
    void callsAreRoutedAndCountedAsRequestsAre() {
        Alias alias = Alias.ofStumps(SERVICE, 2);
        alias.point("`version`: 1, `canary`: {`version`: 2, `percent`: 50}");

        List<Integer> versions = IntStream.range(0, 40)
                .mapToObj(i -> client.call("ModelInfer", Map.of("routing-key", "user-" + i), zeros(alias.model(), 1)))
                .map(result -> Integer.parseInt(text(only(result), 2)))
                .toList();
        client.call("ModelInfer", Map.of("routing-key", "user-" + versions.indexOf(1)), message(1, alias.model()));

        JsonNode traffic = alias.get("/traffic").path("versions");
        assertThat(traffic.at("/1/requests").asLong())
                .isEqualTo(versions.stream().filter(version -> version == 2).count());
        assertThat(traffic.at("/0/errorsByCode")).hasToString(json("{`invalid_request`:1}"));
        assertThat(versions).contains(1, 2).isEqualTo(alias.versionsFor(40));
    }

    @Test
    void aShadowAndTheLogAreOfferedEachCall() {
        Alias alias = Alias.ofStumps(SERVICE, 2);
        alias.point("`version`: 1, `shadow`: {`version`: 2}");
        alias.log("");

        assertThat(output(only(client.call("ModelInfer", zeros(alias.model(), 3))))
                        .getDouble())
                .isEqualTo(10);

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(
                                alias.get("/traffic").at("/versions/1/shadow").toString())
                        .contains(json("`comparedRows`:3,`meanDifference`:10.0")));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> alias.flush().path("rows").asInt() == 6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "deflate"})
    void unpacksAMessageAndSendsALargeAnswer(String encoding) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out =
                encoding.equals("gzip") ? new GZIPOutputStream(packed) : new DeflaterOutputStream(packed)) {
            out.write(zeros(stump, 50_000));
        }
        Map<String, String> metadata = Map.of("grpc-encoding", encoding);

        ByteBuffer values = output(only(client.open("ModelInfer", metadata)
                .send(GrpcClient.compressed(packed.toByteArray()))
                .end()));
        Result cut = client.open("ModelInfer", metadata)
                .send(GrpcClient.compressed(Arrays.copyOf(packed.toByteArray(), packed.size() - 9)))
                .end();

        assertThat(values.remaining()).isEqualTo(400_000);
        assertThat(IntStream.range(0, 50_000)
                        .mapToDouble(_ -> values.getDouble())
                        .distinct())
                .containsExactly(10.0);
        assertThat(cut.detail()).contains("cut short or is not " + encoding);
    }

    @Test
    void aStreamIsAnsweredInOrderHoweverItIsCutAndOutlivesErrors() {
        List<Integer> rows = List.of(1, 20_000, 2, 3000, 0);
        byte[] bytes = Bytes.concat(
                framed(message(1, "none", 3, "first")),
                framed(new byte[] {-1}),
                Bytes.concat(
                        rows.stream().map(count -> framed(zeros(stump, count))).toArray(byte[][]::new)),
                new byte[5 * 3000]);
        GrpcClient.Call call = client.open("ModelStreamInfer", Map.of());
        for (int at = 0; at < bytes.length; at += 1 + at / 20) {
            call.send(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + 1 + at / 20)));
        }

        Result result = call.end();

        assertThat(result.status()).isZero();
        List<UnknownFieldSet> answers = result.messages();
        assertThat(answers).hasSize(2 + rows.size() + 3000);
        assertThat(text(answers.get(0), 1)).startsWith("No model 'none'");
        assertThat(text(parse(delimited(answers.get(0), 2).getFirst()), 3)).isEqualTo("first");
        assertThat(text(answers.get(1), 1)).startsWith("Cannot read the message");
        assertThat(answers.subList(2, 2 + rows.size()))
                .map(answer -> output(parse(delimited(answer, 2).getFirst())).remaining() / Double.BYTES)
                .isEqualTo(rows);
        assertThat(text(answers.getLast(), 1)).isEqualTo("The model's name is required.");
    }

    @Test
    void aCallThatFailsHasAStatusAndACode() {
        byte[] good = framed(zeros(stump, 1));

        assertThat(client.call("ModelInfer", zeros("100% é", 1))).satisfies(result -> {
            assertThat(result.status()).isEqualTo(5);
            assertThat(result.code()).isEqualTo("not_found");
            assertThat(result.detail()).startsWith("No model '100%25 %C3%A9'");
        });
        assertThat(client.call("ModelStatistics", message()).status()).isEqualTo(12);
        assertThat(client.call("/coppice.Bench/IdleInfer", message()).status()).isEqualTo(12);
        Map.of(
                        "was sent none", new byte[0],
                        "was sent more", Bytes.concat(good, good),
                        "in the middle of a message", Arrays.copyOf(good, good.length - 1))
                .forEach((detail, bytes) -> {
                    Result result =
                            client.open("ModelInfer", Map.of()).send(bytes).end();
                    assertThat(result.status()).isEqualTo(3);
                    assertThat(result.detail()).contains(detail);
                });
        TestService.problem(SERVICE.send("POST", OipGrpc.SERVICE + "ModelInfer", "{}"), 415, "unsupported_media_type");
    }
}
