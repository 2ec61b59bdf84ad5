package dev.coppice.service.console;

import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The training form's other algorithms, options and runs, and the pages of their results. */
class ConsoleTrainingIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private final TestService service = TestService.shared();
    private final String model = freshName();

    /** The form asks the service while it is typed in, so half a word may be refused. */
    @AfterEach
    void onlyRefusalsWereLogged() {
        assertThat(browser.audit().errors()).isSubsetOf("400");
    }

    @Test
    void leadsToTheReadingOfTheDatasetThatIsInDoubt() {
        String clear = service.upload("size,y\n1.5,1\n2.5,2\n");
        String doubt = service.upload("size;y\n12.500;1\n13.250;2\n");
        browser.open(service, "#/datasets/" + clear);
        browser.click("Train a model");
        browser.choose("Label", "y");
        browser.click("More options");
        browser.choose("Test dataset", doubt);
        assertThat(browser.errorOf("Test dataset")).contains("in doubt");
        browser.click("Correct the reading");
        browser.sees(doubt, "2 columns between semicolons");
        browser.doesNotSee(clear);
    }

    @Test
    void registersFilesAndGrowsAForestWithOptions() throws IOException {
        String rows = Tables.csv(400, (x, _, _) -> x > 5 ? "high" : "low");
        Path file = Files.writeString(service.files().resolve(model + ".csv"), rows.substring(rows.indexOf('\n') + 1));
        browser.open(service, "#/datasets");
        browser.click("Register files");
        browser.fill("Name", model);
        browser.fill("URIs", "rows.csv");
        browser.click("Register");
        assertThat(browser.errorOf("URIs")).contains("it is not a URI");
        browser.fill("URIs", file.toUri().toString());
        browser.click("CSV options");
        browser.choose("First row", "Values");
        browser.fill("Column names", "x, colour, shop, y");
        browser.click("Register");
        browser.sees("400", "The first 20 rows");

        browser.click("Train a model");
        browser.choose("Label", "y");
        browser.fill("Model", model);
        browser.click("colour");
        browser.click("Random forest");
        browser.fill("Trees", "8");
        browser.click("More options");
        browser.choose("Validate on", "Rows that match");
        browser.fill("Condition", "shop < 5");
        browser.fill("Positive class", "high");
        browser.choose("Weights of the classes", "One by one");
        browser.fill("Class", "low");
        browser.fill("Its weight", "-2");
        assertThat(browser.errorOf("Its weight")).isEqualTo("“Weights by class: low” must be a number above 0.");
        browser.fill("Its weight", "2.5");
        browser.fill("Promote to the alias", "staging");
        browser.fill("If no worse in", "auc");
        browser.click("Start");
        browser.sees("The alias staging now points at it", "Confusion matrix", "Thresholds");

        JsonNode job = service.awaitEnd(browser.job());
        assertThat(job.path("request")).isEqualTo(Json.read(json("""
                {`type`: `train`, `dataset`: `%s`, `model`: `%s`, `label`: `y`, `exclude`: [`colour`],
                 `algorithm`: `randomForest`, `params`: {`trees`: 8}, `validation`: {`where`: `shop < 5`},
                 `positiveClass`: `high`, `classWeights`: {`low`: 2.5},
                 `promote`: {`alias`: `staging`, `metric`: `auc`}}""".formatted(model, model)), JsonNode.class));
        assertThat(browser.rows("Confusion matrix").stream().map(row -> row.subList(1, 3)))
                .containsExactlyElementsOf(job.at("/result/classification/validation/confusion")
                        .valueStream()
                        .map(row -> List.of(
                                "" + row.path(0).asInt(), "" + row.path(1).asInt()))
                        .toList());
        assertThat(Plots.rows(browser, "Importance by gain")).containsExactly(List.of("x", "100%"));
        assertThat(Plots.drawn(browser, "Importance by SHAP value").at("/0/0").asDouble())
                .isEqualTo(job.at("/result/importance/0/meanAbsShap").asDouble());
        browser.audit().usable();
    }

    @Test
    void clustersRowsAndPlacesOne() {
        browser.open(service, "#/train/" + service.upload("x\n1\n2\n3\n100\n"));
        browser.click("k-means");
        browser.fill("Model", model);
        browser.fill("Clusters", "2");
        browser.click("Start");
        browser.sees("Cluster sizes");

        assertThat(Plots.rows(browser, "Cluster sizes"))
                .containsExactly(List.of("Cluster 0", "3"), List.of("Cluster 1", "1"));
        browser.click("Try a prediction");
        browser.fill("x", "many");
        browser.click("Predict");
        assertThat(browser.errorOf("x"))
                .isEqualTo("Cannot read 'x': 'many' is not a number. Correct it, or leave it empty.");
        browser.fill("x", "90");
        browser.click("Predict");
        browser.sees("distance from the nearest centres");
        assertThat(Plots.rows(browser, "Distances"))
                .containsExactly(List.of("Cluster 1", "10"), List.of("Cluster 0", "88"));
    }

    @Test
    void tunesAndRanksTheTrials() {
        beginBoosting();
        browser.click("Tune");
        browser.fill("Metric", "mae");
        browser.fill("Parameter to tune", "max_depth");
        browser.fill("Values to try", "1, 2, 4");
        browser.click("Start");
        browser.sees("a lower mae is better", "The space has only 3 combinations", "Best score so far");

        JsonNode trials = service.awaitEnd(browser.job()).at("/result/leaderboard");
        assertThat(browser.rows("Leaderboard")).zipSatisfy(trials.valueStream().toList(), (row, trial) -> {
            assertThat(row.get(1)).isEqualTo(trial.path("state").asText());
            assertThat(Double.parseDouble(row.get(2)))
                    .isCloseTo(trial.path("score").asDouble(), within(1e-3));
            assertThat(row.get(4)).isEqualTo(trial.at("/params/max_depth").asText());
        });
    }

    @Test
    void sweepsAndPlotsEverySample() {
        beginBoosting();
        // A sweep refuses both, so the form must leave out what it has hidden.
        browser.click("More options");
        browser.fill("Workers", "2");
        browser.fill("Promote to the alias", "default");
        browser.click("Size a pool");
        browser.fill("Samples of each", "2");
        browser.click("Start");
        browser.sees("Strong scaling on the");

        assertThat(browser.rows("Mean times")).map(List::getFirst).containsExactly("1", "2");
        for (String part : List.of("Load", "Fit", "Predict", "Total")) {
            assertThat(Plots.drawn(browser, part + " time").path(0))
                    .as("2 samples at 2 sizes")
                    .hasSize(4);
        }
        browser.audit().usable();
        browser.click("Download the samples");
        String job = browser.job();
        byte[] samples = service.get(job + "/samples").extract().asByteArray();
        assertThat(browser.downloaded(job.replace("/api/v1/jobs/", "sweep-") + ".csv"))
                .hasBinaryContent(samples);
    }

    @Test
    void showsAComparisonOfVersions() {
        String imported = service.importModel(Tables.stump(10));
        service.importVersion(imported, Tables.stump(11)).statusCode(201);
        String dataset = service.upload("a,b,shop,y\n" + "1,0,north,10\n1,0,,10\n".repeat(20));
        String job = service.submit(TestService.json(
                "{`type`: `evaluate`, `dataset`: `%s`, `models`: [`%s@1`, `%s@2`], `label`: `y`, `segments`: [`shop`]}"
                        .formatted(dataset, imported, imported)));
        service.awaitEnd(job);

        browser.open(service, job.replace("/api/v1", "#"));

        browser.sees("Against y in 40 rows", "+1 (+1 to +1)", "north", "missing");
        browser.sees(imported + "@1 is better than " + imported + "@2 by rmse.");
        browser.audit().usable();

        browser.open(service, "#/score?model=" + imported + "&dataset=" + service.upload("b\n1\n"));
        browser.sees("Columns to keep");
        browser.click("Score");
        assertThat(browser.errorOf("Dataset")).startsWith("The model needs the column 'a', which these rows lack.");
    }

    private void beginBoosting() {
        browser.open(service, "#/train/" + service.upload(Tables.prices(300)));
        browser.choose("Label", "y");
        browser.fill("Model", model);
        browser.fill("Rounds", "5");
    }
}
