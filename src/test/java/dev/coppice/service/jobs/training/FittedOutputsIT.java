package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.xgboost.PlainXgboost;
import dev.coppice.testing.Tables;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Class weights, and what is fitted to held-out rows: a calibration, a threshold and prediction intervals. */
class FittedOutputsIT extends Training {
    /** One row in ten is positive. */
    private static final Tables.Rule RARE = (x, _, noise) -> noise.nextDouble() < 1 / (1 + Math.exp(9.5 - x));

    private static final String FEW =
            "`features`: [`x`], `rounds`: 25, `params`: {`max_depth`: 2}, `validation`: {`fraction`: 0.4}";

    private double meanPrediction(JsonNode result, String rows) {
        return Arrays.stream(numbers(predict(version(result), rows).path("predictions")))
                .average()
                .orElseThrow();
    }

    @Test
    void calibrationUndoesClassWeightsAndShipsInTheTrees() {
        String dataset = files(Tables.csv(3000, RARE), Tables.csv(3001, RARE));
        String rows = Tables.csv(3002, RARE);
        String request = FEW
                + ", `classWeights`: `balanced`, `test`: `%s`, `workers`: %d"
                        .formatted(service.upload(rows), workers());

        JsonNode weighted = train(dataset, request);
        JsonNode calibrated = train(dataset, request + ", `calibrate`: true");

        double positives = rows.lines().filter(line -> line.endsWith("true")).count() / 3002.0;
        assertThat(meanPrediction(weighted, rows)).isGreaterThan(2 * positives);
        assertThat(meanPrediction(calibrated, rows)).isCloseTo(positives, within(0.015));
        assertThat(metric(calibrated, "test/logloss")).isLessThan(0.7 * metric(weighted, "test/logloss"));
        assertThat(metric(calibrated, "test/auc")).isCloseTo(metric(weighted, "test/auc"), within(1e-4));
        assertThat(weighted.at("/classification/test/perClass/1/support").asDouble())
                .isEqualTo(Math.rint(positives * 3002));
        double before = numbers(predict(version(weighted), "x\n7").path("predictions"))[0];
        double margin = calibrated.at("/calibration/slope").asDouble() * Math.log(before / (1 - before))
                + calibrated.at("/calibration/intercepts/0").asDouble();
        assertThat(meanPrediction(calibrated, "x\n7")).isCloseTo(1 / (1 + Math.exp(-margin)), within(1e-5));
        assertThat(Arrays.stream(numbers(explain(version(calibrated), "x\n7").path("contributions")))
                        .sum())
                .isCloseTo(margin, within(1e-4));
        try (PlainXgboost exported =
                new PlainXgboost(List.<double[]>of(new double[] {7})).load(export(version(calibrated), "xgboost"))) {
            assertThat(exported.predict()[0]).isCloseTo(meanPrediction(calibrated, "x\n7"), within(1e-6));
        }
    }

    @Test
    void aClassWeightIsARowWeightInTrainingAlone() {
        String dataset = service.upload(Tables.csv(1500, RARE));

        JsonNode byClass = train(dataset, FEW + ", `classWeights`: {`true`: 4}");
        JsonNode byRow =
                train(dataset, FEW + ", `steps`: [{`derive`: {`w`: `CASE WHEN y THEN 4 ELSE 1 END`}}], `weight`: `w`");

        assertThat(meanPrediction(byClass, "x\n7")).isCloseTo(meanPrediction(byRow, "x\n7"), within(1e-6));
        assertThat(byRow.at("/classification/validation/perClass/1/support").asDouble())
                .isEqualTo(4
                        * byClass.at("/classification/validation/perClass/1/support")
                                .asDouble());
        assertThat(service.failure(request(dataset, "`classWeights`: {`ture`: 4}"), "invalid_data"))
                .contains("'classWeights' names 'ture'");
    }

    @Test
    void anOverconfidentModelOfSeveralClassesIsCooled() {
        Tables.Rule rule =
                (x, colour, noise) -> noise.nextInt(3) == 0 ? colour : "c" + (int) ((x + 2 * noise.nextDouble()) / 6.1);
        String request = "`rounds`: 60, `validation`: {`fraction`: 0.4}, `test`: `%s`"
                .formatted(service.upload(Tables.csv(1000, rule)));
        String dataset = service.upload(Tables.csv(1200, rule));

        JsonNode calibrated = train(dataset, request + ", `calibrate`: true");

        assertThat(calibrated.at("/calibration/slope").asDouble()).isLessThan(0.7);
        assertThat(metric(calibrated, "test/mlogloss"))
                .isLessThan(0.85 * metric(train(dataset, request), "test/mlogloss"));
    }

    @Test
    void aGoalChoosesTheThresholdThatIsServed() {
        String dataset = files(Tables.csv(3000, RARE), Tables.csv(3001, RARE));
        String request = FEW + ", `workers`: " + workers() + ", `threshold`: ";

        JsonNode best = train(dataset, request + "{`maximize`: `f1`}");
        JsonNode precise = train(dataset, request + "{`minPrecision`: 0.5}, `calibrate`: true");
        JsonNode thorough = train(dataset, request + "{`minRecall`: 0.95}");

        double f1 = best.at("/classification/validation/perClass/1/f1").asDouble();
        assertThat(best.at("/classification/validation/thresholds").findValues("f1"))
                .allSatisfy(other -> assertThat(other.asDouble()).isLessThanOrEqualTo(f1));
        assertThat(precise.at("/classification/validation/perClass/1/precision").asDouble())
                .isBetween(0.5, 0.56);
        assertThat(thorough.at("/classification/validation/perClass/1/recall").asDouble())
                .isGreaterThanOrEqualTo(0.95);
        assertThat(thorough.at("/classification/validation/perClass/1/precision")
                        .asDouble())
                .isGreaterThan(0.2);
        double threshold = describe(version(thorough)).path("threshold").asDouble();
        assertThat(threshold).isEqualTo(thorough.path("threshold").asDouble()).isLessThan(0.2);
        JsonNode answer = predict(version(thorough), "x\n1\n8");
        assertThat(answer.at("/predictions/1").asDouble()).isBetween(threshold, 0.5);
        assertThat(texts(answer.path("labels"))).containsExactly("false", "true");
        assertThat(service.failure(
                        request(dataset, "`features`: [`colour`], `threshold`: {`minPrecision`: 0.9}"), "invalid_data"))
                .contains("Cannot meet 'threshold.minPrecision'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {FEW, "`params`: {}", "`rounds`: 20, `params`: {`max_depth`: 2}, `validation`: {`folds`: 3}"})
    void intervalsCoverNewRowsAndWidenWithTheNoise(String request) {
        Tables.Rule fanning = (x, _, noise) -> 5 * x + (0.5 + x) * noise.nextGaussian();
        String rows = Tables.csv(4000, fanning);
        String test = service.upload(rows);

        JsonNode result = train(
                files(Tables.csv(2000, fanning), Tables.csv(2001, fanning)),
                request + ", `intervals`: {`coverage`: 0.8}, `test`: `%s`, `workers`: %d".formatted(test, workers()));

        double[] ends = numbers(predict(version(result), rows).path("intervals"));
        double[] labels = rows.lines()
                .skip(1)
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(',') + 1)))
                .toArray();
        double covered = IntStream.range(0, 4000)
                        .filter(row -> ends[2 * row] <= labels[row] && labels[row] <= ends[2 * row + 1])
                        .count()
                / 4000.0;
        assertThat(covered).isCloseTo(0.8, within(0.035)).isCloseTo(metric(result, "test/coverage"), within(1e-3));
        assertThat(metric(result, "validation/coverage")).isCloseTo(0.8, within(0.035));
        double[] two = numbers(
                predict(version(result), "x,colour,shop\n0.5,red,1\n9.5,red,1").path("intervals"));
        assertThat(two[3] - two[2]).isGreaterThan(3 * (two[1] - two[0]));
        JsonNode first = firstRows(
                        score(version(result), test, "").path("dataset").asText())
                .getFirst();
        assertThat(new double[] {
                    first.path("prediction_lower").asDouble(),
                    first.path("prediction_upper").asDouble()
                })
                .containsExactly(Arrays.copyOf(ends, 2), within(1e-4));
    }

    @Test
    void intervalsAreAnOutputOfTheInferenceProtocolAndTravelInABundle() {
        String dataset = service.upload(Tables.prices(400));
        JsonNode result = train(dataset, FEW + ", `intervals`: {`coverage`: 0.9}");
        String copy = service.importModel(export(version(result), "bundle"));

        JsonNode answer = body(
                service.send(
                        "POST",
                        "/v2/models/" + copy + "/infer",
                        json(
                                "{`inputs`: [{`name`: `x`, `datatype`: `FP64`, `shape`: [1], `data`: [2]}], `outputs`: [{`name`: `intervals`}]}")),
                200);

        assertThat(numbers(answer.at("/outputs/0/data")))
                .hasSize(2)
                .containsExactly(numbers(predict(version(result), "x\n2").path("intervals")));
        assertThat(service.failure(request(dataset, "`intervals`: {`coverage`: 0.99}"), "invalid_data"))
                .contains("'intervals'", "that takes 398");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `calibrate`: true, `validation`: {`fraction`: 0}                 | 'calibrate' needs validation rows
            `calibrate`: true, `params`: {`objective`: `reg:gamma`}          | 'calibrate' is for a classifier
            `calibrate`: true, `algorithm`: `randomForest`                   | Cannot use 'calibrate'
            `calibrate`: true, `offset`: `x`                                 | 'calibrate' with an 'offset'
            `threshold`: {`maximize`: `f2`}                                  | 'threshold.maximize'
            `threshold`: {`minPrecision`: 2}                                 | 'threshold.minPrecision'
            `threshold`: {`precision`: 0.9}                                  | 'threshold' must be a number, or
            `threshold`: `high`                                              | 'threshold' is a probability
            `threshold`: {`minRecall`: 0.9}, `validation`: {`fraction`: 0}   | 'threshold' needs validation rows
            `classWeights`: `even`                                           | 'classWeights' must be
            `classWeights`: {`1`: 0}                                         | 'classWeights.1'
            `classWeights`: `balanced`, `params`: {`scale_pos_weight`: 3}    | Keep one
            `intervals`: {`coverage`: 90}                                    | 'intervals.coverage'
            `intervals`: {`coverage`: 0.9}, `label`: `colour`                | 'intervals' is for a regression
            `budgetSeconds`: 5, `rounds`: 5                                  | 'budgetSeconds' chooses
            """)
    void whatCannotBeHonouredIsRefusedByName(String more, String detail) {
        assertThat(refusal(service.upload(Tables.prices(20)), more)).contains(detail);
    }
}
