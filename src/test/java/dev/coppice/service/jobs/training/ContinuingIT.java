package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.request;
import static dev.coppice.testing.TestService.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import org.junit.jupiter.api.Test;

/** Training that goes on from a version. */
class ContinuingIT extends Training {
    private static final String FITTED =
            "`steps`: [{`normalize`: {`columns`: [`x`]}}, {`filter`: `shop < 19`}, {`categorify`: {`columns`: [`shop`]}}]";

    @Test
    void twoJobsOnTheSameRowsMakeTheModelOfOne() {
        String rows = Tables.csv(1200, (x, colour, _) -> x > 7 ? "far" : colour);
        String dataset = service.upload(rows);
        String options = FITTED + ", `params`: {`learning_rate`: 0.2, `max_depth`: 2}, `rounds`: ";
        JsonNode whole = train(dataset, options + 7);
        JsonNode first = train(dataset, options + 3);

        JsonNode second = train(dataset, "`continueFrom`: `" + version(first) + "`, `rounds`: 4");

        assertThat(second.path("rounds").asInt()).isEqualTo(7);
        assertThat(second.path("params")).isEqualTo(first.path("params"));
        assertThat(describe(version(second))
                        .at("/provenance/training/continuedFrom")
                        .asText())
                .isEqualTo(version(first));
        assertThat(metric(second, "validation/mlogloss")).isCloseTo(metric(whole, "validation/mlogloss"), within(1e-5));
    }

    @Test
    void newRowsChangeNeitherTheCodesNorTheStatistics() {
        JsonNode first = train(service.upload(Tables.prices(2000)), FITTED + ", `rounds`: 30");
        // Coded afresh, amber would take blue's code, and x would have another mean.
        String later = service.upload(Tables.prices(1500).replace("green", "amber"));

        JsonNode second = train(
                later,
                "`continueFrom`: `%s`, `rounds`: 50, `earlyStoppingRounds`: 2, `steps`: [{`filter`: `x > 0`}], `params`: {`eta`: 0.01}, `workers`: %d"
                        .formatted(version(first), workers()));

        assertThat(describe(version(second)).path("features"))
                .isEqualTo(describe(version(first)).path("features"));
        assertThat(describe(version(second)).at("/steps/0"))
                .isEqualTo(describe(version(first)).at("/steps/0"));
        assertThat(describe(version(second)).path("trees").asInt())
                .isGreaterThan(30)
                .isEqualTo(second.path("bestIteration").asInt() + 1);
        assertThat(second.at("/rows/kept").asInt()).isBetween(650, 850);
        assertThat(texts(second.path("warnings")))
                .anyMatch(warning -> warning.startsWith("Feature 'colour' has categories that " + version(first)));
        assertThat(numbers(predict(version(second), "x,colour,shop\n2,blue,1\n8,red,1")
                        .path("predictions")))
                .containsExactly(new double[] {22, 8}, within(0.5));
    }

    @Test
    void anImportedModelsSplitInsideANewBinIsNotCorrectedTwice() {
        String dataset = service.upload(Tables.csv(2000, (x, _, _) -> x < 3.3 ? 0.5 : 100.5));
        JsonNode exact = train(
                dataset,
                "`features`: [`x`], `rounds`: 3, `params`: {`eta`: 1, `lambda`: 0, `max_bin`: 2000}, `validation`: {`fraction`: 0}");
        String imported = service.importModel(service.get("/api/v1/models/" + version(exact) + "/export?format=xgboost")
                .extract()
                .asByteArray());

        String job = service.submit(
                request(dataset, "`continueFrom`: `" + imported + "`, `rounds`: 5, `params`: {`max_bin`: 4}"));

        assertThat(metric(service.awaitEnd(job).path("result"), "validation/rmse"))
                .isLessThan(0.01);
        assertThat(rounds(job).getLast().path("rmse").asDouble(1)).isLessThan(0.01);
    }

    @Test
    void trialsGoOnFromTheVersionAndThenFromTheirOwnCheckpoints() {
        JsonNode first = train(service.upload(Tables.prices(400)), "`rounds`: 3, `params`: {`learning_rate`: 0.5}");
        String later = service.upload(Tables.prices(900));
        String from = "`continueFrom`: `" + version(first) + "`, `rounds`: 20";

        JsonNode tuned = service.train(TuneIT.tune(
                request(later, from),
                "`reduction`: 2, `compareDefault`: false, `space`: {`eta`: [0.001, 0.01, 0.05]}"));
        JsonNode direct = train(later, from + ", `params`: {`eta`: 0.05}");

        assertThat(tuned.path("rungs")).hasToString("[10,20]");
        assertThat(tuned.at("/best/rounds").asInt()).isEqualTo(23);
        assertThat(metric(tuned.path("best"), "validation/rmse"))
                .isCloseTo(metric(direct, "validation/rmse"), within(1e-4));
    }

    @Test
    void theVersionIsPinnedAtSubmission() {
        String dataset = service.upload(Tables.prices(300));
        String model = train(dataset, "`rounds`: 2").path("model").asText();
        service.submit(request(dataset, "`model`: `" + model + "`, `rounds`: 200, `promote`: {`alias`: `default`}"));

        JsonNode result =
                train(dataset, "`model`: `%s`, `continueFrom`: `%1$s`, `rounds`: 1, `steps`: []".formatted(model));

        assertThat(describe(model).path("version").asInt()).isEqualTo(2);
        assertThat(result.path("continuedFrom").asText()).isEqualTo(model + "@1");
    }

    @Test
    void refusesWhatWouldChangeTheMeaningOfTheTrees() {
        String dataset = service.upload(Tables.csv(300, (x, _, _) -> x > 5 ? "yes" : "no"));
        String from =
                "`continueFrom`: `" + version(train(dataset, FITTED + ", `rounds`: 1, `positiveClass`: `no`")) + "`, ";

        assertThat(predict(version(train(dataset, from + FITTED + ", `rounds`: 9")), "x,colour,shop\n1,red,1")
                        .at("/predictions/0")
                        .asDouble())
                .isGreaterThan(0.9);
        assertThat(refusal(dataset, from + "`steps`: [{`normalize`: {`columns`: [`shop`]}}]"))
                .contains("frozen, and the request differs at");
        assertThat(refusal(dataset, from + "`steps`: [{`normalize`: {`columns`: [`x`]}}]"))
                .contains("the request lacks {\"categorify\"");
        assertThat(refusal(dataset, from + "`exclude`: [`x`]"))
                .contains("its features are frozen as [x, colour, shop]");
        assertThat(refusal(dataset, from + "`positiveClass`: `yes`")).contains("it predicts the probability of 'no'");
        assertThat(refusal(dataset, from + "`params`: {`objective`: `multi:softprob`}"))
                .startsWith("Cannot set params.objective");
        assertThat(refusal(dataset, from + "`algorithm`: `randomForest`"))
                .contains("a random forest cannot be added to");
        assertThat(refusal(dataset, "`continueFrom`: `" + service.importModel(Tables.stump(1)) + "`"))
                .contains("not an XGBoost model");
        assertThat(refusal(dataset, "`continueFrom`: `no-such-model`")).startsWith("No model 'no-such-model'");
        assertThat(service.failure(
                        request(
                                service.upload(Tables.csv(99, (x, _, _) -> x > 5 ? "yes" : "maybe")),
                                from + "`rounds`: 1"),
                        "invalid_data"))
                .contains("the label is 'maybe'");
    }
}
