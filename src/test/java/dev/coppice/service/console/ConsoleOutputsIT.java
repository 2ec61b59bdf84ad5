package dev.coppice.service.console;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** The pages of models that answer with something other than one number or one class. */
class ConsoleOutputsIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private final TestService service = TestService.shared();
    private final String dataset = service.upload(Tables.prices(400));
    private final String model = freshName();

    private void train(String fields) {
        service.train(json("{`type`: `train`, `dataset`: `%s`, `model`: `%s`, `features`: [`x`], `rounds`: 3, %s}"
                .formatted(dataset, model, fields)));
    }

    private void predict() {
        browser.open(service, "#/models/" + model + "@1/predict");
        browser.fill("x double", "4" + Keys.ENTER);
    }

    private void score() {
        String job =
                service.submit(json("{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `%s`}}"
                        .formatted(dataset, model, freshName())));
        browser.open(service, "#" + job.substring("/api/v1".length()));
    }

    private static List<String> outputNames() {
        return Plots.rows(browser, "Predicted values").stream()
                .map(List::getFirst)
                .toList();
    }

    @Test
    void namesEachOfSeveralLabels() {
        train(
                "`steps`: [{`derive`: {`far`: `x > 5`, `near`: `x < 2`}}], `labels`: [`far`, `near`], `validation`: {`fraction`: 0.3}");
        browser.open(service, "#/models/" + model + "@1");
        browser.sees("far, near", "auc (validation)", "auc:near");
        browser.doesNotSee("auc:near (validation)");
        browser.doesNotSee("Compare it");

        predict();
        assertThat(outputNames()).containsExactly("far", "near");
    }

    @Test
    void namesEachQuantile() {
        train("`label`: `y`, `params`: {`objective`: `reg:quantileerror`, `quantile_alpha`: [0.1, 0.9]}");
        predict();
        assertThat(outputNames()).containsExactly("Quantile 0.1", "Quantile 0.9");

        score();
        browser.sees("prediction_0 for Quantile 0.1, prediction_1 for Quantile 0.9.");
    }

    @Test
    void showsAPredictionsInterval() {
        train("`label`: `y`, `intervals`: {`coverage`: 0.8}");
        JsonNode interval = body(
                        service.send("POST", "/api/v1/models/" + model + "/predict", json("{`rows`: [{`x`: 4}]}")), 200)
                .at("/intervals/0");
        predict();
        browser.sees("Its 80% interval is from", "Compare it");
        String[] ends = browser.texts(".answer + p")
                .getFirst()
                .replaceAll(".* from |\\.$", "")
                .split(" to ", -1);
        for (int end = 0; end < 2; end++) {
            assertThat(Double.parseDouble(ends[end]))
                    .isCloseTo(interval.get(end).asDouble(), within(1e-3));
        }

        score();
        browser.sees("each row's 80% interval");
    }

    @Test
    void aRankersScoreIsNotCalledItsLabel() {
        train("`steps`: [{`derive`: {`far`: `x > 5`}}], `label`: `far`, `group`: `shop`");
        predict();
        browser.sees("Ranking score", "SHAP values");
        browser.doesNotSee("Compare it");
    }

    @Test
    void asksForNoReasonsOfAModelWithLinearLeaves() {
        ReferenceModel linear = ReferenceModel.named("linear-binary");
        String imported = service.importModel(linear.file());
        browser.open(service, "#/models/" + imported + "@1/predict");
        browser.sees("No prediction yet");
        browser.click("Predict");
        browser.sees("The prediction is");

        browser.click("Score a file");
        Browser.eventually(
                () -> assertThat(browser.all("input[type=radio]:disabled")).hasSize(2));
    }
}
