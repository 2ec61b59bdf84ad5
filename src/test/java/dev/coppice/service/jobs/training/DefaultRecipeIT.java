package dev.coppice.service.jobs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that leave the parameters to the service. */
class DefaultRecipeIT extends Training {
    private static final String BARE = "`params`: {}";
    private static final Tables.Rule NOISY =
            (x, colour, noise) -> Math.sin(x) + Tables.COLOURS.indexOf(colour) + noise.nextGaussian();

    @Test
    void aSmallTableGetsAMeanOfFoldsThatBeatsXgboostsDefaults() {
        String dataset = service.upload(Tables.csv(600, NOISY));
        String rows = Tables.csv(2000, NOISY);
        String test = ", `test`: `" + service.upload(rows) + "`";
        JsonNode result = train(dataset, BARE + test);

        assertThat(metric(result, "test/rmse"))
                .isLessThan(1.07)
                .isLessThan(0.93 * metric(train(dataset, "`rounds`: 100" + test), "test/rmse"));
        assertThat(result.path("rows").toString()).contains("\"train\":600,\"validation\":0");
        assertThat(result.at("/recipe/folds").asInt()).isEqualTo(5);
        assertThat(result.at("/recipe/members")
                        .valueStream()
                        .mapToDouble(member -> member.path("weight").asDouble())
                        .sum())
                .isEqualTo(1);
        assertThat(result.path("warnings")).isEmpty();
        assertThat(describe(version(result)).at("/provenance/training/recipe")).isEqualTo(result.path("recipe"));

        double[] served = TestService.numbers(predict(version(result), rows).path("predictions"));
        double[] labels = rows.lines()
                .skip(1)
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(',') + 1)))
                .toArray();
        assertThat(IntStream.range(0, served.length)
                        .mapToDouble(row -> Math.abs(served[row] - labels[row]))
                        .average()
                        .orElseThrow())
                .isCloseTo(metric(result, "test/mae"), within(1e-5));

        JsonNode pasted = train(
                dataset, "`params`: %s, `rounds`: %s%s".formatted(result.path("params"), result.path("rounds"), test));
        assertThat(pasted.path("params").toString())
                .isEqualTo(result.path("params").toString().replace(":1.0,", ":1,"));
        assertThat(pasted.has("recipe")).isFalse();
        assertThat(metric(pasted, "test/rmse")).isCloseTo(metric(result, "test/rmse"), within(0.03));

        JsonNode continued = train(dataset, "`continueFrom`: `%s`, `rounds`: 1%s".formatted(version(result), test));
        assertThat(metric(continued, "test/rmse")).isCloseTo(metric(result, "test/rmse"), within(0.01));
    }

    @Test
    void aLabelOfPureNoiseLooksNoBetterThanChance() {
        JsonNode result = train(service.upload(Tables.csv(1000, (_, _, noise) -> noise.nextBoolean())), BARE);

        assertThat(result.at("/recipe/outOfFold").asBoolean()).isTrue();
        assertThat(metric(result, "validation/auc")).isBetween(0.44, 0.56);
        assertThat(metric(result, "validation/logloss")).isBetween(0.685, 0.71);
    }

    @Test
    void severalWorkersCountEveryRowOnceWithItsWeight() {
        Tables.Rule classes = (x, colour, noise) -> x > 9.7 ? "rare" : noise.nextInt(4) == 0 ? "red" : colour;
        String dataset = files(Tables.csv(400, classes), Tables.csv(300, classes));
        JsonNode result =
                train(dataset, BARE + ", `steps`: [{`derive`: {`w`: `2`}}], `weight`: `w`, `workers`: " + workers());

        assertThat(result.at("/classification/validation/confusion")
                        .valueStream()
                        .flatMap(JsonNode::valueStream)
                        .mapToDouble(JsonNode::asDouble)
                        .sum())
                .isEqualTo(1400);
        assertThat(TestService.texts(predict(version(result), "x,colour,shop\n9.9,blue,1\n1,blue,1")
                        .path("labels")))
                .containsExactly("rare", "blue");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "`validation`: {`where`: `shop >= 15`}",
                "`validation`: {`fraction`: 0.25}",
                "`promote`: {`alias`: `live`}"
            })
    void rowsThatAreHeldOutStayOutOfTraining(String option) {
        JsonNode result = train(service.upload(Tables.csv(400, NOISY)), BARE + ", " + option);

        assertThat(result.at("/recipe/outOfFold").asBoolean()).isFalse();
        assertThat(result.at("/rows/validation").asInt())
                .isGreaterThan(20)
                .isEqualTo(400 - result.at("/rows/train").asInt());
    }

    @Test
    void whatOnlyHeldOutRowsHoldIsNeverLearnt() {
        String dataset = service.upload(Tables.csv(500, (x, _, noise) -> (x > 8 ? 100 : x) + noise.nextGaussian()));
        JsonNode result = train(dataset, BARE + ", `features`: [`x`], `validation`: {`where`: `x > 8`}");

        assertThat(predict(version(result), "x\n9").at("/predictions/0").asDouble())
                .isLessThan(10);
    }

    @Test
    void aLargeTableGetsOneModelThatStopsEarly() {
        JsonNode result =
                train(service.upload(Tables.csv(110_000, (x, _, noise) -> x > 5 ^ noise.nextInt(3) == 0)), BARE);

        assertThat(result.at("/recipe/folds").asInt()).isEqualTo(1);
        assertThat(result.path("rounds").asInt())
                .isBetween(10, 300)
                .isEqualTo(result.path("bestIteration").asInt() + 1);
        assertThat(metric(result, "validation/logloss")).isCloseTo(0.6365, within(0.01));
    }

    @Test
    void aBudgetAddsCandidatesAndNeverLosesToTheDefault() {
        String dataset = files(Tables.csv(150, NOISY), Tables.csv(151, NOISY));
        String request = BARE + ", `workers`: " + workers();

        JsonNode searched = train(dataset, request + ", `budgetSeconds`: 6");

        assertThat(searched.at("/recipe/members").size()).isBetween(2, 4);
        assertThat(metric(searched, "validation/rmse"))
                .isLessThanOrEqualTo(metric(train(dataset, request), "validation/rmse") + 1e-6);
    }
}
