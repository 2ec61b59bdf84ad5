package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** A live model in the console: its log, its real accuracy, a canary with a rule, and its drift. */
class ConsoleRolloutIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    /** Orders with gaps in a number and in a string. */
    static final String ORDERS = IntStream.range(0, 300)
            .mapToObj(i -> "o%d,%s,%s,%d"
                    .formatted(
                            i,
                            i % 11 == 0 ? "" : i % 10,
                            i % 13 == 0 ? "" : Tables.COLOURS.get(i % 3),
                            i % 10 + 10 * (i % 3)))
            .collect(Collectors.joining("\n", "order,x,colour,y\n", "\n"));

    /** Drops a file with the given text on the page, since WebDriver cannot drag from the desktop. */
    private static final String DROP = """
            const transfer = new DataTransfer();
            transfer.items.add(new File([arguments[0]], 'outcomes.csv'));
            document.querySelector('h1').dispatchEvent(new DragEvent('drop', { dataTransfer: transfer, bubbles: true, cancelable: true }));""";

    private final TestService service = TestService.shared();

    private String train(String dataset, String more) {
        return service.train(request(dataset, "`features`: [`x`, `colour`], " + more))
                .path("model")
                .asText();
    }

    private void predict(String model, String csv) {
        service.send("POST", "/api/v1/models/" + model + "/predict", "text/csv", csv.getBytes(UTF_8))
                .statusCode(200);
    }

    @Test
    void logsLabelsAndJudgesACanary(@TempDir Path folder) throws IOException {
        String dataset = service.upload(ORDERS);
        String model = train(dataset, "`rounds`: 10");
        train(dataset, "`rounds`: 1, `model`: `" + model + "`");
        String alias = "/api/v1/models/" + model + "/aliases/default";
        browser.open(service, "#/models/" + model + "/aliases");

        startsTheLog(model);
        sendsLabels(alias, dataset, folder);
        setsARule(model, alias);
        changesAndDeletesTheLog(model, alias);
    }

    private void startsTheLog(String model) {
        browser.click("Start a log of default");
        browser.fill("Id column", "order");
        browser.fill("Label column", "_y");
        browser.click("Start the log");
        assertThat(browser.errorOf("Label column")).contains("cannot start with '_'");
        assertThat(browser.audit().errors()).containsExactly("400");
        browser.screenshot("log-start-error");
        browser.fill("Label column", "y");
        browser.click("Start the log");
        browser.sees("It logs 100% of the requests", "No labelled predictions yet");
        browser.screenshot("log-empty");
        predict(model, ORDERS);
    }

    private void sendsLabels(String alias, String dataset, Path folder) throws IOException {
        browser.driver().executeScript(DROP, "order,outcome\no1,11\no2,22\n");
        browser.click("Send");
        assertThat(browser.errorOf("Column of the labels")).contains("outcome");
        browser.screenshot("labels-error");
        browser.fill("Column of the labels", "outcome");
        browser.fill(
                "File",
                Files.writeString(folder.resolve("bad.csv"), "order,outcome\no1,much\n")
                        .toString());
        browser.click("Send");
        assertThat(browser.errorOf("File")).contains("much");
        assertThat(browser.audit().errors()).containsExactly("400", "400");
        browser.fill(
                "File",
                Files.writeString(folder.resolve("good.csv"), "order,outcome\no1,11\no2,22\n")
                        .toString());
        browser.click("Send");
        browser.sees("Stored 2 labels.");

        browser.click("Send labels");
        browser.sees("The log has 2 labels.");
        browser.click("A dataset");
        browser.choose("Dataset", dataset);
        browser.click("Send");
        browser.sees("Stored 300 labels.");
        browser.choose("Measure by", "Move of the alias");
        browser.sees("The latest move with labels");
        double rmse = body(service.get(alias + "/metrics"), 200)
                .at("/items/0/versions/0/metrics/rmse")
                .asDouble();
        eventually(() -> assertThat(browser.rows("Latest metrics"))
                .map(row -> row.subList(1, 3))
                .startsWith(List.of("main", "300")));
        browser.click("As a table: Real rmse");
        eventually(() -> assertThat(browser.rows("Real rmse"))
                .singleElement()
                .satisfies(row -> assertThat(Double.parseDouble(row.getLast())).isBetween(0.99 * rmse, 1.01 * rmse)));
        browser.audit().usable();
        browser.screenshot("log-accuracy");
        browser.click("Rows");
        browser.click("Next");
        browser.sees("26 to 50 of 300");
        browser.screenshot("log-rows");
    }

    private void setsARule(String model, String alias) {
        browser.click(model + "@default");
        browser.click("Add an alias");
        browser.fill("Alias", "default");
        browser.choose("Version", "2");
        browser.click("Save");
        browser.sees("The alias default exists. Move it?");
        assertThat(browser.texts("dialog dd")).startsWith("Version 1").endsWith("Version 2");
        browser.screenshot("alias-exists");
        browser.click("Close");
        browser.click("Close");
        assertThat(body(service.get(alias), 200).path("version").asInt()).isEqualTo(1);

        browser.click("Move default");
        browser.click("Canary");
        browser.fill("Percent of requests", "50");
        browser.click("Let a rule decide");
        browser.choose("Metric", "mae");
        browser.fill("More errors, in %", "7");
        browser.click("As curl or Python");
        browser.sees("\"maxErrorIncrease\": 0.07");
        browser.screenshot("alias-rule-form");
        browser.click("Save");
        browser.click("Move");
        browser.sees("The rule is waiting for more evidence on: failed requests, mae.");
        JsonNode rule = body(service.get(alias), 200).at("/canary/rule");
        assertThat(rule.path("maxErrorIncrease").asDouble()).isEqualTo(0.07);

        List<String> orders =
                ORDERS.lines().skip(1).map(row -> "order,x,colour,y\n" + row).toList();
        orders.subList(0, 40).forEach(order -> predict(model, order));
        eventually(() -> assertThat(browser.rows("Checks of default"))
                .map(List::getLast)
                .first()
                .asString()
                .matches("The canary is between [\\d.]+% better and [\\d.]+% worse\\."));
        browser.audit().usable();
        browser.screenshot("alias-rule");
        browser.click("Roll back default");
        browser.sees("The canary of version 2 ends, and its rule with it.");
        browser.click("Close");

        orders.subList(40, 300).forEach(order -> predict(model, order));
        service.send("POST", alias + "/log/flush", "").statusCode(200);
        browser.driver().navigate().refresh();
        browser.sees("The canary's rule has decided. Rolled back version 2: mae is");
        browser.screenshot("alias-decided");
    }

    private void changesAndDeletesTheLog(String model, String alias) {
        // The same figures an hour earlier, so that there is a line to draw.
        service.sql(
                "INSERT INTO log_metrics SELECT log_id, span, period_key - 3600000,"
                        + " replace(document, CAST(period_key AS TEXT), CAST(period_key - 3600000 AS TEXT)) FROM log_metrics m"
                        + " WHERE log_id IN (SELECT id FROM prediction_logs WHERE model = '" + model
                        + "') AND span = 'HOUR'"
                        + " AND period_key = (SELECT min(period_key) FROM log_metrics WHERE log_id = m.log_id AND span = m.span)");
        browser.click("Log and accuracy of default");
        browser.click("As a table: Real mae");
        eventually(() -> assertThat(browser.rows("Real mae"))
                .hasSizeGreaterThanOrEqualTo(4)
                .map(List::getFirst)
                .containsOnly("Version 1", "Version 2 as canary"));
        browser.screenshot("log-two-versions");
        browser.click("Change");
        browser.fill("Days to keep", "7");
        browser.click("Save");
        browser.sees("Of the log's 600 rows and 300 labels");
        browser.click("Shorten");
        browser.sees("keeps rows for 7 days");
        browser.click("Pause");
        browser.click("Pause");
        browser.sees("It is paused");
        assertThat(body(service.get(alias + "/log"), 200).path("percent").asInt())
                .isZero();
        browser.click("Resume");
        browser.click("Resume");
        browser.sees("It logs 100%");
        browser.click("Delete");
        browser.sees(
                "Its 600 rows, its 300 labels, all its metrics and the dataset " + model + "-default-log are lost");
        browser.click("Delete");
        browser.sees("Start a prediction log");
        service.get(alias + "/log").statusCode(404);
    }

    @Test
    void givesAnImportedModelABaseline() {
        String model = service.importModel(Tables.stump(10));
        String rows = service.upload("a,b\n" + "1,2\n9,3\n".repeat(200));
        String other = service.upload("c\n1\n");
        browser.open(service, "#/models/" + model + "/drift");
        browser.sees("Nothing to compare with");
        browser.screenshot("drift-empty");
        browser.click("Set a baseline");
        browser.choose("Dataset", other);
        browser.click("Make the baseline");
        assertThat(browser.errorOf("Dataset")).contains("'a'");
        assertThat(browser.audit().errors()).containsExactly("400");
        browser.choose("Dataset", rows);
        browser.click("Make the baseline");
        browser.sees("Too few rows to tell", "The baseline is from " + rows);
        browser.screenshot("drift-baseline");

        predict(model, "a,b\n" + "100,2\n100,3\n".repeat(300));
        eventually(() -> assertThat(body(service.get("/api/v1/summary"), 200)
                        .path("drifting")
                        .findValuesAsText("model"))
                .contains(model));
        browser.click("Home");
        eventually(() -> assertThat(browser.rows("Drifting"))
                .map(row -> row.subList(0, 2))
                .contains(List.of(model + "@1", "a")));
        browser.audit().usable();
        browser.screenshot("home-drifting");
        browser.click(model + "@1");
        browser.click("Remove the baseline");
        browser.click("Remove");
        browser.sees("Nothing to compare with");
    }

    @Test
    void movesAnAliasToOtherInputsOnlyWhenToldTo() {
        String model = service.importModel(Tables.stump(10));
        service.importVersion(model, Tables.wideStump(3)).statusCode(201);
        browser.open(service, "#/models/" + model + "/aliases");
        browser.click("Move default");
        browser.choose("Version", "3");
        browser.click("Save");
        assertThat(browser.errorOf("Version")).isEqualTo(model + " has no version 3.");
        assertThat(browser.audit().errors()).containsExactly("404");
        browser.click("Version");
        eventually(() -> assertThat(browser.texts("[role=option] bdi")).containsExactly("2", "1"));
        browser.press(Keys.ARROW_DOWN, Keys.ENTER);
        browser.click("Save");
        browser.click("Move");
        assertThat(browser.errorOf("Allow new inputs"))
                .startsWith("Cannot move 'default' to version 2.")
                .endsWith("If they do, tick “Allow new inputs”.");
        assertThat(browser.audit().errors()).containsExactly("409");
        browser.screenshot("alias-error");
        browser.click("Allow new inputs");
        browser.click("Save");
        browser.click("Move");
        browser.sees("Version 2, since");

        browser.click("Delete default");
        browser.sees("Callers that name " + model + " or " + model + "@default get errors");
        browser.click("Delete");
        browser.sees("No aliases");
    }
}
