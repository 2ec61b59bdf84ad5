package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.Zstd;
import dev.coppice.lib.json.Json;
import dev.coppice.service.api.datasets.DialectTable;
import dev.coppice.service.jobs.ScoreIT;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row has one answer, whether a job reads it or it is sent as CSV, as JSON or as tensors. */
class ReadingRulesIT {
    private static final Path CASES = Path.of("src/test/resources/reading");

    private final TestService service = TestService.shared();

    String device() {
        return "cpu";
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void everyRouteAgreesOnGeneratedTables(int trial) {
        DialectTable table = new DialectTable(new Random(trial), trial);
        DialectTable.Rows training = table.forTraining(400);
        String trained = upload(table.csv(training), table.query());
        String model = train(trained, "");

        for (DialectTable.Rows rows : List.of(training, table.misleading(150))) {
            // The second file is registered without the marker, which the model must bring.
            double[] scored = score(rows.equals(training) ? trained : upload(table.csv(rows), ""), model);

            assertSame(predict(model, "text/csv", table.csv(rows)), scored);
            assertSame(predictJson(model, table.json(rows.texts())), scored);
            // Typed values and ISO dates leave nothing to the reader, so this route is the reference.
            assertSame(predictJson(model, table.json(rows.values())), scored);
            JsonNode inferred = body(service.send("POST", "/v2/models/" + model + "/infer", table.tensors(rows)), 200);
            assertSame(numbers(inferred.at("/outputs/0/data")), scored);
            // The routes could agree only because the model ignores its inputs.
            assertThat(Arrays.stream(scored).distinct().count()).isGreaterThan(scored.length * 9L / 10);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "score-retypes-text-column, train.csv, '', score.csv",
        "null-marker-lost-at-predict, train.csv, ?nullValues=-999, train.csv",
        "empty-string-category-csv, train.parquet, '', rows.csv",
        "predict-refuses-unnamed-index, train.csv, '', train.csv",
        "predict-refuses-renamed-twin-header, train.csv, '', train.csv",
        "predict-refuses-backslash-quotes, train.csv, '', train.csv"
    })
    void aTrainedModelTakesItsOwnKindOfFile(String name, String training, String options, String rows)
            throws IOException {
        String dataset = upload(read(name, training), options);
        String model = train(dataset, "");
        byte[] csv = read(name, rows);

        double[] scored = score(upload(csv, ""), model);

        assertSame(predict(model, "text/csv", csv), scored);
        assertThat(Arrays.stream(scored).distinct().count()).isGreaterThan(2);
        if (!rows.equals("score.csv")) {
            assertSame(score(dataset, model), scored);
        }
    }

    @Test
    void aMarkerIsMissingInJsonAndInParquetToo() throws IOException {
        byte[] csv = read("null-marker-lost-at-predict", "train.csv");
        String dataset = upload(csv, "?nullValues=-999");
        String model = train(dataset, "");
        String parquet = TestService.freshName();
        service.train(json(
                "{`type`: `transform`, `dataset`: `%s`, `steps`: [{`filter`: `true`}], `output`: {`dataset`: `%s`}}"
                        .formatted(upload(csv, ""), parquet)));
        JsonNode raw = body(service.get("/api/v1/datasets/" + parquet + "/rows?limit=1000"), 200);

        double[] expected = score(dataset, model);

        assertThat(raw.toString()).contains("-999");
        assertSame(predictJson(model, Json.write(Map.of("rows", raw.path("rows")))), expected);
        assertSame(score(parquet, model), expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"imported-category-csv-spelling", "imported-boolean-csv", "lightgbm-names-with-spaces"})
    void anImportedModelTakesItsTableAsPandasWritesIt(String name) throws IOException {
        String model = service.importModel(read(name, "model.txt"));
        JsonNode expected = Json.read(new String(read(name, "expected.json"), UTF_8), JsonNode.class);
        double[] predictions = numbers(expected.path("predictions"));

        assertSame(predict(model, "text/csv", read(name, "rows.csv")), predictions);
        assertSame(predictJson(model, Json.write(Map.of("rows", expected.path("rows")))), predictions);
        assertSame(score(upload(read(name, "rows.csv"), ""), model), predictions);
    }

    @Test
    void anImportedModelsNumericCategoriesMayBeWrittenAsFloats() throws IOException {
        String name = "imported-category-csv-spelling";
        String model = service.importModel(new String(read(name, "model.txt"), UTF_8)
                .replace("[[false, true]]", "[[2.0, 1e-05]]")
                .getBytes(UTF_8));
        byte[] csv = new String(read(name, "rows.csv"), UTF_8)
                .replace("False", "2.0")
                .replace("True", "0.00001")
                .getBytes(UTF_8);
        double[] expected = numbers(Json.read(new String(read(name, "expected.json"), UTF_8), JsonNode.class)
                .path("predictions"));

        assertSame(predict(model, "text/csv", csv), expected);
        assertSame(score(upload(csv, ""), model), expected);
    }

    @Test
    void aWholeFeatureTakesAFractionAndACategoryDoesNot() {
        String model = train(
                service.upload(lines("age,shop,y", 300, i -> i % 100 + "," + i % 3 + "," + (i % 100 + 0.5))),
                ", `categorical`: [`shop`]");

        double[] ages =
                predictJson(model, json("{`columns`: [`age`, `shop`], `data`: [[77, 1], [77.5, 1.0], [90.5, 1]]}"));

        assertThat(ages[1]).isEqualTo(ages[0]).isLessThan(ages[2]);
        assertThat(problem(
                        service.send("POST", route(model), json("{`rows`: [{`age`: 1, `shop`: 1.5}]}")),
                        400,
                        "invalid_data"))
                .contains("column 'shop'");
    }

    @Test
    void validationAndTestDatasetsAreReadByTheTrainingTypes() {
        List<String> codes = List.of("01", "1", "x");
        String training = service.upload(lines("code,y", 300, i -> codes.get(i % 3) + "," + (i % 3 * 10 + 0.5)));
        String numeric = lines("code,y", 20, _ -> "1,10.5");

        JsonNode result = service.train(request(
                training,
                "`rounds`: 40, `device`: `%s`, `validation`: {`dataset`: `%s`}, `test`: {`dataset`: `%s`}"
                        .formatted(device(), service.upload(numeric), service.upload(numeric))));

        assertThat(result.at("/metrics/validation/rmse").asDouble(9)).isLessThan(0.1);
        assertThat(result.at("/metrics/test/rmse").asDouble(9)).isLessThan(0.1);
    }

    @Test
    void aFileWithoutAHeaderInAnotherEncodingAndCompressedCanBeSentAsItIs() throws IOException {
        String text = lines(
                "0;Köln;0,5", 200, i -> i + ";" + (i % 2 == 0 ? "Köln" : "Oslo") + ";" + (i + i % 2 * 100) + ",5");
        byte[] file = Zstd.compress(text.getBytes(Charset.forName("windows-1252")));
        String dataset = upload(file, "?encoding=windows-1252&columns=n,city,y");
        String model = train(dataset, "");

        double[] scored = score(dataset, model);

        assertSame(predict(model, "text/csv", file), scored);
        assertSame(predict(model, "text/csv", Tables.gzip(text)), scored);
        assertSame(predict(model, "text/csv", "city,n\nKo\u0308ln,0\n".getBytes(UTF_8)), new double[] {scored[0]});
    }

    @Test
    void aColumnInDoubtCanBeSeenButNotTrainedOn() {
        String dataset = service.upload(lines("x,z,y", 50, i -> (i == 7 ? "-" : i) + "," + i + "," + (i + 0.5)));

        service.get("/api/v1/datasets/" + dataset + "/rows").statusCode(200);
        assertThat(problem(service.send("POST", "/api/v1/jobs", request(dataset, "`rounds`: 2")), 400, "invalid_data"))
                .contains("Column 'x'", "'-' (line 9", "csv.nullValues");
        assertThat(service.train(request(dataset, "`rounds`: 2, `exclude`: [`x`]"))
                        .path("features")
                        .toString())
                .isEqualTo("[\"z\"]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            , | .5 | k;km\\na;12.500\\nb;800
            , | '' | k\\tkm\\na\\t12.500\\nb\\t800
            ; | '' | k;km\\na;12.500\\nb;800
            , | '' | k;km\\na;12.500\\nb;800\\nc;-
            ; | .5 | k;km\\n0,5;12.500\\n1,5;800\\n2,5;-
            , | .5 | k,km\\n"0,5",12.500\\n"1,5",800\\n"2,5",-
            """)
    void aPointThatNeitherFileExplainsIsRefused(String delimiter, String fraction, String rows) {
        String training = distances(delimiter, fraction);
        String model = train(training, "");
        byte[] csv = rows.translateEscapes().getBytes(UTF_8);
        String job = ScoreIT.score(upload(csv, ""), model, TestService.freshName(), "");

        assertThat(problem(service.send("POST", "/api/v1/jobs", job), 400, "invalid_data"))
                .contains("Column 'km'", "may group thousands", "csv.thousands");
        assertThat(problem(service.send("POST", route(model), "text/csv", csv), 400, "invalid_data"))
                .contains("Column 'km'", "may group thousands", "'thousands'");

        double[] grouped = score(upload(csv, "?thousands=.&nullValues=-"), model);
        assertSame(Arrays.copyOf(grouped, 2), predictDistances(model, 12_500, 800));
        assertSame(predictWith(model, "?thousands=.", csv), grouped);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ; | .5 | k;km\\na;12.500\\nb;800     | 12.5
            , | '' | k,km\\na,12.500\\nb,800     | 12.5
            , | '' | k;km\\n0.5;12.500\\n1;800   | 12.5
            , | '' | k;km\\n0,5;12.500\\n1;800   | 12500
            , | .5 | k,km\\n"a,b",12.500\\n1,800 | 12.5
            , | .5 | k,km\\n"1,250",12.500\\n1,800 | 12.5
            """)
    void aPointIsReadAsItsOwnFileOrElseTheTrainingFileShows(String delimiter, String fraction, String rows, double km) {
        String model = train(distances(delimiter, fraction), "");
        byte[] csv = rows.translateEscapes().getBytes(UTF_8);
        double[] expected = predictDistances(model, km, 800);

        assertSame(score(upload(csv, ""), model), expected);
        assertSame(predict(model, "text/csv", csv), expected);
        assertThat(expected[0] > expected[1]).isEqualTo(km > 800);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ; | .5 | k;km\\n0,5;12.500\\n1;800
            , | .5 | k,km\\n"0,5",12.500\\n1,800
            , | '' | k,km\\n"1",12.500\\n"-1.000,5",800
            """)
    void aRequestIsRefusedIfOnlyAnUnusedColumnContradictsItsPoint(String delimiter, String fraction, String rows) {
        String model = train(distances(delimiter, fraction), "");
        byte[] csv = rows.translateEscapes().getBytes(UTF_8);

        assertThat(problem(service.send("POST", route(model), "text/csv", csv), 400, "invalid_data"))
                .contains("column 'km'", "may group thousands", "'decimal'");
        assertSame(predictWith(model, "?decimal=.", csv), predictDistances(model, 12.5, 800));
        assertSame(predictWith(model, "?thousands=.", csv), predictDistances(model, 12_500, 800));
        assertSame(score(upload(csv, ""), model), predictDistances(model, 12_500, 800));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ;   | ["km"]
            \\t | ["km", "tags"]
            ,   | ["km", "tags"]
            """)
    void aListInAColumnOfTextIsNoDecimalComma(String escaped, String features) {
        String delimiter = escaped.translateEscapes();
        String header = String.join(delimiter, "tags", "km", "y");
        String training = lines(header, 200, i -> String.join(delimiter, "\"1,2,3\"", i * 100 + ".5", "" + i));
        String model = train(upload(training.getBytes(UTF_8), ""), ", `features`: " + features);
        byte[] csv = "tags;km\n\"1,5\";12.500\n".replace(";", delimiter).getBytes(UTF_8);
        double[] expected = predictJson(model, json("{`rows`: [{`tags`: `1,5`, `km`: 12.5}]}"));

        assertThat(expected[0]).isLessThan(50);
        assertSame(predict(model, "text/csv", csv), expected);
        String job = ScoreIT.score(upload(csv, ""), model, TestService.freshName(), "");
        assertThat(problem(service.send("POST", "/api/v1/jobs", job), 400, "invalid_data"))
                .contains("Column 'km'", "'tags', which is text", "types");
        assertSame(score(upload(csv, "?types.tags=string"), model), expected);
    }

    private double[] predictWith(String model, String query, byte[] csv) {
        return numbers(body(service.send("POST", route(model) + query, "text/csv", csv), 200)
                .path("predictions"));
    }

    /** The label grows with {@code km}, and a dash is missing. */
    private String distances(String delimiter, String fraction) {
        String csv = lines("km" + delimiter + "y", 200, i -> i * 100 + fraction + delimiter + i);
        return upload(csv.getBytes(UTF_8), "?nullValues=-");
    }

    private double[] predictDistances(String model, double first, double second) {
        return predictJson(model, json("{`rows`: [{`km`: %s}, {`km`: %s}]}".formatted(first, second)));
    }

    @Test
    void anUploadSettlesADoubtWithTypes() {
        byte[] csv = lines("x,y", 50, i -> (i == 7 ? "-" : i) + "," + (i + 0.5)).getBytes(UTF_8);

        JsonNode result =
                service.train(request(upload(csv, "?types.x=string"), "`rounds`: 2, `device`: `" + device() + "`"));

        assertThat(result.at("/textRows/" + (device().equals("cpu") ? "cpu" : "gpu"))
                        .asInt())
                .isEqualTo(50);
    }

    @Test
    void aRequestsFooterGetsNoPrediction() {
        String rows = lines("k,x,y", 50, i -> "k" + i % 3 + "," + i + "," + (i + 0.5));
        String model = train(service.upload(rows), "");
        double[] clean = predict(model, "text/csv", rows.getBytes(UTF_8));

        for (String text : List.of(rows + "Total,1225,\n", "```\n" + rows + "```\n")) {
            assertSame(predict(model, "text/csv", text.getBytes(UTF_8)), clean);
        }
        assertThat(predict(model, "text/csv", (rows + "Total,7,\n").getBytes(UTF_8)))
                .hasSize(51);
    }

    private static String lines(String first, int rows, IntFunction<String> row) {
        return IntStream.range(0, rows).mapToObj(row).collect(Collectors.joining("\n", first + "\n", "\n"));
    }

    private static byte[] read(String name, String file) throws IOException {
        return Files.readAllBytes(CASES.resolve(name).resolve(file));
    }

    private String upload(byte[] file, String query) {
        String name = TestService.freshName();
        service.send("PUT", "/api/v1/datasets/" + name + "/content" + query, "application/octet-stream", file)
                .statusCode(201);
        return name;
    }

    private String train(String dataset, String more) {
        return service.train(request(
                        dataset, "`rounds`: 25, `validation`: {`fraction`: 0}, `device`: `" + device() + "`" + more))
                .path("model")
                .asText();
    }

    private double[] score(String dataset, String model) {
        String output = TestService.freshName();
        service.train(ScoreIT.score(dataset, model, output, ", `device`: `" + device() + "`"));
        return ScoreIT.predictions(service, output);
    }

    private static String route(String model) {
        return "/api/v1/models/" + model + "/predict";
    }

    private double[] predictJson(String model, String rows) {
        return predict(model, "application/json", rows.getBytes(UTF_8));
    }

    private double[] predict(String model, String type, byte[] rows) {
        return numbers(body(service.send("POST", route(model), type, rows), 200).path("predictions"));
    }

    /** JSON prints a float by its shortest digits, and a preview by a double's. */
    private static void assertSame(double[] actual, double[] expected) {
        assertThat(actual).containsExactly(expected, within(1e-4));
    }
}
