package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Running a model from the console: its versions, aliases and drift. */
class ConsoleModelsIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private static final String ROW = "{`a`: 1, `b`: 1}";

    private final TestService service = TestService.shared();

    @Test
    void triesAnImportedVersionAndRollsItBack(@TempDir Path folder) throws IOException {
        String model = service.importModel(Tables.stump(10));
        browser.open(service, "#/models");
        browser.click("Import");
        browser.fill(
                "File",
                Files.write(folder.resolve(model + ".txt"), Tables.stump(13)).toString());
        browser.click("Upload");
        browser.sees("version 2", "Imported on");

        browser.click("Aliases");
        browser.click("Move default");
        browser.click("Canary");
        browser.choose("Canary version", "2");
        browser.fill("Percent of requests", "100");
        browser.click("Save");
        browser.click("Move");
        browser.sees("Version 1, with 100% to version 2");
        assertThat(service.predict(model, ROW).path("version").asInt()).isEqualTo(2);
        browser.click("Versions");
        browser.sees("canary of default");
        browser.click("Aliases");
        eventually(() -> assertThat(browser.rows("Traffic of default"))
                .map(row -> row.subList(1, 4))
                .containsExactly(List.of("main", "0%", "0"), List.of("canary", "100%", "1")));

        browser.click("Move default");
        browser.click("Shadow");
        browser.click("Save");
        browser.click("Move");
        browser.sees("Version 1, shadowed by version 2", "Mean difference");
        browser.click("Roll back default");
        browser.click("Roll back");
        browser.click("History");
        eventually(() -> assertThat(browser.rows("History of default"))
                .map(row -> row.subList(1, 3))
                .containsExactly(
                        List.of("Version 1", "A rollback"),
                        List.of("Version 1, shadowed by version 2", "A request"),
                        List.of("Version 1, with 100% to version 2", "A request"),
                        List.of("Version 1", "The first version")));
        assertThat(service.predict(model, ROW).path("version").asInt()).isEqualTo(1);
        browser.audit().usable();

        browser.click("Drift");
        browser.sees("Nothing to compare with");
        browser.click("Versions");
        browser.click("Delete version 2");
        browser.click("Delete");
        eventually(
                () -> assertThat(browser.rows("Versions")).map(List::getFirst).containsExactly(model + "@1 shown"));
    }

    @Test
    void flagsTheFeatureThatHasDrifted() {
        String rows = Tables.prices(1000);
        String model = service.train(request(service.upload(rows), "`rounds`: 3, `params`: {`max_depth`: 1}"))
                .path("model")
                .asText();
        browser.open(service, "#/models/" + model + "/drift");
        browser.sees("Too few rows to tell");

        // Only the shop changes, which trees so small do not use.
        byte[] shifted = rows.replaceAll("(red|green|blue),\\d+,", "$1,3,").getBytes(UTF_8);
        service.send("POST", "/api/v1/models/" + model + "/predict", "text/csv", shifted)
                .statusCode(200);
        browser.choose("Traffic of", "The last day");
        browser.sees("In the last day, traffic differs from training in: shop.");
        assertThat(browser.texts(".tiles h2")).containsExactly("shop", "x", "colour", "The prediction");
        assertThat(browser.texts(".tiles .badge")).containsExactly("drifted", "stable", "stable", "stable");
        browser.audit().usable();

        browser.click("Versions");
        browser.sees("rmse: The typical error", "1 to 1 of 1");
    }
}
