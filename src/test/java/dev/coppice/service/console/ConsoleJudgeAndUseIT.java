package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** From trained versions to a verdict, and to predictions in a file, with no JSON typed. */
class ConsoleJudgeAndUseIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private static final String DROP = """
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([arguments[1]], arguments[0]));
            document.querySelector('h1').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));""";

    private final TestService service = TestService.shared();

    /** The colour says more than x does. Some of each are missing. */
    private static String table(int rows) {
        return Tables.csv(
                        rows,
                        (x, colour, noise) ->
                                x / 4 + (colour.equals("red") ? 3 : 0) + noise.nextGaussian() > 2.5 ? "yes" : "no")
                .replaceAll("(?m)^\\d\\.\\d7,", ",")
                .replace("green,3,", ",3,");
    }

    private JsonNode shownJob() {
        return body(service.get(browser.job()), 200);
    }

    private JsonNode answer(String model, String route, String csv) {
        return body(
                service.send("POST", "/api/v1/models/" + model + "/" + route, "text/csv", csv.getBytes(UTF_8)), 200);
    }

    @Test
    void comparesTwoVersionsAndScoresAFileWithTheBetter(@TempDir Path folder) throws IOException {
        String csv = table(900);
        String dataset = service.upload(csv);
        String model = "judged-" + dataset;
        String train = "{`type`: `train`, `dataset`: `%s`, `model`: `%s`, `label`: `y`, `rounds`: 6, %s}";
        service.train(json(train.formatted(
                dataset,
                model,
                "`features`: [`x`], `validation`: {`fraction`: 0.4, `output`: {`dataset`: `" + model + "-held`}}")));
        String second = service.submit(json(train.formatted(dataset, model, "`validation`: {`fraction`: 0.4}")));

        browser.open(service, "#" + second.substring("/api/v1".length()));
        browser.sees("is ready to answer", "Always saying 50% gives 0.693. Lower is better.");
        browser.click("Compare it");
        compare(model);

        browser.click(model + "@2");
        browser.click("Score a file");
        score(model, folder);

        browser.open(service, "#/models/" + model + "@2/predict");
        predict(model + "@2", dataset, csv);
    }

    private void compare(String model) {
        assertThat(browser.field("Version A").getDomProperty("value")).isEqualTo(model + "@2");
        browser.choose("Version B", model + "@1");
        eventually(() ->
                assertThat(browser.field("Dataset").getDomProperty("value")).isEqualTo(model + "-held"));
        browser.choose("Version B", model + "@9");
        browser.click("Compare");
        assertThat(browser.errorOf("Version B")).contains("9");
        assertThat(browser.audit().errors()).containsExactly("400");
        browser.screenshot("compare-error");
        browser.choose("Version B", model + "@1");
        // The last of that name is the segment.
        browser.click("colour");
        browser.audit().usable();
        browser.field("Dataset").sendKeys(Keys.ENTER);
        browser.sees(
                model + "@2 is better than " + model + "@1 by logloss.", "unlikely to be chance", "colour: missing");

        JsonNode job = shownJob();
        JsonNode versions = job.at("/result/versions");
        assertThat(versions.at("/1/differences/logloss/low").asDouble()).isPositive();
        assertThat(browser.rows("Metrics").getFirst().getLast()).startsWith("worse");
        for (int i = 0; i < 2; i++) {
            JsonNode version = versions.get(i);
            JsonNode curve = version.at("/roc/0/points");
            assertThat(Plots.drawn(browser, "ROC curve").get(i).findValues("x").stream()
                            .skip(1)
                            .map(JsonNode::asDouble))
                    .containsExactlyElementsOf(doubles(curve, "falsePositiveRate"));
            assertThat(doubles(Plots.drawn(browser, "Precision and recall").get(i), "y"))
                    .endsWith(doubles(curve, "precision").toArray(Double[]::new));
            assertThat(doubles(Plots.drawn(browser, "Calibration").get(i), "y"))
                    .isEqualTo(doubles(version.at("/calibration/bins"), "observed"));
        }
        assertThat(numbers(Plots.drawn(browser, "Importance by SHAP value").get(0))[0])
                .isEqualTo(versions.at("/0/shap/features/0/meanAbs").asDouble());
        assertThat(Plots.rows(browser, "SHAP summary of " + model + "@2"))
                .filteredOn(row -> row.get(1).equals("red"))
                .singleElement()
                .satisfies(row -> assertThat(Double.parseDouble(row.getLast())).isPositive());
        assertThat(Plots.rows(browser, "Partial dependence on colour, by category"))
                .map(List::getFirst)
                .containsExactlyInAnyOrderElementsOf(Tables.COLOURS);
        assertThat(Plots.drawn(browser, "Partial dependence on x")).hasSize(2);
        browser.audit().usable();
        browser.screenshot("compared");

        browser.click("Run again");
        browser.sees("Filled in from");
        browser.click("Compare");
        browser.sees("Which is better");
        assertThat(shownJob().path("request")).isEqualTo(job.path("request"));
    }

    private static List<Double> doubles(JsonNode points, String field) {
        return points.findValues(field).stream().map(JsonNode::asDouble).toList();
    }

    private void score(String model, Path folder) throws IOException {
        String name = model + "-new";
        String rows = table(40).replaceAll(",(yes|no)\n", ",=2+2\n").replace(",y\n", ",note\n");
        browser.field("Or a file")
                .sendKeys(Files.writeString(folder.resolve("empty.csv"), "").toString());
        assertThat(browser.errorOf("Or a file")).isEqualTo("empty.csv is empty.");
        browser.driver().executeScript(DROP, name + ".csv", rows);
        browser.sees("is now the dataset " + name + ", with 40 rows");
        browser.click("shop");
        browser.fill("Reasons for a row", "2");
        browser.driver().navigate().refresh();
        browser.click("As curl or Python");
        browser.sees("keep=[\"x\", \"colour\", \"note\"]", "explain={\"top\": 2}", "dataset=\"" + name + "\"");
        browser.audit().usable();
        browser.screenshot("score");
        browser.field("Reasons for a row").sendKeys(Keys.ENTER);

        browser.sees("These are the first 10 of 40 rows", "reason_2_shap", "prediction is the probability of yes");
        browser.click("Download CSV");
        List<NamedCsvRecord> saved;
        try (var reader = CsvReader.builder().ofNamedCsvRecord(browser.downloaded(name + "-scored.csv"))) {
            saved = reader.stream().toList();
        }
        assertThat(saved.stream()
                        .mapToDouble(row -> Double.parseDouble(row.getField("prediction")))
                        .toArray())
                .containsExactly(numbers(answer(model + "@2", "predict", rows).path("predictions")), within(1e-6));
        JsonNode explained = answer(model + "@2", "explain", rows);
        List<String> features =
                explained.path("features").valueStream().map(JsonNode::asText).toList();
        for (int i = 0; i < saved.size(); i++) {
            NamedCsvRecord row = saved.get(i);
            assertThat(Double.parseDouble(row.getField("reason_1_shap")))
                    .isCloseTo(
                            numbers(explained.path("contributions").get(i))[features.indexOf(row.getField("reason_1"))],
                            within(1e-6));
            assertThat(row.getField("note")).isEqualTo("'=2+2");
        }
        browser.click("Download Parquet");
        assertThat(browser.downloaded(name + "-scored.parquet"))
                .hasBinaryContent(service.get("/api/v1/datasets/" + name + "-scored/content?format=parquet")
                        .extract()
                        .asByteArray());

        browser.audit().usable();
        browser.screenshot("scored");

        String first = shownJob().path("id").asText();
        browser.click("Run again");
        browser.sees("Filled in from");
        browser.click("No reasons");
        browser.click("Score");
        browser.sees("Replace the dataset " + name + "-scored?");
        browser.click("Replace");
        browser.sees("These are the first 10 of 40 rows");
        eventually(() -> assertThat(browser.texts("[aria-label='First rows'] thead bdi"))
                .containsExactly("prediction", "x", "colour", "note"));
        browser.open(service, "#/jobs/" + first);
        browser.sees("no longer holds this job's rows");

        browser.open(service, "#/datasets/" + name);
        browser.click("Download");
        browser.click("Download CSV");
        assertThat(Files.readAllLines(browser.downloaded(name + ".csv")))
                .hasSize(41)
                .first()
                .asString()
                .contains("colour");
    }

    private void predict(String version, String dataset, String csv) {
        String[] second = csv.lines().skip(2).findFirst().orElseThrow().split(",", -1);
        browser.sees("This is row 1 of " + dataset);
        browser.fill("shop", "11");
        browser.click("Next row");
        browser.click("Take it");
        browser.sees("This is row 2 of " + dataset + ", in which y is " + second[3], "add up to the margin");
        assertThat(browser.field("x").getDomProperty("value")).isEqualTo(second[0]);
        assertThat(browser.texts("output"))
                .containsExactly(answer(version, "predict", csv).at("/labels/1").asText());
        browser.screenshot("predict");

        service.send("DELETE", "/api/v1/datasets/" + dataset, "").statusCode(204);
        browser.driver().navigate().refresh();
        browser.sees("on which this version was trained, is gone");
        assertThat(browser.field("x").getDomProperty("value")).isEqualTo(second[0]);
        browser.click("Predict");
        browser.sees("add up to the margin");

        browser.click("Export");
        browser.click("ONNX");
        browser.screenshot("export");
        browser.click("Download");
        assertThat(browser.downloaded(version.replace('@', '-') + ".onnx"))
                .hasBinaryContent(service.get("/api/v1/models/" + version + "/export?format=onnx")
                        .extract()
                        .asByteArray());
    }

    @Test
    void judgesARegressionAloneAndShowsItsNewBaseline() {
        String dataset = service.upload(Tables.prices(300));
        String model =
                service.train(request(dataset, "`rounds`: 3")).path("model").asText();
        browser.open(service, "#/compare?models=" + model + "&dataset=" + dataset);
        browser.sees("trained on a dataset of this name");
        browser.click("Compare");
        browser.sees("trained on this dataset", "Spread of the residuals");
        assertThat(doubles(Plots.drawn(browser, "Residuals by prediction").get(0), "y"))
                .isNotEmpty()
                .isEqualTo(doubles(shownJob().at("/result/versions/0/residuals/byPrediction"), "residual"));

        String baseline =
                service.submit(json("{`type`: `baseline`, `dataset`: `%s`, `model`: `%s`}".formatted(dataset, model)));
        browser.open(service, "#" + baseline.substring("/api/v1".length()));
        browser.sees("The traffic of " + model + "@1 is now compared with the rows of " + dataset, "300");
    }

    @Test
    void pagesTheVersions() {
        String model = service.importModel(Tables.stump(0));
        for (int i = 1; i < 27; i++) {
            service.importVersion(model, Tables.stump(i)).statusCode(201);
        }
        browser.open(service, "#/models/" + model + "@27/versions");
        browser.sees("1 to 25 of 27");
        browser.click("Next");
        eventually(() ->
                assertThat(browser.rows("Versions")).map(List::getFirst).containsExactly(model + "@2", model + "@1"));
        browser.click("Compare version 2 with version 27");
        assertThat(browser.field("Version B").getDomProperty("value")).isEqualTo(model + "@27");
    }
}
