package dev.coppice.service.api.models;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.problem;
import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.model.export.onnx.OnnxRuntime;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import io.restassured.response.ValidatableResponse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The formats that a version is converted to. */
class ExportIT {
    private static final String ROWS = "{`x`: 4, `colour`: `green`}, {`x`: null, `colour`: `unseen`}";

    private final TestService service = TestService.shared();

    @Test
    void aTrainedModelAnswersAlikeAsOnnxAndComesBackFromMlflow() {
        String model = train("`twice`: `2 * x`");
        JsonNode expected = service.predict(model, ROWS).path("predictions");

        byte[] onnx = download(model, "format=onnx");

        Object answers = OnnxRuntime.run(
                        onnx, Map.of("x", new double[] {4, Double.NaN}, "colour", new String[] {" green", "unseen"}))
                .get("predictions");
        assertThat((float[]) answers)
                .containsExactly(expected.get(0).floatValue(), expected.get(1).floatValue());
        assertThat(service.predict(service.importModel(download(model, "format=mlflow")), ROWS)
                        .path("predictions"))
                .isEqualTo(expected);
        Path file = service.files().resolve(model + ".onnx");
        assertThat(body(write(model, file, "`format`: `onnx`"), 200)
                        .path("bytes")
                        .asInt())
                .isEqualTo(onnx.length);
        assertThat(file).hasBinaryContent(onnx);
    }

    @Test
    void aStepThatOnnxLacksIsRefusedUnlessThePipelineIsLeftOut() {
        String model = train("`twice`: `x * length(colour)`");
        Path file = service.files().resolve(model + ".zip");

        assertThat(problem(write(model, file, "`format`: `triton`"), 400, "unsupported_model"))
                .startsWith("Cannot export " + model + "@1 as triton: for the feature 'twice', steps[0].derive counts");
        assertThat(file).doesNotExist();
        write(model, file, "`format`: `triton`, `pipeline`: false").statusCode(200);
        Object answers = OnnxRuntime.run(
                        download(model, "format=onnx&pipeline=false"), Map.of("features", new float[][] {{20, 1}}))
                .get("predictions");
        assertThat((float[]) answers)
                .containsExactly(
                        service.predict(model, ROWS).at("/predictions/0").floatValue());
        assertThat(problem(export(model, "format=xgboost&pipeline=true"), 400, "invalid_request"))
                .contains("'pipeline' is for");
        export(model, "format=onnx&pipeline=no").statusCode(400);
    }

    @Test
    void anImportedOnnxFileIsConvertedOnlyIfThatIsAskedFor() {
        byte[] file = ReferenceModel.named("skl-tree").file();
        String model = service.importModel(file);

        assertThat(download(model, "format=onnx")).isEqualTo(file);
        assertThat(download(model, "format=onnx&pipeline=true")).asString().contains("coppice.columns");
    }

    private String train(String derived) {
        return service.train(request(
                        service.upload(Tables.prices(300)),
                        "`rounds`: 5, `steps`: [{`derive`: {" + derived + "}}], `features`: [`twice`, `colour`]"))
                .path("model")
                .asText();
    }

    private ValidatableResponse export(String model, String query) {
        return service.get("/api/v1/models/" + model + "/export?" + query);
    }

    private byte[] download(String model, String query) {
        return export(model, query).statusCode(200).extract().asByteArray();
    }

    private ValidatableResponse write(String model, Path file, String fields) {
        return service.send(
                "POST", "/api/v1/models/" + model + "/export", json("{`uri`: `" + file.toUri() + "`, " + fields + "}"));
    }
}
