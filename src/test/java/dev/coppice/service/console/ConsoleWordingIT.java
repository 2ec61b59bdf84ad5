package dev.coppice.service.console;

import static dev.coppice.testing.TestService.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Metrics;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the console says of a metric, and of a difference between two versions. */
class ConsoleWordingIT {
    @RegisterExtension
    static final Browser browser = new Browser();

    private static final String CALL = """
            const [file, name, values] = arguments;
            const module = await import(new URL('console/' + file, location.href));
            return JSON.stringify(module[name](...JSON.parse(values)) ?? null);""";

    @BeforeEach
    void open() {
        browser.open(TestService.shared(), "#/nowhere");
        browser.sees("No such page");
    }

    private static JsonNode call(String file, String function, String arguments) {
        return Json.read(
                (String) browser.driver().executeScript(CALL, file, function, json(arguments)), JsonNode.class);
    }

    @Test
    void everyMetricHasALineAndTheDirectionThatTheServiceUses() {
        List<String> numbered = List.of("error@0.7", "tweedie-nloglik@1.5", "ndcg@10", "map@3", "pre@5");
        for (String name :
                Stream.concat(Metrics.reported().stream(), numbered.stream()).toList()) {
            JsonNode meaning = call("models/metrics.js", "meaningOf", "[`" + name + "`]");
            String direction = Metrics.higherIsBetter(name) ? "Higher is better." : "Lower is better.";
            assertThat(meaning.path("line").asText())
                    .as(name)
                    .hasSizeGreaterThan(40)
                    .endsWith(name.equals(Metrics.COVERAGE) ? "near the level asked for." : direction);
        }
        assertThat(call("models/metrics.js", "meaningOf", "[`auc:a@b`]")
                        .path("line")
                        .asText())
                .endsWith("This is of a@b alone. Higher is better.");
    }

    private static String reworded(String message) {
        return call("ui/wording.js", "reworded", "[`" + message + "`]").asText();
    }

    @Test
    void aMessageNamesFieldsByTheirLabelsAndLeavesColumnsAlone() {
        assertThat(reworded("The label 'weight' is missing. Set 'onMissingLabel' to 'drop' to leave them out."))
                .isEqualTo(
                        "The label 'weight' is missing. Set “On a missing label” to “Drop the row” to leave them out.");
        assertThat(reworded("End that first, or set 'promote.endCanary' to true."))
                .isEqualTo("End that first, or tick “Even if that ends a canary”.");
        assertThat(reworded("Column 'netWeight' is text. Name it in csv.nullValues. Raise 'timeoutSeconds'."))
                .isEqualTo("Column 'netWeight' is text. Name it in “Text that means missing”. Raise “Time limit”.");
    }

    /** Version 1 has 0.5 by the metric. {@code more} is the second's difference in mae. */
    private static String verdict(String metric, double second, String interval, String more) {
        String result = """
                {`confidence`: 0.95, `versions`: [{`model`: `m`, `version`: 1, `metrics`: {`%1$s`: 0.5}},
                 {`model`: `m`, `version`: 2, `metrics`: {`%1$s`: %2$s, `mae`: 1}, `differences`: {`%1$s`: {`difference`: %3$s%4$s}%5$s}}]}""".formatted(metric, second, second - 0.5, interval, more);
        JsonNode said = call("compare/verdict.js", "verdicts", "[" + result + ", `" + metric + "`]")
                .get(0);
        return said.path("claim").asText() + " " + said.path("reason").asText();
    }

    @Test
    void aVerdictIsNoSurerThanItsInterval() {
        String above = ", `low`: 0.1, `high`: 0.3";
        String sure = " With 95% confidence it is better by 0.1 to 0.3, so that is unlikely to be chance.";
        assertThat(verdict("auc", 0.7, above, ""))
                .isEqualTo("m@2 is better than m@1 by auc. It has 0.7 against 0.5." + sure);
        assertThat(verdict("rmse", 0.7, above, ""))
                .isEqualTo("m@1 is better than m@2 by rmse. It has 0.5 against 0.7." + sure);
        assertThat(verdict("rmse", 0.3, ", `low`: -0.3, `high`: -0.1", ", `mae`: {`difference`: 0.2" + above + "}"))
                .isEqualTo("m@2 is better than m@1 by rmse. It has 0.3 against 0.5." + sure
                        + " By mae, though, m@1 is better.");
        assertThat(verdict("rmse", 0.4, ", `low`: -0.25, `high`: 0.05", ""))
                .isEqualTo(
                        "These rows do not show which of m@1 and m@2 is better by rmse. m@2 has 0.4 against 0.5, which may be chance. With 95% confidence it is between 0.05 worse and 0.25 better.");
        assertThat(verdict("auc", 0.4, ", `low`: -0.25, `high`: 0.05", ""))
                .endsWith(
                        "m@1 has 0.5 against 0.4, which may be chance. With 95% confidence it is between 0.05 worse and 0.25 better.");
        assertThat(verdict("auc", 0.9, "", ""))
                .startsWith("These rows cannot tell")
                .contains("there is no interval");
        assertThat(verdict("accuracy", 0.5, ", `low`: 0, `high`: 0", ""))
                .isEqualTo("m@1 and m@2 have the same accuracy on these rows. Both have 0.5.");
    }
}
