package dev.coppice.service.api.predictions;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The forms in which rows can be sent. */
class PredictIT {
    private static final TestService SERVICE = TestService.shared();

    private static String model;
    private static String path;

    /** For x = 4.5 and blue, and for a missing x and red. */
    private static JsonNode expected;

    @BeforeAll
    static void train() throws IOException {
        Path file = Files.writeString(
                SERVICE.files().resolve("predict.csv"), Tables.prices(1000).replaceFirst("colour", "color"));
        SERVICE.send(
                        "PUT",
                        "/api/v1/datasets/predict",
                        json("{`uris`: [`" + file.toUri() + "`], `rename`: {`color`: `colour`}}"))
                .statusCode(201);
        model = SERVICE.train(request(
                        "predict", "`rounds`: 20, `steps`: [{`filter`: `shop < 19`}], `features`: [`x`, `colour`]"))
                .path("model")
                .asText();
        path = "/api/v1/models/" + model + "/predict";
        expected = SERVICE.predict(model, "{`x`: 4.5, `colour`: `blue`}, {`x`: null, `colour`: `red`}")
                .path("predictions");
        assertThat(expected.get(0).asDouble()).isCloseTo(24.5, within(0.5));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{`rows`: [{`Color`: `blue`, ` X `: `4.5`, `more`: [{`x`: 1}]}, {`x`: NaN, `COLOUR`: `red`, `shop`: 19}]}",
                "{`columns`: [`colour`, `y`, `x`], `data`: [[`blue`, {}, 4.5], [`red`, 1, null]]}",
                "{`index`: [0, 1], `data`: [[4.5, `blue`], [``, `red`]], `columns`: [`x`, `colour`]}"
            })
    void readsJsonByName(String rows) {
        assertThat(body(SERVICE.send("POST", path, json(rows)), 200).path("predictions"))
                .isEqualTo(expected);
    }

    static Stream<Arguments> tables() {
        return Stream.of(
                Arguments.of("", "x,colour\n4.5,blue\n,red\n"),
                Arguments.of("", "\uFEFFColor, x ,note\r\n\r\n blue , 4.5,\"a,\nb\"\r\n\"red\",NA,\r\n\r\n"),
                Arguments.of("?delimiter=;&decimal=,&nullValues=-", "x;colour\n4,5;blue\n-;red"),
                Arguments.of("?delimiter=%09&skipLines=1&padShortRows=true", "Title\ncolour\tx\nblue\t4.5\nred\n"),
                Arguments.of("?header=false&columns=x,colour", "4.5,blue\n,red\n"));
    }

    @ParameterizedTest
    @MethodSource("tables")
    void readsCsvAsItsOptionsSay(String query, String csv) {
        assertThat(body(SERVICE.send("POST", path + query, "text/csv", csv.getBytes(UTF_8)), 200)
                        .path("predictions"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {`rows`: [{`x`: 1, `colour`: `red`}, {`x`: 1}]}          | unknown_column  | needs 'colour', absent from row 2
            {`rows`: [{`x`: `many`, `colour`: `red`}]}               | invalid_data    | row 1, column 'x': 'many' is not a number
            {`rows`: [{`x`: [1], `colour`: `red`}]}                  | invalid_data    | row 1, column 'x'
            {`rows`: [{`x`: 1, `colour`: `red`, `color`: `blue`}]}   | invalid_data    | 'colour' stands twice in row 1
            {`columns`: [`x`, `colour`], `data`: [[1, `red`], [1]]}  | invalid_data    | Row 2 has 1 values
            {`columns`: [`x`], `data`: []}                           | unknown_column  | absent from 'columns'
            {`instances`: []}                                        | invalid_request | The body has no rows
            {`rows`: [{`x`: 1,                                       | invalid_request | not valid JSON
            x,colour                                                 | invalid_request | Content-Type: text/csv
            """)
    void namesWhatIsWrongWithJson(String rows, String code, String detail) {
        assertThat(problem(SERVICE.send("POST", path, json(rows)), 400, code)).contains(detail);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            x:colour/1:red         | unknown_column | 'delimiter'
            x,colour/"1,500",red   | invalid_data   | 'decimal'
            x,colour/1,red/1,5,red | invalid_data   | line 3: it has 3 fields
            x,colour/1             | invalid_data   | 'padShortRows'
            x,colour/1,"red/2,blue | invalid_data   | quote
            x,colour/1,r\u00e9d    | invalid_data   | 'encoding'
            """, quoteCharacter = '~')
    void namesWhatIsWrongWithCsvAndTheOption(String lines, String code, String detail) {
        byte[] csv = lines.replace('/', '\n').getBytes(StandardCharsets.ISO_8859_1);
        assertThat(problem(SERVICE.send("POST", path, "text/csv", csv), 400, code))
                .contains(detail);
    }

    @ParameterizedTest
    @ValueSource(strings = {"?delimiter=%09", "?delimiter=%09&columns=x,colour"})
    void aRepeatedHeaderAndATrailingDelimiterAddNothingAndAnOpenQuoteHidesNoRow(String query) {
        assertThat(body(
                                SERVICE.send(
                                        "POST",
                                        path + query,
                                        "text/csv",
                                        "x\tcolour\n4.5\tblue\t\n\tred\t\n".getBytes(UTF_8)),
                                200)
                        .path("predictions"))
                .isEqualTo(expected);
        assertThat(problem(
                        SERVICE.send(
                                "POST", path + query, "text/csv", "x\tcolour\n1\t\"red\n2\tblue\n".getBytes(UTF_8)),
                        400,
                        "invalid_data"))
                .containsIgnoringCase("quote");
    }

    @Test
    void readsDatesAsItsOptionSays() {
        String dated = SERVICE.train(request(
                        SERVICE.upload("t,y\n2024-01-02,10.5\n2024-02-01,20.5\n"),
                        "`steps`: [{`derive`: {`m`: `month(t)`}}], `features`: [`m`], `validation`: {`fraction`: 0}"))
                .path("model")
                .asText();
        String route = "/api/v1/models/" + dated + "/predict";
        byte[] csv = "t\n01/02/2024\n".getBytes(UTF_8);

        assertThat(problem(SERVICE.send("POST", route, "text/csv", csv), 400, "invalid_data"))
                .contains("'dateFormat'");
        assertThat(numbers(body(SERVICE.send("POST", route + "?dateFormat=%25d/%25m/%25Y", "text/csv", csv), 200)
                        .path("predictions"))[0])
                .isCloseTo(20.5, within(0.1));
    }

    @Test
    void namesDamagedGzip() {
        assertThat(problem(
                        SERVICE.send("POST", path, "text/csv", new byte[] {0x1f, (byte) 0x8b, 8}), 400, "invalid_data"))
                .contains("gzip data is cut short");
    }

    @Test
    void answersNoRowsWithNoPredictions() {
        assertThat(SERVICE.predict(model, "").path("predictions")).hasToString("[]");
    }

    @Test
    void aLargeBatchGivesWhatItsRowsGiveAlone() {
        String rows = String.join(
                ",", Collections.nCopies(20_000, "{`x`: 4.5, `colour`: `blue`}, {`x`: null, `colour`: `red`}"));
        double[] predictions = numbers(SERVICE.predict(model, rows).path("predictions"));
        assertThat(predictions)
                .isEqualTo(IntStream.range(0, 40_000)
                        .mapToDouble(row -> expected.get(row % 2).asDouble())
                        .toArray());
    }

    @Test
    void contributionsAddUpToThePrediction() {
        JsonNode answer = body(
                SERVICE.send(
                        "POST",
                        "/api/v1/models/" + model + "/explain",
                        json("{`rows`: [{`x`: 4.5, `colour`: `blue`}]}")),
                200);
        assertThat(TestService.texts(answer.path("features"))).containsExactly("x", "colour");
        double[] contributions = numbers(answer.at("/contributions/0"));
        assertThat(contributions).containsExactly(new double[] {-0.5, 10, 15}, within(1.0));
        assertThat(Arrays.stream(contributions).sum()).isCloseTo(expected.get(0).asDouble(), within(1e-4));
    }

    @Test
    void topNamesTheStrongestContributions() {
        String explain = "/api/v1/models/" + model + "/explain";
        String rows = json("{`rows`: [{`x`: 4.5, `colour`: `blue`}, {`x`: 0.1, `colour`: `green`}]}");
        JsonNode all = body(SERVICE.send("POST", explain, rows), 200).path("contributions");
        byte[] csv = "x;colour\n4.5;blue\n0.1;green\n".getBytes(UTF_8);

        JsonNode answer = body(SERVICE.send("POST", explain + "?top=1", rows), 200);

        assertThat(answer.fieldNames()).toIterable().containsExactly("model", "version", "reasons");
        assertThat(answer.path("reasons"))
                .hasToString(json("[[{`feature`:`colour`,`contribution`:%s}],[{`feature`:`x`,`contribution`:%s}]]"
                        .formatted(all.at("/0/1"), all.at("/1/0"))));
        assertThat(body(SERVICE.send("POST", explain + "?top=1&header=true", "text/csv", csv), 200))
                .isEqualTo(answer);
        assertThat(body(SERVICE.send("POST", explain + "?top=99", rows), 200).findValuesAsText("feature"))
                .containsExactly("colour", "x", "x", "colour");
    }

    @Test
    void aMulticlassModelsReasonsAreThoseOfItsLabel() {
        String csv = Tables.csv(200, (x, _, _) -> x < 3 ? "a" : x < 6 ? "b" : "c");
        String base = "/api/v1/models/"
                + SERVICE.train(request(SERVICE.upload(csv), "`rounds`: 3, `features`: [`shop`, `x`]"))
                        .path("model")
                        .asText();
        String rows = json("{`rows`: [{`x`: 9, `shop`: 1}, {`x`: 1, `shop`: 1}]}");
        JsonNode all = body(SERVICE.send("POST", base + "/explain", rows), 200).path("contributions");

        JsonNode answer = body(SERVICE.send("POST", base + "/explain?top=1", rows), 200);

        assertThat(TestService.texts(answer.path("labels"))).containsExactly("c", "a");
        assertThat(answer.findValuesAsText("feature")).containsExactly("x", "x");
        assertThat(answer.findValues("contribution")).containsExactly(all.at("/0/2/1"), all.at("/1/0/1"));
    }

    @Test
    void reasonsThatRepeatALongNameCountAgainstTheLimit() {
        String name = "n".repeat(40_000);
        String stump = new String(Tables.stump(0), UTF_8).replace("a b", "a " + name);
        String explain = "/api/v1/models/" + SERVICE.importModel(stump.getBytes(UTF_8)) + "/explain";
        byte[] csv = ("a," + name + "\n" + "1,2\n".repeat(10_000)).getBytes(UTF_8);

        SERVICE.send("POST", explain, "text/csv", csv).statusCode(200);
        assertThat(problem(SERVICE.send("POST", explain + "?top=2", "text/csv", csv), 413, "too_large"))
                .contains("each reason counted 10008 times", "COPPICE_LIMITS_VALUES");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "1.5", "all", "3000000000"})
    void topIsAPositiveWholeNumber(String top) {
        String rows = json("{`rows`: [{`x`: 4.5, `colour`: `blue`}]}");

        assertThat(problem(
                        SERVICE.send("POST", "/api/v1/models/" + model + "/explain?top=" + top, rows),
                        400,
                        "invalid_request"))
                .startsWith("'top' must be a whole number from 1");
    }
}
