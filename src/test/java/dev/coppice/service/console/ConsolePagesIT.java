package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;

/** Every page and tab, as someone sees it who may only read and has a small laptop. */
class ConsolePagesIT {
    /** How the buttons begin that change something. */
    private static final String CHANGES =
            "(Add an alias|Apply|Cancel|Change|Delete|Import|Move|Pause|Profile the|Register|Remove the|Resize|Resume|Roll back"
                    + "|Run now|Save|Send|Set|Start|Submit|Upload)\\b.*|Compare|Schedule|Score";

    private static final String MOUSE_ONLY = """
            return [...document.querySelectorAll('main *')]
              .filter((one) => one.onclick && one.tabIndex < 0 && !one.matches('[role=option]')).map((one) => one.outerHTML);""";

    @RegisterExtension
    static final Browser browser = new Browser();

    @Test
    void noPageOffersAReaderAChangeOrNeedsAMouseOrAWideWindow(@TempDir Path folder) {
        try (TestService service =
                new TestService(folder, Map.of("COPPICE_API_KEYS", "read:key-read,admin:key-admin"))) {
            service.useKey("key-admin");
            fill(service);
            browser.open(service, "#/nowhere");
            browser.fill("API key", "key-read" + Keys.ENTER);
            browser.sees("No such page");
            assertThat(browser.audit().errors()).containsExactly("401");
            List<String> pages = new ArrayList<>(links(".masthead nav a"));
            pages.addAll(List.of(
                    "#/datasets/prices",
                    "#/prepare/prices",
                    "#/pipelines/steps@1",
                    "#/train/prices",
                    "#/jobs/1",
                    "#/jobs/1/again",
                    "#/models/price@1",
                    "#/logs/price@default",
                    "#/schedules/nightly"));
            Dimension usual = browser.driver().manage().window().getSize();
            browser.driver().manage().window().setSize(new Dimension(1024, usual.height));
            try {
                SoftAssertions.assertSoftly(softly -> {
                    for (int i = 0; i < pages.size(); i++) {
                        browser.open(service, pages.get(i));
                        check(pages.get(i), softly);
                        links(".tabs a:not(:first-child)").stream()
                                .filter(tab -> !pages.contains(tab))
                                .forEach(pages::add);
                    }
                });
            } finally {
                browser.driver().manage().window().setSize(usual);
            }
            browser.driver().executeScript("location.hash = '#/nowhere'");
            browser.sees("No such page");
        }
    }

    private static void fill(TestService service) {
        service.send(
                        "PUT",
                        "/api/v1/datasets/prices/content",
                        "text/csv",
                        Tables.prices(200).getBytes(UTF_8))
                .statusCode(201);
        String job = json("{`type`: `train`, `dataset`: `prices`, `model`: `price`, `label`: `y`, `rounds`: 5,"
                + " `steps`: [{`normalize`: {`columns`: [`x`]}}], `savePipeline`: `steps`}");
        service.train(job);
        service.send("PUT", "/api/v1/schedules/nightly", json("{`cron`: `0 0 29 2 *`, `job`: " + job + "}"))
                .statusCode(201);
        assertThat(service.send("PUT", "/api/v1/models/price/aliases/default/log", json("{`id`: `id`}"))
                        .extract()
                        .statusCode())
                .isLessThan(300);
    }

    private static void check(String page, SoftAssertions softly) {
        eventually(() -> assertThat(browser.texts("main h1, main [role=alert]")).isNotEmpty());
        eventually(() -> assertThat(browser.all("main .loading")).isEmpty());
        browser.screenshot("reader" + page.substring(1).replaceAll("\\W", "-"));
        softly.assertThat(browser.texts("h1")).as(page).hasSize(1).doesNotContain("No such page");
        softly.assertThat(browser.audit().errors()).as(page).isEmpty();
        softly.assertThat(browser.texts("main button:not([aria-disabled], thead *)"))
                .as(page)
                .noneMatch(text -> text.matches(CHANGES));
        softly.assertThat((List<?>) browser.driver().executeScript(MOUSE_ONLY))
                .as(page)
                .isEmpty();
        softly.assertThat(browser.driver()
                        .executeScript(
                                "const page = document.documentElement; return page.scrollWidth - page.clientWidth"))
                .as("What %s has beyond the window", page)
                .isEqualTo(0L);
    }

    private static List<String> links(String selector) {
        return browser.all(selector).stream()
                .map(link -> link.getDomAttribute("href"))
                .toList();
    }
}
