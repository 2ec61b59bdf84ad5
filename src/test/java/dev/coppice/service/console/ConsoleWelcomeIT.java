package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.body;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.PoolMember;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The first visit to a service that has no data, and whose pool has no worker yet. */
class ConsoleWelcomeIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private static final String SECRET = "a secret for this test only";

    @Test
    void offersTheDemosTableAndSizesThePool(@TempDir Path folder) throws IOException {
        Map<String, String> member = Map.of("COPPICE_CLUSTER_SECRET", SECRET, "COPPICE_CLUSTER_INTERFACE", "lo");
        try (PoolMember master = new PoolMember("master", "spark://127.0.0.1:0", folder, member);
                TestService service = new TestService(
                        folder,
                        Map.of(
                                "coppice.cluster.master",
                                master.url(),
                                "coppice.cluster.secret",
                                SECRET,
                                "coppice.cluster.max-workers",
                                "3"))) {
            browser.open(service, "#/schedules");
            browser.sees("No schedules");
            browser.screenshot("schedules-empty");
            browser.click("Changes");
            browser.sees("No changes yet");
            browser.screenshot("changes-empty");
            browser.click("Coppice");
            browser.sees("Welcome to Coppice");
            browser.audit().usable();
            browser.screenshot("home-empty");

            browser.click("Use the demo's table");
            eventually(() ->
                    assertThat(browser.field("Dataset").getDomProperty("value")).isEqualTo("taxi"));
            assertThat(browser.field("Label").getDomProperty("value")).isEqualTo("fare_amount");
            browser.screenshot("home-train");
            browser.click("Home");
            browser.sees("1 dataset and 0 models.");
            browser.screenshot("home-data");

            browser.click("Pool");
            resize("3");
            browser.sees("0 of 3");
            resize("1");
            browser.sees("Shrink the pool from 3 workers to 1?");
            assertThat(body(service.get("/api/v1/cluster"), 200).path("size").asInt())
                    .isEqualTo(3);
            browser.screenshot("pool-shrink");
            browser.click("Shrink");
            browser.sees("0 of 1");
            browser.screenshot("pool-empty");
            browser.driver().get("about:blank");
        }
    }

    private static void resize(String workers) {
        browser.click("Resize");
        browser.fill("Workers", workers);
        browser.click("Resize");
    }
}
