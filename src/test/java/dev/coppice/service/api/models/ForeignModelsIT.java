package dev.coppice.service.api.models;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.testing.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ONNX, CatBoost, linear leaves and MLflow folders on the service's routes, and on its workers. */
class ForeignModelsIT {
    private static final String MODELS = "/api/v1/models/";

    private final TestService service = TestService.shared();

    @ParameterizedTest
    @ValueSource(strings = {"skl-columns", "onnx-lgb-categories", "cat-regression-cbm", "linear-regression"})
    void aBundleOfItAnswersRequestsAndScoresADataset(String name) {
        ReferenceModel reference = ReferenceModel.named(name);
        String model = service.importModel(export(service.importModel(reference.file()), "bundle"));
        reference.assertMatches(
                "expected.csv", numbers(predict(model, reference).path("predictions")), 1e-6);

        String output = freshName();
        service.train(json("{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `keep`: [], `output`: {`dataset`: `%s`}}"
                .formatted(service.upload(input(reference)), model, output)));
        double[] scored = body(service.get("/api/v1/datasets/" + output + "/rows?limit=1000"), 200)
                .path("rows")
                .valueStream()
                .mapToDouble(row -> row.elements().next().asDouble())
                .toArray();
        reference.assertMatches("expected.csv", scored, 1e-6);
    }

    @ParameterizedTest
    @CsvSource({"skl-columns, onnx", "cat-classes-cbm, catboost", "cat-classes-json, catboost"})
    void aFileIsExportedAsItCameAndComesBackInAnMlflowFolder(String name, String format) {
        ReferenceModel reference = ReferenceModel.named(name);
        String model = service.importModel(reference.file());
        assertThat(export(model, format)).isEqualTo(reference.file());
        String again = service.importModel(export(model, "mlflow"));
        reference.assertMatches(
                "expected.csv", numbers(predict(again, reference).path("predictions")), 1e-6);
    }

    @Test
    void classifiersKeepTheirLabelsAndAreMeasuredByThem() {
        ReferenceModel onnx = ReferenceModel.named("skl-forest-ties");
        String forest = service.importModel(onnx.file());
        String boosted = freshName();
        service.send(
                        "POST",
                        MODELS + boosted + "/versions",
                        "application/json",
                        ReferenceModel.named("cat-binary-json").file())
                .statusCode(201);
        List<String> labels =
                onnx.csv("labels.csv").stream().map(line -> line[0]).toList();
        JsonNode answer = predict(forest, onnx);
        assertThat(texts(answer.path("classes"))).containsExactly("no", "yes");
        assertThat(numbers(answer.path("predictions"))).contains(0.5);
        assertThat(texts(answer.path("labels"))).isEqualTo(labels.subList(1, labels.size()));

        List<String> lines = input(onnx).lines().toList();
        String dataset = service.upload(IntStream.range(0, lines.size())
                .mapToObj(i -> lines.get(i) + "," + (i == 0 ? "y" : labels.get(i)) + "\n")
                .collect(Collectors.joining()));
        JsonNode report =
                service.train(json("{`type`: `evaluate`, `dataset`: `%s`, `models`: [`%s`, `%s`], `label`: `y`}"
                        .formatted(dataset, forest, boosted)));
        assertThat(report.findValue("accuracy").toString()).isEqualTo("1.0");
    }

    @Test
    void linearLeavesHaveNoShapValues() {
        ReferenceModel linear = ReferenceModel.named("linear-binary");
        String model = service.importModel(linear.file());
        String refusal = "Cannot explain this model: its leaves are linear models";
        assertThat(problem(
                        service.send(
                                "POST",
                                MODELS + model + "/explain",
                                "text/csv",
                                linear.files().get("input.csv")),
                        400,
                        "invalid_request"))
                .startsWith(refusal);
        String job = "{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `explain`: true, `output`: {`dataset`: `%s`}}"
                .formatted(service.upload(input(linear)), model, freshName());
        assertThat(problem(service.send("POST", "/api/v1/jobs", json(job)), 400, "invalid_request"))
                .startsWith(refusal);
        assertThat(body(service.get("/v2/models/" + model), 200).path("outputs").findValuesAsText("name"))
                .containsExactly("output__0");
    }

    @Test
    void anMlflowFolderIsImportedByItsUri() throws IOException {
        ReferenceModel reference = ReferenceModel.named("cat-regression-cbm");
        String name = freshName();
        Path folder = Files.createDirectories(service.files().resolve(name + " run"));
        Files.write(folder.resolve("model.cb"), reference.file());
        Files.writeString(folder.resolve("requirements.txt"), "catboost\n");
        String request = json("{`uri`: `" + folder.toUri() + "`}");
        assertThat(problem(service.send("POST", MODELS + name + "/versions", request), 400, "invalid_request"))
                .endsWith("or a folder with an MLmodel in it.");

        Files.writeString(folder.resolve("MLmodel"), json("""
                flavors: {catboost: {data: model.cb}}
                signature:
                  inputs: '[{`name`: `a`}, {`name`: `b`}, {`name`: `c`}, {`name`: `d`}]'
                """));
        service.send("POST", MODELS + name + "/versions", request).statusCode(201);
        byte[] rows = input(reference).replace("f0,f1,f2,f3", "a,b,c,d").getBytes(UTF_8);
        JsonNode explained = body(service.send("POST", MODELS + name + "/explain", "text/csv", rows), 200);
        reference.assertMatches("contribs.csv", numbers(explained.path("contributions")), 1e-9);
    }

    private byte[] export(String model, String format) {
        return service.get(MODELS + model + "/export?format=" + format)
                .statusCode(200)
                .extract()
                .asByteArray();
    }

    private static String input(ReferenceModel reference) {
        return new String(reference.files().get("input.csv"), UTF_8);
    }

    private JsonNode predict(String model, ReferenceModel reference) {
        return body(
                service.send(
                        "POST",
                        MODELS + model + "/predict",
                        "text/csv",
                        reference.files().get("input.csv")),
                200);
    }
}
