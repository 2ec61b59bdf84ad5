package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.TestService;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** What every plot has: axes, hover values, a table and downloads. */
class ConsolePlotsIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private static final String PLOT = "Importance by gain";

    private final TestService service = TestService.shared();

    @Test
    void showsItsValuesToThePointerAndTheKeyboardAndSavesThem() throws IOException {
        String rows = IntStream.range(0, 50).mapToObj(i -> i + "," + 2 * i).collect(Collectors.joining("\n"));
        JsonNode result = service.train(request(service.upload("\"=1+2,\"\"é\"\"\",y\n" + rows), "`rounds`: 2"));
        browser.open(service, "#/models/" + result.path("model").asText());

        assertThat(Plots.ask(browser, PLOT, "[chart.scales.x, chart.scales.y].map((one) => one.options.title.text)"))
                .map(JsonNode::asText)
                .containsExactly("Share of the gain", "Feature");
        WebElement canvas = browser.all("canvas[aria-label^='" + PLOT + "']").getFirst();
        new Actions(browser.driver()).moveToElement(canvas, 40, -20).perform();
        eventually(
                () -> assertThat(Plots.ask(browser, PLOT, "[...chart.tooltip.title, ...chart.tooltip.body[0].lines]"))
                        .map(JsonNode::asText)
                        .containsExactly("=1+2,\"é\"", "Share of the gain: 100%"));

        browser.tabTo("As a table: " + PLOT);
        browser.press(Keys.ENTER);
        eventually(() -> assertThat(browser.rows(PLOT)).containsExactly(List.of("=1+2,\"é\"", "100%")));

        browser.click("CSV of " + PLOT);
        assertThat(Files.readString(browser.downloaded("importance-by-gain.csv")))
                .isEqualTo("\ufeff\"Feature\",\"Share of the gain\"\r\n\"'=1+2,\"\"é\"\"\",1\r\n");

        // Each image has its theme's ground and its theme's bars.
        assertThat(colours("light", "importance-by-gain.png")).contains(0xffffffff, 0xff1f8a61);
        assertThat(colours("dark", "importance-by-gain (1).png")).contains(0xff18211e, 0xff4fc08d);
    }

    private static int[] colours(String scheme, String file) throws IOException {
        browser.driver().executeScript("document.documentElement.style.colorScheme = arguments[0]", scheme);
        browser.click("PNG of " + PLOT);
        BufferedImage image = ImageIO.read(browser.downloaded(file).toFile());
        return Arrays.stream(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
                .distinct()
                .toArray();
    }
}
