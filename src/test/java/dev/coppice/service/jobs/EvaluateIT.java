package dev.coppice.service.jobs;

import static dev.coppice.service.jobs.Evaluations.fields;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An {@code evaluate} job gives what can be worked out from {@code /predict}. */
class EvaluateIT {
    private static final TestService SERVICE = TestService.shared();
    private static final Evaluations EVALUATIONS = new Evaluations(SERVICE);
    private static final String PRICES = SERVICE.upload(Tables.prices(600));
    private static final String CHANCES = SERVICE.upload(Evaluations.chances(600));
    private static final String PRICE = EVALUATIONS.train(PRICES, "`rounds`: 5");
    private static final String CHANCE = EVALUATIONS.train(CHANCES, "`rounds`: 8");

    private static JsonNode predictions(String model, String csv) {
        return body(SERVICE.send("POST", "/api/v1/models/" + model + "/predict", "text/csv", csv.getBytes(UTF_8)), 200)
                .path("predictions");
    }

    private static List<String> column(String csv, int index) {
        return csv.lines().skip(1).map(line -> line.split(",", -1)[index]).toList();
    }

    @Test
    void regressionsWithTheirOwnPipelinesAreMeasuredAsPredictAnswers() {
        String coded = EVALUATIONS.train(
                PRICES,
                "`rounds`: 12, `features`: [`twice`, `colour`], `steps`: [{`categorify`: {`columns`: [`colour`]}}, {`derive`: {`twice`: `2 * x`}}, {`filter`: `x < 9`}]");
        String csv = Tables.prices(900) + "1,,3,4.5\n,,3,2\n";
        String dataset = SERVICE.upload(csv + "2,red,3,\n");

        JsonNode result = EVALUATIONS.run(
                fields(dataset, PRICE, coded)
                        + ", `segments`: [`colour`], `metrics`: [`mape`], `partialDependence`: {`features`: [`colour`, `shop`], `points`: 2}");

        assertThat(result.path("rows").toString())
                .isEqualTo(json("{`read`:903,`measured`:902,`missingLabel`:1,`missingPrediction`:0}"));
        assertThat(result.at("/warnings/0").asText()).startsWith("1 of the 903 rows were not measured");
        assertThat(result.path("segments")
                        .valueStream()
                        .map(segment -> segment.get("value").textValue()))
                .containsExactly("blue", "green", "red", null);
        assertThat(result.at("/segments/2/rows/missingLabel").asInt()).isEqualTo(1);
        List<String> colours = column(csv, 1);
        List<String> labels = column(csv, 3);
        for (int i = 0; i < 2; i++) {
            double[] served = numbers(predictions(i == 0 ? PRICE : coded, csv));
            double[] residuals = new double[served.length];
            Arrays.setAll(residuals, row -> Double.parseDouble(labels.get(row)) - served[row]);
            assertResiduals(result.path("versions").path(i), residuals);
            for (JsonNode segment : result.path("segments")) {
                assertThat(segment.at("/versions/" + i + "/metrics/mae").asDouble())
                        .isCloseTo(
                                IntStream.range(0, served.length)
                                        .filter(row -> colours.get(row)
                                                .equals(segment.path("value").asText("")))
                                        .mapToDouble(row -> Math.abs(residuals[row]))
                                        .average()
                                        .orElseThrow(),
                                within(1e-5));
            }
        }
        JsonNode rmse = result.at("/versions/1/differences/rmse");
        assertThat(rmse.path("difference").asDouble())
                .isEqualTo(result.at("/versions/1/metrics/rmse").asDouble()
                        - result.at("/versions/0/metrics/rmse").asDouble())
                .isStrictlyBetween(
                        rmse.path("low").asDouble(), rmse.path("high").asDouble());
        assertThat(result.at("/versions/1/differences").has("mape")).isTrue();
        assertThat(result.at("/segments/3/versions/1/differences/rmse").fieldNames())
                .toIterable()
                .containsExactly("difference");
        assertThat(result.at("/versions/1/partialDependence").findValuesAsText("feature"))
                .containsExactly("colour");
        assertThat(result.at("/versions/1/partialDependence/0/otherCategories").asInt())
                .isEqualTo(1);
        assertThat(result.at("/versions/1/partialDependence").findValuesAsText("category"))
                .containsExactlyElementsOf(Tables.COLOURS.stream()
                        .sorted(Comparator.comparingInt(colour -> -Collections.frequency(colours, colour)))
                        .limit(2)
                        .toList());
    }

    private static void assertResiduals(JsonNode version, double[] residuals) {
        double[] sorted = Arrays.stream(residuals).sorted().toArray();
        double mean = Arrays.stream(residuals).average().orElseThrow();
        double squares =
                Arrays.stream(residuals).map(each -> each * each).average().orElseThrow();
        JsonNode report = version.path("residuals");
        assertThat(version.at("/metrics/rmse").asDouble()).isCloseTo(Math.sqrt(squares), within(1e-5));
        assertThat(report.path("mean").asDouble()).isCloseTo(mean, within(1e-5));
        assertThat(report.path("stddev").asDouble()).isCloseTo(Math.sqrt(squares - mean * mean), within(1e-5));
        assertThat(report.path("min").asDouble()).isCloseTo(sorted[0], within(1e-5));
        assertThat(report.path("quantiles"))
                .hasSize(7)
                .allSatisfy(quantile -> assertThat(quantile.path("value").asDouble())
                        .isCloseTo(
                                sorted[(int) Math.ceil(quantile.path("quantile").asDouble() * sorted.length) - 1],
                                withinPercentage(1)));
        assertThat(report.path("byPrediction").findValues("predicted").stream()
                        .map(JsonNode::asDouble)
                        .toList())
                .hasSizeGreaterThan(5)
                .isSorted();
        assertThat(report.path("byPrediction")
                        .valueStream()
                        .mapToDouble(bin ->
                                bin.path("rows").asInt() * bin.path("residual").asDouble())
                        .sum())
                .isCloseTo(mean * sorted.length, within(1e-2));
    }

    @Test
    void aClassifierHasCalibrationAndLiftAndEqualsItsImportedCopy() {
        String numeric = EVALUATIONS.train(CHANCES, "`rounds`: 4, `features`: [`x`, `shop`]");
        String copy = SERVICE.importModel(SERVICE.get("/api/v1/models/" + numeric + "/export?format=xgboost")
                .extract()
                .asByteArray());
        String csv = Evaluations.chances(1000);

        JsonNode result = EVALUATIONS.run(fields(SERVICE.upload(csv), numeric, copy));

        assertThat(result.at("/versions/1/differences"))
                .hasSize(4)
                .allSatisfy(each -> assertThat(numbers(each)).containsExactly(new double[3], within(1e-6)));
        double[] served = numbers(predictions(numeric, csv));
        List<String> labels = column(csv, 3);
        double[] own = IntStream.range(0, 1000)
                .filter(row -> labels.get(row).equals("true"))
                .mapToDouble(row -> served[row])
                .toArray();
        JsonNode calibration = result.at("/versions/0/calibration");
        assertThat(calibration.path("observed").asDouble()).isEqualTo(own.length / 1000.0);
        double error = 0;
        for (JsonNode bin : calibration.path("bins")) {
            DoublePredicate inside =
                    p -> p >= bin.path("from").asDouble() && p < bin.path("to").asDouble();
            double[] rows = Arrays.stream(served).filter(inside).toArray();
            double hits = (double) Arrays.stream(own).filter(inside).count();
            assertThat(bin.path("rows").asInt()).isEqualTo(rows.length);
            assertThat(bin.path("observed").asDouble()).isEqualTo(hits / rows.length);
            error += Math.abs(Arrays.stream(rows).sum() - hits) / 1000;
        }
        assertThat(calibration.path("error").asDouble()).isPositive().isCloseTo(error, within(1e-6));

        double cut = Arrays.stream(served).sorted().toArray()[800];
        double tied = (double) Arrays.stream(own).filter(p -> p == cut).count()
                / Arrays.stream(served).filter(p -> p == cut).count();
        double hits = Arrays.stream(own).filter(p -> p > cut).count()
                + tied * (200 - Arrays.stream(served).filter(p -> p > cut).count());
        assertThat(result.at("/versions/0/lift/0/label").asText()).isEqualTo("true");
        assertThat(numbers(result.at("/versions/0/lift/0/points/4")))
                .containsExactly(
                        new double[] {0.2, hits / 200, hits / own.length, 5 * hits / own.length}, within(1e-6));
    }

    @Test
    void partialDependenceIsTheMeanOfPredictWithOneColumnReplaced() {
        Tables.Rule rule =
                (x, colour, noise) -> x + noise.nextGaussian() > 6 ? "high" : colour.equals("red") ? "red" : "low";
        String model = EVALUATIONS.train(SERVICE.upload(Tables.csv(600, rule)), "`rounds`: 5");
        String csv = Tables.csv(201, rule);

        JsonNode result = EVALUATIONS.run(fields(SERVICE.upload(csv + "1,red,1,unknown\n".repeat(4)), model)
                + ", `workers`: 2, `partialDependence`: {`features`: [`x`, `colour`], `points`: 5}");

        String all = csv + "1,red,1,unknown\n".repeat(4);
        JsonNode curves = result.at("/versions/0/partialDependence");
        double[] sorted = column(all, 0).stream()
                .mapToDouble(Double::parseDouble)
                .sorted()
                .toArray();
        assertThat(curves.get(0).findValues("value").stream().map(JsonNode::asDouble))
                .containsExactly(sorted[0], sorted[51], sorted[102], sorted[153], sorted[204]);
        assertThat(curves.get(1).findValuesAsText("category")).containsExactlyInAnyOrderElementsOf(Tables.COLOURS);
        for (int feature = 0; feature < 2; feature++) {
            for (JsonNode point : curves.get(feature).path("points")) {
                JsonNode served = predictions(
                        model,
                        replaced(
                                all,
                                feature,
                                point.path(feature == 0 ? "value" : "category").asText()));
                double[] means = new double[3];
                Arrays.setAll(
                        means,
                        i -> served.valueStream()
                                        .mapToDouble(row -> row.get(i).asDouble())
                                        .sum()
                                / 205);
                assertThat(numbers(point.path("mean"))).containsExactly(means, within(1e-6));
            }
        }
        assertThat(result.at("/rows/missingLabel").asInt()).isEqualTo(4);
        assertThat(result.at("/versions/0/lift").findValuesAsText("label")).containsExactly("high", "low", "red");
        assertThat(result.at("/versions/0/calibration/observed")).isEqualTo(result.at("/versions/0/metrics/accuracy"));
    }

    private static String replaced(String csv, int column, String value) {
        return csv.lines()
                .skip(1)
                .map(line -> {
                    String[] cells = line.split(",", -1);
                    cells[column] = value;
                    return String.join(",", cells);
                })
                .collect(Collectors.joining("\n", "x,colour,shop,y\n", "\n"));
    }

    @Test
    void theFiguresDoNotDependOnTheWorkers() {
        // Text is shared among workers only once it has a few megabytes.
        String padded = Evaluations.chances(6000).replace("\n", "," + "n".repeat(500) + "\n");
        String request = fields(SERVICE.upload(padded), CHANCE, EVALUATIONS.train(CHANCES, "`rounds`: 2"))
                + ", `segments`: [`colour`], `partialDependence`: {`features`: [`x`, `shop`], `rows`: 50}, `shap`: {`rows`: 80}, `workers`: ";

        JsonNode shared = EVALUATIONS.run(request + 2);

        assertThat(shared.path("workers").asInt()).isEqualTo(2);
        assertThat(shared.at("/versions/1/partialDependence/0/rows").asInt()).isEqualTo(50);
        assertThat(shared.at("/versions/1/shap/rows").asInt()).isEqualTo(80);
        assertThat(shared.at("/segments/0/versions/1/differences/auc").has("low"))
                .isTrue();
        Evaluations.assertSameFigures(shared, EVALUATIONS.run(request + 1), 1e-10);
    }

    @Test
    void parquetGivesTheFiguresOfTheSameRowsAsText() {
        String request = EVALUATIONS.regressions();
        JsonNode ofText = EVALUATIONS.run(request);
        String text = ofText.path("dataset").asText();
        String parquet = SERVICE.train(Transforms.request(text, "`steps`: [{`select`: [`*`]}]"))
                .path("dataset")
                .asText();

        Evaluations.assertSameFigures(EVALUATIONS.run(request.replace(text, parquet)), ofText, 1e-10);
    }

    @Test
    void versionsArePinnedAndCannotBeDeletedUntilTheJobEnds() {
        String model = SERVICE.importModel(Tables.stump(10));
        SERVICE.importVersion(model, Tables.stump(11)).statusCode(201);
        String dataset = SERVICE.upload("a,b,truth\n5,0,10\n5.0000000001,0,11\n");
        String ahead = SERVICE.occupy();
        String job;
        try {
            job = SERVICE.submit(
                    Evaluations.job(fields(dataset, model + "@1", model + "@latest") + ", `label`: `truth`"));
            SERVICE.importVersion(model, Tables.stump(20)).statusCode(201);
            assertThat(problem(SERVICE.delete("/api/v1/models/" + model + "@2"), 409, "conflict"))
                    .contains("uses it");
        } finally {
            SERVICE.send("POST", ahead + "/cancel", "");
        }

        JsonNode ended = SERVICE.awaitEnd(job);

        assertThat(TestService.texts(ended.at("/pinned/models"))).containsExactly(model + "@1", model + "@2");
        assertThat(ended.at("/result/versions/0/metrics/mae").asDouble(-1)).isEqualTo(0);
        assertThat(ended.at("/result/versions/1/metrics/mae").asDouble()).isEqualTo(1);
        SERVICE.delete("/api/v1/models/" + model + "@2").statusCode(204);
    }

    @Test
    void skippedAndUnlabelledRowsAreCounted() {
        String dataset = TestService.freshName();
        SERVICE.send(
                        "PUT",
                        "/api/v1/datasets/" + dataset + "/content?onBadRow=skip&types.y=double",
                        "text/csv",
                        ("x,colour,shop,y\n" + "1,red,1,\n".repeat(30) + "1,red,1,2,3,4\n2,red,1,\n").getBytes(UTF_8))
                .statusCode(201);

        JsonNode result = EVALUATIONS.run(fields(dataset, PRICE, PRICE) + ", `segments`: [`colour`]");

        assertThat(result.at("/badRows/count").asInt()).isEqualTo(1);
        assertThat(result.at("/rows/missingLabel").asInt()).isEqualTo(31);
        assertThat(result.at("/versions/1/metrics")).isEmpty();
        assertThat(TestService.texts(result.path("warnings")))
                .contains("There are no metrics, since no row could be measured.");
    }

    @Test
    void tooManySegmentsFailTheJob() {
        assertThat(SERVICE.failure(
                        Evaluations.job(fields(PRICES, PRICE) + ", `segments`: [`colour`, `x`]"), "invalid_data"))
                .startsWith("The columns in 'segments' may have 100 values in all, and 'x' takes them past that.");
    }

    @Test
    void aLabelIsTakenFromTheStepsOfVersionsThatAgreeOnIt() {
        String doubled = EVALUATIONS.train(
                PRICES, "`rounds`: 20, `steps`: [{`apply`: {`columns`: [`y`], `expression`: `2 * _`}}]");

        assertThat(EVALUATIONS
                        .run(fields(PRICES, doubled))
                        .at("/versions/0/metrics/mae")
                        .asDouble(9))
                .isLessThan(1);
        assertThat(refusal(fields(PRICES, PRICE, doubled))).contains("'models'", "make the label 'y' differently");
    }

    @Test
    void aModelOfSeveralLabelsIsRefusedForThat() {
        String several = EVALUATIONS.train(
                PRICES,
                "`rounds`: 1, `label`: null, `labels`: [`far`, `red`], `features`: [`x`],"
                        + " `steps`: [{`derive`: {`far`: `x > 5`, `red`: `x > 2`}}]");

        JsonNode problem =
                body(SERVICE.send("POST", "/api/v1/jobs", Evaluations.job(fields(PRICES, PRICE, several))), 400);
        assertThat(problem.path("detail").asText()).contains("it predicts several labels");
        assertThat(problem.path("pointer").asText()).isEqualTo("/models/1");
    }

    @Test
    void versionsThatCannotBeComparedAreRefused() {
        String imported = SERVICE.importModel(Tables.stump(10));
        String flipped = EVALUATIONS.train(CHANCES, "`rounds`: 1, `positiveClass`: `false`");
        String stumps = SERVICE.upload("a,b,y\n1,2,low\n");

        assertThat(refusal(fields(PRICES, PRICE, CHANCE))).contains("'models'", "is a binary classifier");
        assertThat(refusal(fields(CHANCES, CHANCE, flipped))).contains("'models'", "the same positive one");
        assertThat(refusal(fields(PRICES, PRICE, "absent"))).startsWith("Cannot use 'absent' in 'models'.");
        assertThat(refusal(fields(PRICES, PRICE, imported)))
                .contains(imported + "@1 in 'models'", "Unknown column 'a'");
        assertThat(refusal(fields(stumps, imported))).startsWith("'label' is required");
        assertThat(refusal(fields(stumps, imported) + ", `label`: `y`")).contains("string column 'y' as the 'label'");
        assertThat(refusal(fields(SERVICE.upload("x,colour,shop\n1,red,1\n"), PRICE)))
                .contains("'y' as the 'label'");
        assertThat(refusal(fields(PRICES, Collections.nCopies(9, PRICE).toArray(String[]::new))))
                .isEqualTo("'models' may list 8 versions, but lists 9.");
        assertThat(refusal("`dataset`: `" + PRICES + "`")).startsWith("'models' is required");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `label`: `why`                                           | Unknown column 'why' in 'label'
            `segments`: [`color`]                                    | Cannot use 'segments'. Unknown column 'color'
            `segments`: [`shop`, `Shop`]                             | 'segments' lists a column twice
            `metrics`: [`auc`]                                       | Cannot use auc in 'metrics'
            `metrics`: [`rsme`]                                      | Unknown metric 'rsme' in 'metrics'
            `partialDependence`: {}                                  | 'partialDependence.features' must list
            `partialDependence`: {`features`: [`color`]}             | 'partialDependence.features'. Did you mean 'colour'?
            `partialDependence`: {`features`: [`x`], `points`: 1}    | 'partialDependence.points' must be
            `partialDependence`: {`features`: [`x`], `rows`: 10001}  | 'partialDependence.rows' must be
            """)
    void aFieldThatCannotBeHonouredIsNamed(String field, String message) {
        assertThat(refusal(fields(PRICES, PRICE) + ", " + field)).contains(message);
    }

    private static String refusal(String fields) {
        return body(SERVICE.send("POST", "/api/v1/jobs", Evaluations.job(fields)), 400)
                .path("detail")
                .asText();
    }
}
