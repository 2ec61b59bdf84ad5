package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.body;
import static dev.coppice.testing.TestService.freshName;
import static dev.coppice.testing.TestService.json;
import static dev.coppice.testing.TestService.numbers;
import static dev.coppice.testing.TestService.problem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Predictor;
import dev.coppice.service.jobs.Transforms;
import dev.coppice.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that their libraries wrote in unusual ways give the libraries' answers, or are refused. So do the files that we write. */
class ModelFilesIT extends Training {
    private static final Path CASES = Path.of("src/test/resources/imports");

    private static byte[] file(String name) throws IOException {
        return Files.readAllBytes(CASES.resolve(name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"lightgbm-ordered-category", "lightgbm-vocabulary-on-wrong-column"})
    void aPandasVocabularyFindsItsColumn(String name) throws IOException {
        String model = service.importModel(file(name + "/model.txt"));
        JsonNode expected = Json.read(new String(file(name + "/expected.json"), UTF_8), JsonNode.class);

        assertThat(numbers(predict(model, new String(file(name + "/rows.csv"), UTF_8))
                        .path("predictions")))
                .containsExactly(numbers(expected.path("predictions")), within(1e-12));
    }

    @Test
    void aVocabularyOfNumbersThatFitsTwoColumnsIsRefused() throws IOException {
        String model = new String(file("lightgbm-vocabulary-on-wrong-column/model.txt"), UTF_8);

        assertThat(problem(
                        service.importVersion(
                                freshName(),
                                model.replaceFirst("(?m)^(feature_infos=\\S+ \\S+) \\S+$", "$1 -1:0:1:2")
                                        .getBytes(UTF_8)),
                        400,
                        "unsupported_model"))
                .contains("which belongs to which");
    }

    @Test
    void categoriesThatXgboostCutShortAreRefusedAtImportButDoNotKeepAStoredVersionFromLoading() throws IOException {
        byte[] model = file("xgboost-accented-categories/model.json");

        assertThat(problem(service.importVersion(freshName(), model), 400, "unsupported_model"))
                .contains("'city'", "3.4");
        assertThat(Predictor.read(model, Manifest.RoundsServed.ALL).features()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "ubj"})
    void unsignedCategoriesAreReadAlikeInBothFormats(String extension) throws IOException {
        String model = service.importModel(file("xgboost-unsigned-categories/model." + extension));

        assertThat(predict(model, describe(model).at("/inputs/0/name").asText() + "\n60601\n1001\n")
                        .path("predictions"))
                .hasToString("[100.0,1.0]");
    }

    private byte[] export(JsonNode trained) {
        return service.get("/api/v1/models/" + version(trained) + "/export?format=xgboost")
                .statusCode(200)
                .extract()
                .asByteArray();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    x + shop              | `max_depth`: 3
    x > 2                 | `max_depth`: 3
    floor(sqrt(x + shop)) | `objective`: `multi:softprob`
    floor(sqrt(x + shop)) | `objective`: `multi:softprob`, `booster`: `dart`, `rate_drop`: 0.5, `one_drop`: 1
    floor(sqrt(x + shop)) | `objective`: `multi:softprob`, `multi_strategy`: `multi_output_tree`
    x + shop              | `objective`: `reg:quantileerror`, `quantile_alpha`: [0.1, 0.9]
    """)
    void anExportPredictsTheSameWithoutWhatOlderReleasesMisread(String label, String params) {
        String rows = Tables.prices(200);
        JsonNode trained = train(
                service.upload(rows),
                "`rounds`: 4, `features`: [`x`, `shop`], `steps`: [{`derive`: {`y`: `%s`}}], `params`: {%s}"
                        .formatted(label, params));

        byte[] file = export(trained);

        assertThat(Json.read(new String(file, UTF_8), JsonNode.class)
                        .at("/learner/learner_model_param/base_score")
                        .asText())
                .matches("-?[\\d.]+E-?\\d+");
        byte[] asOlderReleasesSeeIt = new String(file, UTF_8)
                .replaceAll("weight_drop|leaf_weights", "unknown")
                .getBytes(UTF_8);
        assertThat(List.of(file, asOlderReleasesSeeIt))
                .allSatisfy(model -> assertThat(numbers(
                                predict(service.importModel(model), rows).path("predictions")))
                        .containsExactly(numbers(predict(version(trained), rows).path("predictions")), within(1e-6)));
    }

    @Test
    void anImportTakesTheNumberThatMeantMissing() {
        byte[] file = export(train(service.upload("x,y\n" + "1.5,1\n2.5,2\n,50\n".repeat(30)), "`rounds`: 5"));
        String plain = service.importModel(file);
        String model = freshName();
        service.send("POST", "/api/v1/models/" + model + "/versions?missing=-999", "application/octet-stream", file)
                .statusCode(201);
        String marked = "{`x`: -999}";
        double missing =
                service.predict(plain, "{`x`: null}").at("/predictions/0").asDouble();

        assertThat(service.predict(model, marked).at("/predictions/0").asDouble())
                .isEqualTo(missing)
                .isNotEqualTo(
                        service.predict(plain, marked).at("/predictions/0").asDouble());
        assertThat(body(
                                service.send(
                                        "POST",
                                        "/v2/models/" + model + "/infer",
                                        json(
                                                "{`inputs`: [{`name`: `input__0`, `datatype`: `FP32`, `shape`: [1, 1], `data`: [-999]}]}")),
                                200)
                        .at("/outputs/0/data/0")
                        .asDouble())
                .isEqualTo(missing);
        JsonNode scored =
                service.train(json("{`type`: `score`, `dataset`: `%s`, `model`: `%s`, `output`: {`dataset`: `%s`}}"
                        .formatted(service.upload("x,z\n-999,a\n"), model, freshName())));
        assertThat(Double.parseDouble(Transforms.lines(service, scored).getLast()))
                .isCloseTo(missing, within(1e-5));
        problem(
                service.send(
                        "POST",
                        "/api/v1/models/" + model + "/versions?missing=0",
                        "application/octet-stream",
                        Tables.stump(1)),
                400,
                "invalid_request");
    }
}
