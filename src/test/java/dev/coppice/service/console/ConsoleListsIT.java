package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** A list and a picker of 10,000 datasets. */
class ConsoleListsIT {
    private static final String NUMBERS =
            "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 10000) ";

    @RegisterExtension
    static final Browser browser = new Browser();

    @Test
    void searchesSortsFiltersAndPagesWithoutReadingThemAll(@TempDir Path folder) {
        try (TestService service = new TestService(folder, Map.of())) {
            String newest = service.upload(Tables.prices(10));
            service.sql(NUMBERS + "INSERT INTO snapshots (id, document, created_at, origin)"
                    + " SELECT i, document, created_at - i, origin FROM n, snapshots WHERE id = 1");
            service.sql(NUMBERS + "INSERT INTO lineage_artifacts (kind, name, version, state, origin, created_at)"
                    + " SELECT kind, 'trips-' || i, i, state, CASE i % 1000 WHEN 0 THEN 'JOB' ELSE origin END,"
                    + " created_at - i FROM n, lineage_artifacts WHERE version = 1");
            service.sql(NUMBERS + "INSERT INTO datasets SELECT 'trips-' || i, i FROM n");
            assertThat(body(service.get("/api/v1/datasets?name=trips-7"), 200)
                            .path("total")
                            .asInt())
                    .isOne();

            browser.open(service, "#/datasets");
            shows("1 to 25 of 10,000", newest);
            browser.audit().usable();
            browser.screenshot("datasets-full");
            browser.click("Next");
            shows("26 to 50 of 10,000", "trips-26");
            assertThat(browser.focused()).isEqualTo("Next");
            browser.press(Keys.ENTER);
            shows("51 to 75 of 10,000", "trips-51");
            browser.click("trips-51");
            browser.driver().navigate().back();
            browser.click("Previous");
            shows("26 to 50 of 10,000", "trips-26");

            browser.fill("Search", "PS-77");
            shows("1 to 25 of 111", "trips-77");
            browser.click("Name");
            browser.click("Name");
            shows("1 to 25 of 111", "trips-7799");
            assertThat(browser.driver().getCurrentUrl()).endsWith("#/datasets?q=PS-77&sort=-name");
            browser.driver().navigate().refresh();
            shows("1 to 25 of 111", "trips-7799");
            browser.choose("Origin", "Written by a job");
            browser.sees("Nothing matches");
            browser.click("Clear the filters");
            browser.choose("Origin", "Written by a job");
            shows("1 to 10 of 10", "trips-1000");
            browser.open(service, "#/datasets?sort=colour");
            browser.sees("'sort' must be");
            assertThat(browser.audit().errors()).containsExactly("400");

            picks();
            assertThat(browser.audit().requests()).noneMatch(url -> url.contains("limit=1000"));
            browser.open(service, "#/nowhere");
            browser.driver().navigate().refresh();
            browser.sees("No such page");
        }
    }

    private static void picks() {
        browser.driver().executeScript("""
                const ui = (name) => import(`${location.origin}/console/ui/${name}.js`);
                const [{ picker }, { field }, { openDialog }] = await Promise.all(['picker', 'fields', 'dialog'].map(ui));
                const onPick = (dataset) => (window.picked = dataset?.name);
                openDialog('Pick', field('Dataset', picker('datasets', { onPick })), 'Take', () => {});""");
        browser.fill("Dataset", "trips-9");
        browser.sees("1,091 more. Type to narrow them.");
        browser.audit().usable();
        browser.screenshot("picker");
        browser.press(Keys.DOWN, Keys.DOWN, Keys.ENTER);
        eventually(() -> assertThat(browser.driver().executeScript("return window.picked"))
                .isEqualTo("trips-90"));
        browser.press("x");
        eventually(() -> assertThat(browser.driver().executeScript("return window.picked"))
                .isNull());
        browser.press(Keys.ENTER);
        assertThat(browser.errorOf("Dataset")).isEqualTo("No dataset is named trips-90x.");
    }

    private static void shows(String range, String first) {
        browser.sees(range);
        eventually(() -> assertThat(browser.rows("Datasets").stream().map(List::getFirst))
                .startsWith(first));
    }
}
