package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.Tables;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Weights, metrics, constraints, the test dataset, and the reports. */
class TrainingOptionsIT extends Training {
    private static final Tables.Rule RISING = (x, _, noise) -> noise.nextDouble() < x / 10 ? "yes" : "no";

    @Test
    void weightsShapeTheModelAndItsMetrics() {
        // Whatever x is, the label is 0 with a weight of 3 or 8 with a weight of 1.
        String dataset = service.upload(IntStream.range(0, 2000)
                .mapToObj(i -> i / 2 % 10 + (i % 2 == 0 ? ",3,0" : ",1,8"))
                .collect(Collectors.joining("\n", "x,W,y\n", "\n")));

        JsonNode result = train(
                dataset,
                "`weight`: `w`, `rounds`: 5, `params`: {`subsample`: 0.99}, `validation`: {`where`: `x = 9`}, `features`: [`x`], `workers`: "
                        + workers());

        assertThat(predict(version(result), "x\n4").at("/predictions/0").asDouble())
                .isCloseTo(2, within(0.1));
        assertThat(metric(result, "validation/mae")).isCloseTo((3 * 2 + 6) / 4.0, within(0.05));
        assertThat(texts(train(dataset, "`weight`: `w`, `rounds`: 1").path("features")))
                .containsExactly("x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            nullif(shop, 3)  | is missing in 5 of the train rows
            shop - 2         | is negative or infinite in 10 of the train rows
            0                | is 0 in all the train rows
            """)
    void saysWhatIsWrongWithTheWeights(String weight, String fault) {
        String options =
                "`weight`: `w`, `validation`: {`fraction`: 0}, `steps`: [{`derive`: {`w`: `%s`}}], `workers`: %d"
                        .formatted(weight, workers());

        assertThat(service.failure(request(service.upload(Tables.prices(100)), options), "invalid_data"))
                .startsWith("Cannot train: the weight 'w' " + fault);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1 + floor(x) | `objective`: `count:poisson`, `huber_slope`: 2 | rmsle mape mphe poisson-nloglik gamma-nloglik gamma-deviance tweedie-nloglik@1.5
            x + shop | `objective`: `reg:quantileerror`, `quantile_alpha`: [0.2, 0.7] | quantile
            x > shop | `max_depth`: 2 | rmse error error@0.7 logloss auc aucpr
            floor((x + shop) / 10) | `objective`: `multi:softprob`, `max_depth`: 1 | merror mlogloss auc aucpr
            """)
    void severalMetricsAreWeightedAsXgboostsOwnAre(String label, String params, String metrics) {
        String rows = Tables.prices(2000);
        List<String> names = List.of(metrics.split(" "));
        String job = service.submit(request(
                service.upload(rows),
                "`steps`: [{`derive`: {`y`: `%s`, `w`: `1 + shop %% 3`}}], `weight`: `w`, `features`: [`x`], `rounds`: 4, `params`: {%s, `eval_metric`: %s}, `validation`: {`dataset`: `%s`}, `test`: `%s`"
                        .formatted(label, params, Json.write(names), service.upload(rows), service.upload(rows))));
        JsonNode ended = service.awaitEnd(job);

        for (String name : names) {
            assertThat(metric(ended.path("result"), "test/" + name))
                    .as(name + " of " + ended)
                    .isCloseTo(rounds(job).getLast().path(name).asDouble(), within(1e-5));
        }
    }

    @Test
    void theReportOfATestDatasetIsThatOfItsServedLabelsOnAnyWorkers() {
        String first = Tables.csv(400, RISING);
        String second = Tables.csv(300, (x, _, noise) -> noise.nextDouble() < x / 30 ? "yes" : "no");
        String dataset = service.upload(Tables.csv(2000, RISING));
        String options = "`rounds`: 30, `earlyStoppingRounds`: 3, `threshold`: 0.42, `workers`: " + workers();

        JsonNode result = train(dataset, options + ", `test`: {`dataset`: `" + files(first, second) + "`}");

        String both = first + second.substring(second.indexOf('\n') + 1);
        List<String> truth = both.lines()
                .skip(1)
                .map(line -> line.substring(line.lastIndexOf(',') + 1))
                .toList();
        JsonNode served = predict(version(result), both);
        double[][] confusion = new double[2][2];
        double inOrder = 0;
        double[] chances = numbers(served.path("predictions"));
        for (int i = 0; i < truth.size(); i++) {
            confusion[truth.get(i).equals("yes") ? 1 : 0][
                    served.at("/labels/" + i).asText().equals("yes") ? 1 : 0]++;
            for (int j = 0; j < truth.size(); j++) {
                inOrder += truth.get(i).equals("yes") && truth.get(j).equals("no")
                        ? (1 + Math.signum(chances[i] - chances[j])) / 2
                        : 0;
            }
        }
        int positives = Collections.frequency(truth, "yes");
        JsonNode report = result.at("/classification/test");
        assertThat(result.at("/rows/test").asInt()).isEqualTo(700);
        assertThat(report.path("confusion")).hasToString(Json.write(confusion));
        assertThat(metric(result, "test/auc")).isCloseTo(inOrder / positives / (700 - positives), within(1e-4));
        assertThat(report.path("thresholds"))
                .filteredOn(row -> row.path("threshold").asDouble() == 0.42)
                .singleElement()
                .satisfies(row -> assertThat(row.path("recall").asDouble()).isEqualTo(confusion[1][1] / positives));
        assertThat(result.at("/importance/0/feature").asText()).isEqualTo("x");
        assertThat(result.path("importance")
                        .valueStream()
                        .mapToDouble(each -> each.path("gain").asDouble())
                        .sum())
                .isCloseTo(1, within(1e-9));
        JsonNode stored = describe(version(result)).at("/provenance/training");
        for (String field : List.of("metrics", "classification", "importance")) {
            assertThat(stored.path(field)).isEqualTo(result.path(field));
        }
        assertThat(train(dataset, options).path("importance"))
                .as("the test has no part in the model")
                .isEqualTo(result.path("importance"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSmallJobsMeanShapValuesAreThoseOfAllItsRowsByWeight(boolean multiclass) {
        Tables.Rule rule = (x, colour, _) -> multiclass ? (x < 3 ? "low" : colour) : x * colour.length();
        List<String> files = List.of(Tables.csv(200, rule), Tables.csv(240, rule));

        JsonNode result = train(
                files(files.toArray(String[]::new)),
                "`rounds`: 4, `features`: [`colour`, `x`], `weight`: `shop`, `validation`: {`fraction`: 0}, `workers`: "
                        + workers());

        double[] sums = new double[2];
        double weights = 0;
        for (String csv : files) {
            JsonNode rows = body(
                            service.send(
                                    "POST",
                                    "/api/v1/models/" + version(result) + "/explain",
                                    "text/csv",
                                    csv.getBytes(UTF_8)),
                            200)
                    .path("contributions");
            for (int row = 0; row < rows.size(); row++) {
                int shop = row % 20;
                for (JsonNode line : multiclass ? rows.get(row) : List.of(rows.get(row))) {
                    Arrays.setAll(
                            sums, i -> sums[i] + shop * Math.abs(line.get(i).asDouble()));
                    weights += shop;
                }
            }
        }
        assertThat(result.path("importance")).hasSize(2);
        for (JsonNode each : result.path("importance")) {
            double sum = sums[each.path("feature").asText().equals("colour") ? 0 : 1];
            assertThat(each.path("meanAbsShap").asDouble()).isPositive().isCloseTo(sum / weights, within(1e-5));
        }
    }

    @Test
    void aTestOfOneClassAndOtherColumnsGivesWhatCanBeComputed() {
        String test = service.upload("Y,shop,extra,colour,x\n" + "yes,1,a,mauve,9.5\n".repeat(5));

        JsonNode result = train(service.upload(Tables.csv(400, RISING)), "`rounds`: 3, `test`: `" + test + "`");

        assertThat(result.at("/metrics/test").fieldNames()).toIterable().containsExactly("logloss", "accuracy");
        assertThat(result.at("/classification/test/confusion")).hasToString("[[0.0,0.0],[0.0,5.0]]");
        assertThat(texts(result.path("warnings")))
                .contains("Cannot compute auc, aucpr on the test rows, which are all of one class.");
    }

    @Test
    void aTestLabelThatIsNoClassFailsTheJob() {
        String test = service.upload(Tables.csv(50, (_, _, _) -> "yes."));

        assertThat(service.failure(
                        request(service.upload(Tables.csv(200, RISING)), "`test`: `" + test + "`"), "invalid_data"))
                .contains("the label is 'yes.' in some rows of the test dataset", "'yes'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"`rounds`: 20", "`algorithm`: `randomForest`"})
    void aMonotoneConstraintFindsItsFeatureByName(String algorithm) {
        String dataset =
                service.upload(Tables.csv(1000, (x, _, noise) -> 3 * Math.sin(2 * x) - x + noise.nextGaussian()));

        JsonNode result = train(
                dataset,
                algorithm + ", `features`: [`shop`, `colour`, `x`], `params`: {`monotone_constraints`: {`X`: -1}}");

        double[] curve = numbers(predict(
                        version(result),
                        IntStream.range(0, 100)
                                .mapToObj(i -> (9.9 - i / 10.0) + ",red,1")
                                .collect(Collectors.joining("\n", "x,colour,shop\n", "")))
                .path("predictions"));
        assertThat(curve).isSorted();
        assertThat(curve[99] - curve[0]).isGreaterThan(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `weight`: `colour`                                   | Cannot weigh rows by 'colour'
            `weight`: `shops`                                    | 'shop'
            `weight`: `shop`, `test`: `NARROW`                   | Unknown column 'shop' in the test dataset
            `test`: `SAME`                                       | A test needs rows of its own
            `params`: {`monotone_constraints`: {`colour`: 1}}    | categories have no order
            `params`: {`monotone_constraints`: {`y`: 1}}         | Unknown column 'y' in params.monotone_constraints
            `params`: {`monotone_constraints`: {`x`: 2}}         | it must be -1, 0 or 1
            """)
    void refusesAtSubmission(String options, String detail) {
        String dataset = service.upload(Tables.prices(10));
        String narrow = options.contains("NARROW") ? service.upload("x,colour,y\n1.5,red,2.5\n") : "";

        assertThat(refusal(dataset, options.replace("SAME", dataset).replace("NARROW", narrow)))
                .contains(detail);
    }

    @ParameterizedTest
    @ValueSource(strings = {"`params`: {`subsample`: 0.99, `eta`: 1e-6}", "`params`: {`eta`: 1e-6}, `weight`: `shop`"})
    void aWorkerWithNoRowsLeavesTheInterceptAsItIs(String options) {
        assumeTwoWorkers();
        String dataset = service.upload(Tables.csv(500, (x, _, _) -> x > 3));
        String more = options + ", `features`: [`x`], `rounds`: 1, `workers`: ";

        assertThat(metric(train(dataset, more + 2), "validation/logloss"))
                .isCloseTo(metric(train(dataset, more + 1), "validation/logloss"), within(1e-4));
    }
}
