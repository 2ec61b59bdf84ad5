package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** From a file to a prediction in a real browser: by mouse, by keyboard, and with text that looks like markup. */
class ConsoleIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private final TestService service = TestService.shared();

    @Test
    void uploadsTrainsAndPredicts(@TempDir Path folder) throws IOException {
        String name = freshName();
        Path file = Files.writeString(
                folder.resolve(name + ".csv"), Tables.prices(2000).replace(',', ';'));
        browser.open(service, "#/datasets");
        browser.click("Upload a file");
        browser.fill("File", file.toString());
        browser.audit().usable();
        browser.click("Upload");
        browser.sees("2,000", "The first 20 rows");
        assertThat(browser.texts("h1")).containsExactly(name);

        browser.click("Profile");
        browser.click("Profile the columns");
        browser.sees("Distinct");
        assertThat(Plots.rows(browser, "Commonest values of colour"))
                .map(List::getFirst)
                .contains("green");
        assertThat(browser.all("canvas[aria-label^=Histogram]"))
                .as("of x, shop and y")
                .hasSize(3);
        browser.audit().usable();

        browser.click("Train a model");
        browser.choose("Label", "y");
        browser.fill("Model", name);
        browser.click("shop");
        browser.fill("Rounds", "30");
        browser.click("More options");
        browser.fill("Parameter", "max_dept");
        browser.fill("Its value", "3");
        browser.click("Start");
        assertThat(browser.errorOf("Its value")).contains("max_dept", "max_depth");
        browser.audit().usable();
        browser.fill("Parameter", "max_depth");
        browser.click("Start");
        browser.sees(name + "@1 is ready to answer", "rmse (validation)");
        eventually(
                () -> assertThat(Plots.drawn(browser, "rmse by round").path(0)).hasSize(30));
        assertThat(browser.audit().errors()).containsOnly("400");
        browser.click("Log");
        eventually(() -> assertThat(browser.texts("details[open] pre"))
                .singleElement()
                .asString()
                .contains("training"));
        browser.audit().usable();

        browser.click("Try a prediction");
        browser.fill("x", "4");
        browser.fill("colour", "blue");
        browser.click("Predict");
        browser.sees("add up to the margin");
        double expected = service.predict(name, "{`x`: 4, `colour`: `blue`}")
                .at("/predictions/0")
                .asDouble();
        assertThat(Double.parseDouble(browser.texts("output").getFirst()))
                .isCloseTo(expected, within(1e-4))
                .isCloseTo(24, within(0.5));
        assertThat(Plots.rows(browser, "SHAP values")).map(List::getFirst).containsExactly("colour", "x");
        assertThat(Plots.drawn(browser, "SHAP values").path(0))
                .map(size -> size.asDouble() > 0)
                .containsExactly(true, false);
        browser.audit().usable();
    }

    @Test
    void followsAJobAsItRunsAndCancelsIt() {
        String job = service.submit(request(service.upload(Tables.prices(2000)), "`rounds`: 100000"));
        try {
            browser.open(service, "#" + job.substring("/api/v1".length()));
            browser.sees("running", "Learning curve");
            String drawn = "chart.data.datasets[0].data.length";
            int rounds = Plots.ask(browser, "rmse by round", drawn).asInt();
            eventually(
                    () -> assertThat(Plots.ask(browser, "rmse by round", drawn).asInt())
                            .isGreaterThan(rounds));
            assertThat(Double.parseDouble(browser.all("progress").getFirst().getDomProperty("value")))
                    .isStrictlyBetween(0.0, 1.0);
            browser.click("Cancel");
            browser.click("Cancel the job");
            browser.sees("The job was cancelled.");
            assertThat(service.awaitEnd(job).path("state").asText()).isEqualTo("cancelled");
        } finally {
            service.send("POST", job + "/cancel", "");
        }
    }

    @Test
    void worksByKeyboardAlone() {
        String name = service.upload(Tables.prices(500));
        browser.open(service, "#/datasets/" + name);
        browser.sees("The first 20 rows");
        browser.tabTo("Delete");
        browser.press(Keys.ENTER);
        eventually(() -> assertThat(browser.focused()).isEqualTo("Close"));
        browser.press(Keys.ESCAPE);
        eventually(() -> assertThat(browser.focused()).isEqualTo("Delete"));

        browser.tabTo("Train a model");
        browser.press(Keys.ENTER);
        browser.sees("Algorithm");
        browser.tabTo("Label");
        browser.press("y", Keys.TAB, name, Keys.ENTER);
        browser.sees("is ready to answer");
        browser.tabTo("Try a prediction");
        browser.press(Keys.ENTER);
        browser.sees("No prediction yet");
        browser.tabTo("x double");
        browser.press("7", Keys.TAB, "green", Keys.ENTER);
        browser.sees("add up to the margin");
        assertThat(Double.parseDouble(browser.texts("output").getFirst())).isCloseTo(17, within(0.5));
        assertThat(browser.focused()).isEqualTo("colour string");
    }

    @Test
    void showsTextAsTextAndLargeIntegersExactly() {
        String column = "<img src=x onerror=alert(1)>";
        String yes = "<script>alert(2)</script>";
        String no = "&lt;b&gt;  it's";
        // A double holds the second of these, and would round the first to it.
        String rows = "9007199254740993,%s,1,%s\n9007199254740992,%s,1,%s\n".formatted(column, yes, column, no);
        String dataset = service.upload("__proto__," + column + ",constructor,y\n" + rows.repeat(50));
        JsonNode result = service.train(
                request(dataset, "`categorical`: [`__proto__`], `rounds`: 9, `tags`: {`<i>`: `" + yes + "`}"));

        browser.open(service, "#/datasets/" + dataset);
        browser.sees("The first 20 rows");
        assertThat(browser.texts("thead bdi")).containsExactly("__proto__", column, "constructor", "y");
        assertThat(browser.texts("tbody bdi"))
                .startsWith("9007199254740993", column, "1", yes, "9007199254740992", column, "1", no);
        browser.click("Profile");
        browser.click("Profile the columns");
        browser.sees("Distinct", "9007199254740993");
        assertThat(Plots.rows(browser, "Commonest values of y"))
                .map(List::getFirst)
                .containsExactlyInAnyOrder(yes, no);
        browser.click("Jobs");
        browser.sees("<i>: " + yes);
        browser.audit().usable();
        browser.open(service, "#/jobs/" + URLEncoder.encode(yes, UTF_8));
        eventually(() -> assertThat(browser.texts("[role=alert]"))
                .singleElement()
                .asString()
                .contains(yes));
        assertThat(browser.texts("h1")).containsExactly("Not found");
        browser.doesNotSee("GET /api");
        assertThat(browser.audit().errors()).containsExactly("404");

        browser.open(service, "#/models/" + result.path("model").asText() + "/predict");
        browser.sees("This is row 1");
        for (String label : List.of(yes, no)) {
            browser.click(label.equals(yes) ? "Predict" : "Next row");
            eventually(() -> assertThat(browser.texts("output")).containsExactly(label));
            browser.sees("add up to the margin");
        }
        assertThat(Plots.rows(browser, "SHAP values")).map(List::getFirst).contains("__proto__", column);
        assertThat(browser.all("main :is(img, script, b, i)")).isEmpty();
    }

    @Test
    void servesOnlyItsOwnFilesAndForbidsAllElse() {
        assertThat(service.get("/").statusCode(200).extract().header("Content-Security-Policy"))
                .contains("default-src 'none'", "require-trusted-types-for 'script'")
                .doesNotContain("unsafe");
        for (String path :
                List.of("/console/none.js", "/console/tsconfig.json", "/console/../api/ConsoleFiles.class")) {
            problem(service.get(path), 404, "not_found");
        }
        browser.open(service, "#/nowhere");
        browser.sees("No such page");
        assertThatThrownBy(() -> browser.driver().executeScript("document.body.innerHTML = '<b>'"))
                .hasMessageContaining("TrustedHTML");
        assertThat(browser.audit().errors()).singleElement().asString().contains("TrustedHTML");
    }
}
