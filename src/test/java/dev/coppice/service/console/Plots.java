package dev.coppice.service.console;

import static dev.coppice.service.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import java.util.List;

/** Reads the console's plots, each by its label. */
final class Plots {
    /** A plot is drawn only once it is near the view. */
    private static final String CHART = """
            const canvas = [...document.querySelectorAll('canvas')].find((one) => one.ariaLabel.startsWith(arguments[0] + '. '));
            canvas.scrollIntoView({ block: 'center' });
            const chart = Chart.getChart(canvas);
            """;

    private static final String OPEN = """
            const fold = document.getElementById('plot-' + encodeURIComponent(arguments[0]));
            fold.open = true;
            return JSON.stringify([...fold.querySelector('tbody').rows].map((row) => [...row.cells].map((cell) => cell.textContent)));""";

    private Plots() {}

    /** The rows of its table, which this unfolds. */
    static List<List<String>> rows(Browser browser, String label) {
        return read(browser, OPEN, label)
                .valueStream()
                .map(row -> row.valueStream().map(JsonNode::asText).toList())
                .toList();
    }

    /** The data of each series that Chart.js has drawn. */
    static JsonNode drawn(Browser browser, String label) {
        return ask(browser, label, "chart.data.datasets.map(({ data }) => data)");
    }

    /** The value of an expression of {@code chart} and its {@code canvas}. */
    static JsonNode ask(Browser browser, String label, String expression) {
        return read(browser, CHART + "return JSON.stringify(" + expression + ");", label);
    }

    private static JsonNode read(Browser browser, String script, String label) {
        JsonNode[] answer = new JsonNode[1];
        eventually(() -> {
            Object json = browser.driver().executeScript(script, label);
            assertThat(json).as(label).isNotNull();
            answer[0] = Json.read((String) json, JsonNode.class);
        });
        return answer[0];
    }
}
