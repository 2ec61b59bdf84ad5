package dev.coppice.service.jobs;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import java.util.List;
import java.util.stream.Stream;

/** A {@code score} job on either device explains as {@code /explain} does. */
record ExplainParity(TestService service, String device, int workers) {
    void checkRegression() {
        String csv = Tables.prices(300);
        String dataset = service.upload(csv);
        String model = train(dataset);

        assertThat(check(model, dataset, csv, "true"))
                .containsExactly("prediction", "shap_x", "shap_colour", "shap_shop", "bias");
        assertThat(check(model, dataset, csv, "{`top`: 2}"))
                .containsExactly("prediction", "reason_1", "reason_1_shap", "reason_2", "reason_2_shap");
    }

    void checkClasses() {
        String csv = Tables.csv(300, (x, colour, _) -> x < 3 ? "low" : colour.equals("red") ? "red" : "other");
        String dataset = service.upload(csv);
        String model = train(dataset);

        assertThat(check(model, dataset, csv, "true"))
                .hasSize(15)
                .startsWith("prediction_0", "prediction_1", "prediction_2", "shap_0_x")
                .endsWith("bias_1", "shap_2_x", "shap_2_colour", "shap_2_shop", "bias_2");
        assertThat(check(model, dataset, csv, "{`top`: 9}")).hasSize(9).endsWith("reason_3", "reason_3_shap");
    }

    /** Several targets, a class's number as the prediction, and double precision. */
    void checkImportedModels() {
        assertThat(checkImported("xgb-multi-target"))
                .containsSequence("reason_0_1", "reason_0_1_shap", "reason_1_1", "reason_1_1_shap");
        assertThat(checkImported("xgb-softmax")).containsExactly("prediction", "reason_1", "reason_1_shap");
        assertThat(checkImported("lgb-multiclass")).endsWith("reason_1", "reason_1_shap");
    }

    private List<String> checkImported(String name) {
        ReferenceModel reference = ReferenceModel.named(name);
        // A dataset has no row for a line of nothing but delimiters.
        String csv = new String(reference.files().get("input.csv"), UTF_8).replaceAll("(?m)^,+\\R", "");
        return check(service.importModel(reference.file()), service.upload(csv), csv, "{`top`: 1}");
    }

    private String train(String dataset) {
        return service.train(request(dataset, "`rounds`: 5, `features`: [`x`, `colour`, `shop`]"))
                .path("model")
                .asText();
    }

    /** Compares every cell with what the service answers, and gives the columns' names. */
    private List<String> check(String model, String dataset, String csv, String explain) {
        String output = TestService.freshName();
        JsonNode result = service.train(ScoreIT.score(
                dataset,
                model,
                output,
                ", `explain`: %s, `device`: `%s`, `workers`: %d".formatted(explain, device, workers)));
        assertThat(result.path("device").asText()).isEqualTo(device);

        JsonNode predictions = post(model + "/predict", csv).path("predictions");
        JsonNode explained = explain.equals("true")
                ? post(model + "/explain", csv).path("contributions")
                : post(model + "/explain?top=" + explain.replaceAll("\\D", ""), csv)
                        .path("reasons");
        JsonNode rows = body(service.get("/api/v1/datasets/" + output + "/rows?limit=100000"), 200)
                .path("rows");
        assertThat(rows).isNotEmpty().hasSameSizeAs(predictions);
        for (int row = 0; row < rows.size(); row++) {
            assertThat(leaves(rows.get(row)).toList())
                    .zipSatisfy(
                            Stream.concat(leaves(predictions.get(row)), leaves(explained.get(row)))
                                    .toList(),
                            ExplainParity::assertSame);
        }
        return body(service.get("/api/v1/datasets/" + output), 200)
                .path("columns")
                .findValuesAsText("name");
    }

    private static void assertSame(JsonNode written, JsonNode served) {
        if (served.isTextual()) {
            assertThat(written).isEqualTo(served);
        } else {
            assertThat(written.asDouble(Double.NaN)).isCloseTo(served.asDouble(), within(1e-5));
        }
    }

    private JsonNode post(String route, String csv) {
        return body(service.send("POST", "/api/v1/models/" + route, "text/csv", csv.getBytes(UTF_8)), 200);
    }

    private static Stream<JsonNode> leaves(JsonNode node) {
        return node.isContainerNode() ? node.valueStream().flatMap(ExplainParity::leaves) : Stream.of(node);
    }
}
