package dev.coppice.service.jobs.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code validation.folds}, and splits that keep every class. */
class CrossValidationIT extends Training {
    private List<JsonNode> outOfFold(JsonNode result, String dataset) {
        List<JsonNode> rows = firstRows(dataset);
        assertThat(rows)
                .hasSize(result.at("/crossValidation/folds")
                        .valueStream()
                        .mapToInt(fold -> fold.path("validationRows").asInt())
                        .sum());
        return rows;
    }

    private static Map<Integer, Long> byFold(List<JsonNode> rows, Predicate<JsonNode> counted) {
        return rows.stream()
                .filter(counted)
                .collect(Collectors.groupingBy(row -> row.path("fold").asInt(), Collectors.counting()));
    }

    @Test
    void foldsAreStratifiedAndTheSameOnAnyWorkers() {
        Tables.Rule rule = (x, _, noise) -> x + noise.nextGaussian() > 10.3 ? "rare" : "common";
        String dataset = files(Tables.csv(300, rule), Tables.csv(301, rule));
        String saved = TestService.freshName();
        String request =
                "`rounds`: 200, `earlyStoppingRounds`: 3, `validation`: {`folds`: 4, `output`: `" + saved + "`}";

        JsonNode alone = train(dataset, request);
        JsonNode result = train(dataset, request + ", `workers`: " + workers());

        List<JsonNode> rows = outOfFold(result, saved);
        assertThat(rows).hasSize(601);
        assertThat(byFold(rows, _ -> true).values()).containsExactlyInAnyOrder(150L, 150L, 150L, 151L);
        Collection<Long> rare =
                byFold(rows, row -> row.path("y").asText().equals("rare")).values();
        assertThat(Collections.max(rare) - Collections.min(rare)).isLessThanOrEqualTo(1);
        assertThat(rare).hasSize(4);
        double[] losses = IntStream.rangeClosed(1, 4)
                .mapToDouble(fold -> rows.stream()
                        .filter(row -> row.path("fold").asInt() == fold)
                        .mapToDouble(row ->
                                -Math.log(Math.abs((row.path("y").asText().equals("rare") ? 0 : 1)
                                        - row.path("prediction").asDouble())))
                        .average()
                        .orElseThrow())
                .toArray();
        JsonNode folds = result.at("/crossValidation/folds");
        assertThat(folds.findValues("logloss").stream()
                        .mapToDouble(JsonNode::asDouble)
                        .toArray())
                .containsExactly(losses, within(1e-5));
        double mean = Arrays.stream(losses).average().orElseThrow();
        assertThat(result.at("/crossValidation/metrics/logloss/mean").asDouble())
                .isCloseTo(mean, within(1e-5))
                .isCloseTo(metric(result, "validation/logloss"), within(1e-3));
        assertThat(result.at("/crossValidation/metrics/logloss/stddev").asDouble())
                .isCloseTo(
                        Math.sqrt(Arrays.stream(losses)
                                        .map(loss -> (loss - mean) * (loss - mean))
                                        .sum()
                                / 3),
                        within(1e-5));
        assertThat(result.path("rounds").asLong())
                .isEqualTo(Math.round(folds.findValues("rounds").stream()
                        .mapToInt(JsonNode::asInt)
                        .average()
                        .orElseThrow()));
        assertThat(result.at("/rows/train").asInt()).isEqualTo(601);
        assertThat(folds.findValues("validationRows"))
                .isEqualTo(alone.at("/crossValidation/folds").findValues("validationRows"));
        assertThat(describe(version(result)).at("/provenance/training/crossValidation"))
                .isEqualTo(result.path("crossValidation"));
    }

    /** Each shop has a label of its own, so only a model that has seen the shop knows it. */
    @Test
    void aGroupIsHeldOutWholeAndTheStepsNeverSeeIt() {
        String dataset = service.upload("shop,copy,y\n"
                + IntStream.range(0, 400)
                        .mapToObj(row -> "%d,s%d,%s\n"
                                .formatted(row % 20, row % 20, new Random(7919L * (row % 20)).nextGaussian()))
                        .collect(Collectors.joining()));
        String saved = TestService.freshName();
        String steps = "`rounds`: 20, `steps`: [{`categorify`: {`columns`: [`copy`]}}], `features`: [`copy`], ";

        JsonNode grouped =
                train(dataset, steps + "`validation`: {`folds`: 5, `groupBy`: `shop`, `output`: `" + saved + "`}");

        List<JsonNode> rows = outOfFold(grouped, saved);
        assertThat(byFold(rows, _ -> true).values()).containsExactly(80L, 80L, 80L, 80L, 80L);
        assertThat(rows.stream()
                        .map(row -> row.path("shop") + " " + row.path("fold"))
                        .distinct())
                .hasSize(20);
        // A vocabulary that had seen a fold's shops would give them codes, and so predictions, of their own.
        assertThat(rows.stream()
                        .map(row -> row.path("fold") + " " + row.path("prediction"))
                        .distinct())
                .hasSize(5);
        assertThat(metric(grouped, "validation/rmse"))
                .isGreaterThan(10 * metric(train(dataset, steps + "`validation`: {`folds`: 2}"), "validation/rmse"));
    }

    @Test
    void foldsInTimeLearnOnlyFromThePast() {
        String dataset = service.upload("day,x,y\n"
                + IntStream.range(0, 400)
                        .map(row -> row * 37 % 400 / 2)
                        .mapToObj(day ->
                                "%s,%d,%d\n".formatted(LocalDate.of(2020, 1, 1).plusDays(day), day, day))
                        .collect(Collectors.joining()));
        String saved = TestService.freshName();

        JsonNode result = train(
                dataset, "`rounds`: 20, `validation`: {`folds`: 3, `timeColumn`: `day`, `output`: `" + saved + "`}");

        assertThat(result.at("/crossValidation/folds").findValuesAsText("trainRows"))
                .containsExactly("100", "200", "300");
        assertThat(outOfFold(result, saved)).hasSize(300).allSatisfy(row -> {
            assertThat(row.path("fold").asInt()).isEqualTo(row.path("x").asInt() / 50);
            assertThat(row.path("prediction").asDouble())
                    .isLessThan(50.0 * row.path("fold").asInt() + 1);
        });
        assertThat(predict(version(result), "x\n190").at("/predictions/0").asDouble())
                .isCloseTo(190, within(5.0));
    }

    @Test
    void theDefaultRecipeIsChosenOnTheFoldsAndRepeatedOnEveryRow() {
        JsonNode result = train(
                service.upload(Tables.csv(300, (x, _, noise) -> x + 3 * noise.nextGaussian())),
                "`params`: {}, `validation`: {`folds`: 2, `timeColumn`: `shop`}");

        assertThat(result.at("/recipe/members/0/rounds")).isEqualTo(result.at("/crossValidation/folds/1/rounds"));
        assertThat(result.at("/recipe/folds").asInt()).isEqualTo(5);
        assertThat(result.at("/rows/train").asInt()).isEqualTo(300);
        assertThat(metric(result, "validation/rmse")).isBetween(2.7, 4.0);
    }

    @Test
    void aPlainSplitKeepsEveryClassOnBothSides() {
        String dataset = service.upload("x,y\n"
                + IntStream.range(0, 225)
                        .mapToObj(row ->
                                row + "," + (row < 24 ? "pair" + row / 2 : row == 24 ? "single" : "common") + "\n")
                        .collect(Collectors.joining()));
        String request =
                "`model`: `%s`, `rounds`: 2, `features`: [`x`], `validation`: {`fraction`: 0.4}, `promote`: {`alias`: `live`, `metric`: `mlogloss`}"
                        .formatted(TestService.freshName());

        JsonNode result = train(dataset, request + ", `workers`: " + workers());

        assertThat(result.at("/classification/validation/perClass")).hasSize(14).allSatisfy(each -> {
            String name = each.path("label").asText();
            assertThat(each.path("support").asInt())
                    .as(name)
                    .isBetween(
                            name.equals("single") ? 0 : 1, name.equals("common") ? 100 : name.equals("single") ? 0 : 1);
        });
        assertThat(train(dataset, request).at("/promotion/rows")).isEqualTo(result.at("/rows/validation"));
    }

    @Test
    void tooFewGroupsOrTimesFailByName() {
        String dataset = service.upload("g,t,x,y\na,1,1,1.5\na,1,2,2\nb,,3,3\n");

        assertThat(service.failure(request(dataset, "`validation`: {`folds`: 3, `groupBy`: `g`}"), "invalid_data"))
                .contains("needs 3 values of 'g', and there are 2");
        assertThat(service.failure(request(dataset, "`validation`: {`folds`: 2, `timeColumn`: `t`}"), "invalid_data"))
                .contains("'t', is missing in 1 row(s)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            `validation`: {`folds`: 1}                                               | 'validation.folds' must be from 2
            `validation`: {`folds`: 3, `fraction`: 0.2}                              | takes no 'fraction'
            `validation`: {`timeColumn`: `shop`}                                     | 'validation.timeColumn' needs 'folds'
            `validation`: {`folds`: 3, `timeColumn`: `colour`}                       | 'validation.timeColumn'
            `validation`: {`folds`: 3, `timeColumn`: `shop`, `groupBy`: `colour`}    | takes no 'groupBy'
            `validation`: {`folds`: 3, `groupBy`: `shp`}                             | validation.groupBy
            `validation`: {`folds`: 3}, `promote`: {`alias`: `a`, `metric`: `rmse`}  | 'promote.metric' needs validation rows
            `validation`: {`folds`: 3}, `algorithm`: `kmeans`, `label`: null         | 'validation.folds'
            `validation`: {`folds`: 3}, `params`: {}, `budgetSeconds`: 9             | 'budgetSeconds'
            """)
    void whatCannotBeHonouredIsRefusedByName(String more, String detail) {
        assertThat(refusal(service.upload(Tables.prices(20)), more)).contains(detail);
    }
}
