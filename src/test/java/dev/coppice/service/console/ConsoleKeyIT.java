package dev.coppice.service.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console on a new service that needs a key: signing in, the empty pages, and what it says when the service is gone. */
class ConsoleKeyIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    @Test
    void everyRequestCarriesTheKey(@TempDir Path folder) throws IOException {
        try (TestService service =
                new TestService(folder, Map.of("COPPICE_API_KEYS", "read:key-read,admin:key-admin"))) {
            service.useKey("key-admin");
            browser.open(service, "#/datasets");
            browser.sees("This service needs an API key");
            browser.press("wrong", Keys.ENTER);
            browser.sees("The API key is not one of this service's.");
            browser.fill("API key", "key-read" + Keys.ENTER);
            browser.sees("No datasets yet");
            assertThat(browser.audit().errors()).containsExactly("401", "401");
            Map.of(
                            "Train",
                            "Nothing to train on yet",
                            "Compare",
                            "Nothing to compare yet",
                            "Score",
                            "Nothing to score with yet",
                            "Jobs",
                            "No jobs yet",
                            "Models",
                            "No models yet",
                            "Pool",
                            "1 of 1")
                    .forEach((page, text) -> {
                        browser.click(page);
                        browser.sees(text);
                    });

            Path file = Files.writeString(service.files().resolve("prices.csv"), Tables.prices(300));
            browser.click("Datasets");
            browser.click("Upload a file");
            browser.sees("This needs the role write, and you have read.");
            assertThat(browser.all("dialog")).isEmpty();
            browser.click("Sign out");
            browser.fill("API key", "key-admin");
            browser.click("Sign in");
            upload(file);
            browser.sees("The first 20 rows");
            assertThat(browser.audit().errors()).containsExactly("401");

            browser.click("Train a model");
            browser.choose("Label", "y");
            browser.fill("Model", "price");
            browser.fill("Rounds", "100");
            browser.click("Start");
            browser.sees("price@1 is ready to answer", "Learning curve");
            browser.click("price@1");
            browser.click("Export");
            browser.click("Download");
            byte[] bundle = service.get("/api/v1/models/price/export").extract().asByteArray();
            assertThat(browser.downloaded("price-1.zip")).hasBinaryContent(bundle);
            assertThat(browser.driver().executeScript("return localStorage.length + document.cookie"))
                    .isEqualTo("0");

            browser.click("Jobs");
            browser.sees("succeeded");
            assertThat(browser.audit().errors()).isEmpty();
        }
        browser.sees("Cannot reach the service", "may be out of date", "succeeded");
        browser.click("Models");
        browser.sees("Cannot reach the service", "Try again");
        assertThat(browser.audit().errors())
                .allSatisfy(error -> assertThat(error).contains("net::ERR_"));
    }

    private static void upload(Path file) {
        browser.click("Datasets");
        browser.click("Upload a file");
        browser.fill("File", file.toString());
        browser.click("Upload");
    }
}
