package dev.coppice.service.jobs;

import static dev.coppice.service.jobs.Evaluations.fields;
import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An evaluation's ROC curves and SHAP summaries are what plain counting makes of {@code /predict} and {@code /explain}. */
class EvaluateCurvesIT {
    private static final TestService SERVICE = TestService.shared();
    private static final Evaluations EVALUATIONS = new Evaluations(SERVICE);
    private static final List<String> COLUMNS = List.of("x", "colour", "shop");

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void curvesAndSummariesFollowFromTheAnswers(int classes) {
        Tables.Rule rule = (x, colour, noise) ->
                x + 2 * noise.nextGaussian() > 6 ? "high" : classes == 3 && colour.equals("red") ? "red" : "low";
        String training = SERVICE.upload(Tables.csv(500, rule));
        // With two classes the shop is a category, of which there are more than get a group each.
        String model = EVALUATIONS.train(
                training, "`rounds`: 12" + (classes == 2 ? ", `steps`: [{`categorify`: {`columns`: [`shop`]}}]" : ""));
        String csv = Tables.csv(900, rule) + ",,,low\n7,,3,high\n";
        List<String[]> rows =
                csv.lines().skip(1).map(line -> line.split(",", -1)).toList();

        JsonNode version = EVALUATIONS
                .run(fields(SERVICE.upload(csv), model) + ", `shap`: {`rows`: 1000}")
                .at("/versions/0");

        JsonNode predictions = answer(model, "predict", csv).path("predictions");
        assertThat(version.path("roc")).hasSize(classes == 2 ? 1 : 3);
        for (int i = 0; i < version.path("roc").size(); i++) {
            int output = i;
            double[] served = predictions
                    .valueStream()
                    .mapToDouble(row -> (classes == 2 ? row : row.get(output)).floatValue())
                    .toArray();
            assertCurve(version.path("roc").get(i), served, rows);
        }
        assertSummary(version.path("shap"), answer(model, "explain", csv), rows);
        assertThat(version.path("trainedOnDataset").asText()).isEqualTo("false");

        JsonNode flattered = EVALUATIONS.run(fields(training, model)).at("/versions/0");
        assertThat(flattered.path("trainedOnDataset").asBoolean()).isTrue();
        assertThat(flattered.has("shap")).isFalse();
    }

    private static JsonNode answer(String model, String route, String csv) {
        return body(
                SERVICE.send("POST", "/api/v1/models/" + model + "/" + route, "text/csv", csv.getBytes(UTF_8)), 200);
    }

    private static void assertCurve(JsonNode curve, double[] served, List<String[]> rows) {
        double[] own = IntStream.range(0, served.length)
                .filter(row -> rows.get(row)[3].equals(curve.path("label").asText()))
                .mapToDouble(row -> served[row])
                .toArray();
        double others = served.length - own.length;
        double area = 0;
        double[] last = {0, 0};
        for (JsonNode point : curve.path("points")) {
            double threshold = point.path("threshold").asDouble();
            double taken =
                    (double) Arrays.stream(served).filter(p -> p >= threshold).count();
            double right =
                    (double) Arrays.stream(own).filter(p -> p >= threshold).count();
            double[] rates = {(taken - right) / others, right / own.length};
            assertThat(numbers(point)).containsExactly(threshold, rates[0], rates[1], right / taken);
            area += (rates[0] - last[0]) * (rates[1] + last[1]) / 2;
            last = rates;
        }
        assertThat(last).containsExactly(1, 1);
        assertThat(curve.path("points")).hasSizeBetween(20, 402);

        // The chance that a row of the class is ranked above another, with ties counted by half.
        double above = Arrays.stream(own)
                .flatMap(p -> Arrays.stream(served).map(q -> (Math.signum(p - q) + 1) / 2))
                .sum();
        assertThat(area).isCloseTo((above - own.length * (own.length / 2.0)) / own.length / others, within(2e-3));
    }

    private static void assertSummary(JsonNode summary, JsonNode explained, List<String[]> rows) {
        assertThat(explained.path("features")).map(JsonNode::asText).isEqualTo(COLUMNS);
        List<double[]> shap = explained
                .path("contributions")
                .valueStream()
                .map(TestService::numbers)
                .toList();
        int margins = shap.getFirst().length / 4;
        assertThat(summary.path("rows").asInt()).isEqualTo(rows.size());
        assertThat(summary.findValues("meanAbs"))
                .hasSize(3)
                .isSortedAccordingTo(Comparator.comparingDouble(size -> -size.asDouble()));
        assertThat(summary.findValuesAsText("kind").contains("other")).isEqualTo(margins == 1);
        for (JsonNode feature : summary.path("features")) {
            int column = COLUMNS.indexOf(feature.path("feature").asText());
            double size = shap.stream()
                    .flatMapToDouble(row -> IntStream.range(0, margins).mapToDouble(i -> Math.abs(row[4 * i + column])))
                    .average()
                    .orElseThrow();
            assertThat(feature.path("meanAbs").asDouble()).isCloseTo(size, within(1e-6));
            assertThat(feature.findValues("rows").stream()
                            .mapToInt(JsonNode::asInt)
                            .sum())
                    .isEqualTo(rows.size());
            assertThat(feature.path("groups")).hasSizeBetween(4, 12);
            for (JsonNode group : feature.path("groups")) {
                Predicate<String> holds = member(group, feature.findValuesAsText("category"));
                int[] members = IntStream.range(0, rows.size())
                        .filter(row -> holds.test(rows.get(row)[column]))
                        .toArray();
                double[] means = new double[margins];
                Arrays.setAll(
                        means,
                        i -> Arrays.stream(members)
                                        .mapToDouble(row -> shap.get(row)[4 * i + column])
                                        .sum()
                                / members.length);
                assertThat(members)
                        .as(group.toString())
                        .hasSize(group.path("rows").asInt());
                assertThat(numbers(group.path("mean"))).containsExactly(means, within(1e-6));
            }
        }
    }

    private static Predicate<String> member(JsonNode group, List<String> named) {
        return switch (group.path("kind").asText()) {
            case "missing" -> String::isEmpty;
            case "category" -> group.path("category").asText()::equals;
            case "other" -> cell -> !cell.isEmpty() && !named.contains(cell);
            default ->
                cell -> !cell.isEmpty()
                        && Float.parseFloat(cell) >= group.path("from").floatValue()
                        && Float.parseFloat(cell) <= group.path("to").floatValue();
        };
    }
}
