package dev.coppice.service.api.predictions;

import static dev.coppice.lib.arrow.ArrowTables.doubles;
import static dev.coppice.lib.arrow.ArrowTables.strings;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.arrow.ArrowColumn;
import dev.coppice.lib.arrow.ArrowTables;
import dev.coppice.lib.arrow.ArrowType;
import dev.coppice.lib.arrow.ArrowWriter;
import dev.coppice.lib.table.Values;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrow bodies and answers, gzip, and ids. */
class ArrowPredictIT {
    private static final TestService SERVICE = TestService.shared();
    private static final String ARROW = ArrowWriter.MEDIA_TYPE;
    private static final String JSON = "application/json";
    private static final byte[] JSON_ROWS =
            json("{`rows`: [{`x`: 9.5, `colour`: `blue`}, {`x`: null, `colour`: `red`}]}")
                    .getBytes(UTF_8);
    private static final byte[] ARROW_ROWS =
            ArrowTables.write(Map.of(" X", doubles(9.5, Double.NaN), "colour", strings("blue", "red")));

    private static String classifier;
    private static String stump;

    @BeforeAll
    static void train() {
        String dataset = SERVICE.upload(
                Tables.csv(300, (x, colour, _) -> x > 7 ? "high" : colour.equals("red") ? "red" : "low"));
        classifier = "/api/v1/models/"
                + SERVICE.train(request(dataset, "`rounds`: 5, `features`: [`x`, `colour`]"))
                        .path("model")
                        .asText();
        stump = "/api/v1/models/" + SERVICE.importModel(Tables.stump(1));
    }

    private static Map<String, ArrowColumn> inArrow(String path, String type, byte[] body) {
        return ArrowTables.read(SERVICE.http()
                .contentType(type)
                .accept(JSON + ";q=0.5, " + ARROW)
                .body(body)
                .post(path)
                .then()
                .statusCode(200)
                .contentType(ARROW)
                .extract()
                .asByteArray());
    }

    @ParameterizedTest
    @CsvSource({"/predict", "/predict?output=margin", "/explain", "/explain?top=1"})
    void arrowRowsGetTheAnswerOfJsonRows(String route) {
        assertThat(body(SERVICE.send("POST", classifier + route, ARROW, ARROW_ROWS), 200))
                .isEqualTo(body(SERVICE.send("POST", classifier + route, JSON, JSON_ROWS), 200));
    }

    @ParameterizedTest
    @CsvSource({"/predict", "/predict?output=margin"})
    void anArrowAnswerHasTheNumbersOfAJsonOne(String route) {
        JsonNode expected = body(SERVICE.send("POST", classifier + route, JSON, JSON_ROWS), 200);
        Map<String, ArrowColumn> answer = inArrow(classifier + route, ARROW, ARROW_ROWS);

        assertThat(answer.keySet()).containsExactly("prediction_0", "prediction_1", "prediction_2");
        for (int output = 0; output < 3; output++) {
            assertThat(ArrowTables.numbers(answer.get("prediction_" + output)))
                    .containsExactly(
                            expected.at("/predictions/0/" + output).floatValue(),
                            expected.at("/predictions/1/" + output).floatValue());
        }
    }

    @Test
    void explainsInTheColumnsOfAScoreJob() {
        JsonNode all = body(SERVICE.send("POST", classifier + "/explain", JSON, JSON_ROWS), 200);
        JsonNode top = body(SERVICE.send("POST", classifier + "/explain?top=1", JSON, JSON_ROWS), 200);
        Map<String, ArrowColumn> values = inArrow(classifier + "/explain", JSON, JSON_ROWS);
        Map<String, ArrowColumn> reasons = inArrow(classifier + "/explain?top=1", JSON, JSON_ROWS);

        assertThat(values).hasSize(9);
        assertThat(ArrowTables.numbers(values.get("shap_2_colour"))[1])
                .isNotZero()
                .isEqualTo(all.at("/contributions/1/2/1").asDouble());
        assertThat(ArrowTables.numbers(values.get("bias_1"))[0])
                .isEqualTo(all.at("/contributions/0/1/2").asDouble());
        assertThat(ArrowTables.texts(reasons.get("reason_1"))).isEqualTo(top.findValuesAsText("feature"));
        assertThat(ArrowTables.numbers(reasons.get("reason_1_shap")))
                .containsExactly(
                        top.at("/reasons/0/0/contribution").asDouble(),
                        top.at("/reasons/1/0/contribution").asDouble());
    }

    @Test
    void answersALargeCompressedTable() {
        Map<String, ArrowColumn> answer = inArrow(stump + "/predict", ARROW, ArrowTables.fixture("long-lz4.arrows"));

        assertThat(ArrowTables.numbers(answer.get("prediction")))
                .isEqualTo(IntStream.range(0, 30_000)
                        .mapToDouble(i -> i % 7 > 5 ? 2 : 1)
                        .toArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            uint64     | [18446744073709551615,null,1,0]
            int8       | [-128,null,127,0]
            decimal128 | [12.30,null,-0.01,7.00]
            float32    | [1.5,null,`-inf`,null]
            date32     | [`2024-02-29`,null,`1969-12-31`,`1970-01-01`]
            zoned      | [`1970-01-01T00:00:01.000000999Z`,null,`1969-12-31T23:59:59.999999999Z`,`1970-01-01T00:00:00Z`]
            """)
    void echoesArrowIdsInTheirOwnType(String id, String inJson) {
        Map<String, ArrowColumn> table = new HashMap<>(ArrowTables.read(ArrowTables.fixture("types.arrows")));
        table.putAll(Map.of("a", doubles(1, 9, 1, 9), "b", table.get("null")));
        byte[] body = ArrowTables.write(table);
        Map<String, ArrowColumn> answer = inArrow(stump + "/predict?id=" + id, ARROW, body);

        assertThat(answer.keySet()).containsExactly(id, "prediction");
        assertThat(answer.get(id).type()).isEqualTo(table.get(id).type());
        assertThat(ArrowTables.texts(answer.get(id))).isEqualTo(ArrowTables.texts(table.get(id)));
        assertThat(SERVICE.send("POST", stump + "/predict?id=" + id, ARROW, body)
                        .extract()
                        .asString())
                .contains(json("`ids`:" + inJson + ",`predictions`:[1.0,2.0,1.0,2.0]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            predict?id=k | {`rows`: [{`a`: 1, `b`: 1, `K`: 12345678901234567890123}, {`k`: `007`, `a`: 1, `b`: 1}]} | [12345678901234567890123,`007`]
            predict?id=k | {`data`: [[1.10, 1, 1], [NaN, 1, 1], [true, 1, 1]], `columns`: [`k`, `a`, `b`]}         | [1.10,null,true]
            explain?id=a | {`rows`: [{`a`: 1e2, `b`: 1}, {`a`: 9007199254740993, `b`: 1}]}                          | [1e2,9007199254740993]
            predict?id=k | k,a,b/007,1,1//` x,`,1,1/,,/NA,1,1/,1,1/``,1,1                                           | [`007`,` x,`,`NA`,null,``]
            """)
    void echoesTheIdsOfTextAsTheyAreWritten(String route, String rows, String ids) {
        byte[] body = json(rows).replace('/', '\n').getBytes(UTF_8);

        assertThat(SERVICE.send("POST", stump + "/" + route, rows.startsWith("{") ? JSON : "text/csv", body)
                        .extract()
                        .asString())
                .contains(json("`ids`:" + ids + ","));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {`rows`: [{`a`: 1, `b`: 1, `k`: 1}, {`a`: 1, `b`: 1}]} | unknown_column | which is absent from row 2
            {`rows`: [{`a`: 1, `b`: 1, `k`: 1, `K`: 2}]}           | invalid_data   | stands twice in row 1
            {`rows`: [{`a`: 1, `b`: 1, `k`: [1]}]}                 | invalid_data   | it must be one value
            {`columns`: [`a`, `b`], `data`: []}                    | unknown_column | absent from 'columns'
            """)
    void refusesIdsThatCannotBeEchoed(String rows, String code, String message) {
        assertThat(problem(SERVICE.send("POST", stump + "/predict?id=k", json(rows)), 400, code))
                .contains(message);
    }

    @Test
    void refusesBadArrowWithAProblemWhateverIsAccepted() {
        Values none = new Values.Strings(new String[10_000_001]);
        ArrowColumn nulls = new ArrowColumn(new ArrowType.Null(), none, 10_000_001);

        assertThat(problem(sendArrow(classifier, Arrays.copyOf(ARROW_ROWS, 200)), 400, "invalid_data"))
                .isEqualTo("Cannot read the Arrow body: it is cut short or damaged.");
        assertThat(problem(sendArrow(classifier, JSON_ROWS), 400, "invalid_data"))
                .contains("does not start as");
        assertThat(problem(sendArrow(stump, ARROW_ROWS), 400, "unknown_column")).contains("'a', 'b', absent");
        assertThat(problem(sendArrow(stump, ArrowTables.write(Map.of("a", nulls, "b", nulls))), 413, "too_large"))
                .contains("Send them in parts");
    }

    private static ValidatableResponse sendArrow(String model, byte[] body) {
        return SERVICE.http()
                .contentType(ARROW)
                .accept(ARROW)
                .body(body)
                .post(model + "/predict")
                .then();
    }

    private static ValidatableResponse sendAsGzip(String method, String path, String type, byte[] body) {
        return SERVICE.http()
                .contentType(type)
                .header("Content-Encoding", "gzip")
                .body(body)
                .request(method, path)
                .then();
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    @Test
    void unpacksAnyBody() throws IOException {
        String path = classifier + "/predict";
        JsonNode expected = body(SERVICE.send("POST", path, JSON, JSON_ROWS), 200);
        Map<String, byte[]> bodies =
                Map.of(JSON, JSON_ROWS, ARROW, ARROW_ROWS, "text/csv", "x,colour\n9.5,blue\n,red\n".getBytes(UTF_8));
        for (Map.Entry<String, byte[]> each : bodies.entrySet()) {
            assertThat(body(sendAsGzip("POST", path, each.getKey(), gzip(each.getValue())), 200))
                    .isEqualTo(expected);
        }
        sendAsGzip("POST", stump + "/versions", "application/octet-stream", gzip(Tables.stump(1)))
                .statusCode(201);
        assertThat(problem(sendAsGzip("POST", path, JSON, JSON_ROWS), 400, "invalid_request"))
                .contains("is not gzip");
        assertThat(problem(sendAsGzip("POST", "/api/v1/jobs", JSON, gzip(new byte[9 << 20])), 413, "too_large"))
                .contains("COPPICE_LIMITS_JSON_SIZE");
    }
}
