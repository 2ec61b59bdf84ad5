package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code tune} jobs. */
public class TuneIT extends Training {
    private static final String PRICES = TestService.shared().upload(Tables.prices(3000));
    private static final String SPACE =
            "`trials`: 6, `seed`: 3, `space`: {`max_depth`: {`min`: 1, `max`: 5}, `eta`: {`min`: 0.01, `max`: 0.5, `scale`: `log`}}";

    /** {@code more} holds fields, with backticks as quotes. */
    public static String tune(String train, String more) {
        return json("{`type`: `tune`, `train`: ") + train + json(", " + more + "}");
    }

    /** The leaderboard without its timings. */
    public static List<JsonNode> ranking(JsonNode result) {
        assertThat(result.path("leaderboard")).isNotEmpty();
        return result.path("leaderboard")
                .valueStream()
                .<JsonNode>map(trial -> trial.<ObjectNode>deepCopy().without("seconds"))
                .toList();
    }

    @Test
    void theBestTrialBecomesTheVersionThatItsParametersWouldTrain() {
        JsonNode result = service.train(tune(
                request(PRICES, "`rounds`: 30, `params`: {`learning_rate`: 0.9}"),
                SPACE + ", `metric`: `mae`, `compareDefault`: false"));

        assertThat(result.at("/best/device").asText()).isEqualTo(device());
        assertThat(result.at("/best/importance/0/meanAbsShap").asDouble()).isPositive();
        assertThat(result.path("rungs")).hasToString("[10,30]");
        assertThat(result.path("metric").asText()).isEqualTo("mae");
        assertThat(result.path("higherIsBetter").asBoolean(true)).isFalse();
        JsonNode board = result.path("leaderboard");
        assertThat(board.findValuesAsText("state"))
                .containsExactly("best", "finished", "pruned", "pruned", "pruned", "pruned");
        assertThat(board.findValuesAsText("rounds")).containsExactly("30", "30", "10", "10", "10", "10");
        assertThat(board.valueStream().skip(2).map(trial -> trial.path("score").asDouble()))
                .isSorted();
        assertThat(board.at("/0/score").asDouble())
                .isLessThan(board.at("/1/score").asDouble())
                .isCloseTo(result.at("/best/metrics/validation/mae").asDouble(), within(1e-5));

        JsonNode plain = service.train(request(PRICES, "`rounds`: 30, `params`: " + board.at("/0/params")));
        String row = "{`x`: 4.2, `colour`: `blue`, `shop`: 1}";
        // A trial that goes on from a rung predicts its rows anew, which a GPU sums in another order.
        assertThat(numbers(service.predict(version(result), row).path("predictions")))
                .containsExactly(numbers(service.predict(version(plain), row).path("predictions")), within(1e-4));
    }

    @Test
    void trialsSpreadOverWorkersRankAsOnOne() {
        assumeTwoWorkers();
        String train = "`rounds`: 30, `earlyStoppingRounds`: 3, `params`: {`subsample`: 0.8, `colsample_bytree`: 0.7}";
        JsonNode alone = service.train(tune(request(PRICES, train), SPACE));
        JsonNode spread = service.train(tune(request(PRICES, train), SPACE + ", `workers`: 2"));

        assertThat(spread.path("workers").asInt()).isEqualTo(2);
        assertThat(spread.at("/best/workers").asInt()).isEqualTo(1);
        assertThat(spread.at("/best/rows")).isEqualTo(alone.at("/best/rows"));
        assertThat(ranking(spread)).isEqualTo(ranking(alone));
    }

    @Test
    void twoWorkersTrainEachTrialTogether() {
        assumeTwoWorkers();
        String classes =
                service.upload(Tables.csv(1000, (x, _, noise) -> x + noise.nextGaussian() > 5 ? "high" : "low"));
        String held = TestService.freshName();
        JsonNode result = service.train(tune(
                request(classes, "`rounds`: 30, `workers`: 2, `validation`: {`output`: `" + held + "`}"),
                "`trials`: 4"));

        assertThat(result.at("/best/workers").asInt()).isEqualTo(2);
        assertThat(result.path("metric").asText()).isEqualTo("auc");
        assertThat(result.at("/leaderboard/0/score").asDouble())
                .isGreaterThan(0.9)
                .isGreaterThanOrEqualTo(result.at("/leaderboard/1/score").asDouble());
        assertThat(TestService.body(service.get("/api/v1/datasets/" + held), 200)
                        .path("rows"))
                .isEqualTo(result.at("/best/rows/validation"));
    }

    @Test
    void aSmallTableIsTunedOnFoldsAndNeverEndsWorseThanTheDefault() {
        String dataset = service.upload(Tables.csv(400, (x, _, noise) -> x + 2 * noise.nextGaussian() > 5));
        String train = request(dataset, "`params`: {}");
        JsonNode untuned = service.train(train);

        JsonNode poor = service.train(tune(train, "`space`: {`min_child_weight`: [60, 70]}"));
        JsonNode usual = service.train(tune(train, "`trials`: 10, `metric`: `logloss`, `workers`: " + workers()));

        assertThat(poor.path("folds").asInt()).isEqualTo(5);
        assertThat(poor.at("/untuned/published").asBoolean()).isTrue();
        assertThat(poor.at("/best/metrics")).isEqualTo(untuned.path("metrics"));
        assertThat(poor.at("/leaderboard/0/score").asDouble()).isLessThan(metric(untuned, "validation/auc"));
        assertThat(usual.at("/untuned/score").asDouble()).isEqualTo(metric(untuned, "validation/logloss"));
        assertThat(usual.at("/best/metrics/validation/logloss").asDouble())
                .isCloseTo(
                        Math.min(
                                usual.at("/leaderboard/0/score").asDouble(),
                                usual.at("/untuned/score").asDouble()),
                        within(1e-6));
        assertThat(ranking(usual))
                .hasSize(10)
                .isEqualTo(ranking(service.train(tune(train, "`trials`: 10, `metric`: `logloss`, `workers`: 1"))));
    }

    @Test
    void foldsByGroupHideAGroupFromItsOwnTrials() {
        String dataset = service.upload("shop,copy,y\n"
                + IntStream.range(0, 300)
                        .mapToObj(row -> "%d,s%d,%s\n"
                                .formatted(row % 30, row % 30, new Random(7919L * (row % 30)).nextGaussian()))
                        .collect(Collectors.joining()));
        String train = "`rounds`: 20, `earlyStoppingRounds`: 5, `features`: [`copy`], `validation`: {`folds`: 3%s}";
        String space = "`space`: {`max_depth`: [5, 8]}, `compareDefault`: false";

        JsonNode grouped = service.train(tune(request(dataset, train.formatted(", `groupBy`: `shop`")), space));
        JsonNode plain = service.train(tune(request(dataset, train.formatted("")), space));

        assertThat(grouped.at("/best/recipe/folds").asInt()).isEqualTo(3);
        assertThat(grouped.at("/best/metrics/validation/rmse").asDouble())
                .isCloseTo(grouped.at("/leaderboard/0/score").asDouble(), within(1e-6))
                .isGreaterThan(10 * plain.at("/leaderboard/0/score").asDouble());
    }

    @Test
    void aBudgetEndsASearchThatWouldTakeHours() {
        JsonNode result = service.train(tune(
                request(PRICES, "`rounds`: 10000000, `params`: {`max_depth`: 1}"),
                "`budgetSeconds`: 2, `compareDefault`: false"));

        assertThat(result.path("leaderboard")).hasSize(result.path("workers").asInt());
        assertThat(result.at("/best/rounds")).isEqualTo(result.at("/leaderboard/0/rounds"));
        assertThat(result.at("/best/rounds").asInt()).isLessThan(10_000_000);
    }

    @Test
    void aSmallSpaceIsTriedOnce() {
        JsonNode result = service.train(tune(request(PRICES, "`rounds`: 3"), "`space`: {`max_depth`: [1, 4]}"));

        assertThat(result.path("leaderboard").findValuesAsText("max_depth")).containsExactly("4", "1");
        assertThat(result.at("/warnings/0").asText()).contains("only 2 combinations");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            | `space`: {`max_dept`: [1]} | invalid_request | max_depth
            | `space`: {`max_bin`: [16, 64]} | invalid_request | all trials share it
            | `space`: {`n_estimators`: [10, 20]} | invalid_request | train.rounds
            | `space`: {`subsample`: {`min`: 0.5, `max`: 2}} | invalid_parameter | at most 1
            | `space`: {`max_depth`: {`min`: 1.5, `max`: 4}} | invalid_parameter | whole number
            | `space`: {`eta`: {`min`: 0, `max`: 1, `scale`: `log`}} | invalid_request | above 0
            | `space`: {`eta`: {`min`: 0.1}} | invalid_request | 'space.eta' needs
            | `space`: {`eta`: {`low`: 0.1, `max`: 1}} | invalid_request | space.eta.low
            | `metric`: `acu` | invalid_parameter | auc
            | `trials`: 0 | invalid_request | 'trials'
            `validation`: {`fraction`: 0} | `trials`: 2 | invalid_request | holds none out
            `validation`: {`folds`: 3} | `reduction`: 2 | invalid_request | 'reduction'
            `validation`: {`folds`: 3, `timeColumn`: `shop`} | `trials`: 2 | invalid_request | 'timeColumn'
            `budgetSeconds`: 5 | `trials`: 2 | invalid_request | tune job itself
            `timeoutSeconds`: 5 | `trials`: 2 | invalid_request | tune job itself
            `lable`: `y` | `trials`: 2 | invalid_request | 'train.lable'
            """)
    void whatCannotBeSearchedIsRefusedAtSubmission(@Nullable String train, String more, String code, String detail) {
        assertThat(problem(
                        service.send("POST", "/api/v1/jobs", tune(request(PRICES, Objects.toString(train, "")), more)),
                        400,
                        code))
                .contains(detail);
    }
}
