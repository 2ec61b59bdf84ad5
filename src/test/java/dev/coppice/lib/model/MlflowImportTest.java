package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.lib.forest.ReferenceModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MlflowImportTest {
    private static final byte[] MODEL = ReferenceModel.named("onnx-5-floats").file();
    private static final String ONNX = "flavors: {python_function: {}, onnx: {data: model.onnx}}";

    static byte[] folder() {
        return folder(ONNX + signature("a", "b", "c", "d"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "model/", "runs/1/artifacts/model/", "model\\"})
    void theFolderMayLieAnywhereInTheZip(String place) {
        byte[] description = (ONNX + signature("age", "net income", "größe", "0")).getBytes(UTF_8);
        ModelBundle bundle = bundle(zip(Map.of(
                place + "MLmodel", description,
                place + "metadata/MLmodel", description,
                place + "model.onnx", MODEL,
                "__MACOSX/" + place + "._MLmodel", new byte[4])));
        assertThat(bundle.predictor()).isEqualTo(MODEL);
        assertThat(new Model(bundle).inputs().accepted().names()).containsExactly("age", "net income", "größe", "0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "\nsignature: {inputs: '[{\"type\": \"tensor\", \"tensor-spec\": {\"shape\": [-1, 4]}}]'}",
                "\nsignature: {inputs: '[{\"name\": \"x\", \"type\": \"tensor\"}]'}"
            })
    void withoutNamesOfColumnsTheModelKeepsItsOwn(String signature) {
        assertThat(bundle(folder(ONNX + signature)).manifest().columns().names())
                .containsExactly("f0", "f1", "f2", "f3");
    }

    @ParameterizedTest
    @CsvSource({
        "net_income|age, id|Age|net income, net income|Age",
        "Column_0|Column_1, b|a, b|a",
        "f0|f1, f1|f2, f1|f2",
        "x|y, a|b, a|b"
    })
    void featuresAreMatchedByNameAndElseByPlace(String features, String columns, String expected) {
        assertThat(SignatureNames.of(names(features), names(columns))).isEqualTo(names(expected));
    }

    @ParameterizedTest
    @ValueSource(strings = {"age|weight", "a|b|c"})
    void aSignatureOfOtherColumnsIsRefused(String columns) {
        assertThatThrownBy(() -> SignatureNames.of(List.of("height", "age"), names(columns)))
                .hasMessageContaining("columns for 2 features, and none named 'height'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            flavors: {sklearn: {pickled_model: model.pkl}}                 | 'sklearn', a pickle or skops file
            flavors: {lightgbm: {data: model.pkl}}                         | mlflow.lightgbm.save_model(model.booster_
            flavors: {xgboost: {data: pickled}}                            | it is a Python pickle
            flavors: {python_function: {python_model: python_model.pkl}}   | its model is a pickle or code
            flavors: {pytorch: {}}                                         | its MLflow flavours are 'pytorch'
            flavors: {onnx: {data: ../model.onnx}}                         | lacks the file '../model.onnx'
            flavors: [                                                     | not valid YAML
            ""                                                             | lists no flavour
            """)
    void whatCannotBeReadIsRefusedByName(String description, String cause) {
        assertThatThrownBy(() -> bundle(folder(description))).hasMessageContaining(cause);
    }

    @Test
    void aZipOfSeveralModelsIsRefused() {
        byte[] description = ONNX.getBytes(UTF_8);
        assertThatThrownBy(() -> bundle(zip(Map.of("a/MLmodel", description, "b/c/MLmodel", description))))
                .hasMessageContaining("several MLflow models");
    }

    private static List<String> names(String joined) {
        return List.of(joined.split("\\|", -1));
    }

    private static String signature(String... names) {
        return Arrays.stream(names)
                .map(name -> "{\"type\": \"double\", \"name\": \"" + name + "\"}")
                .collect(Collectors.joining(",\n    ", "\nsignature:\n  inputs: '[", "]'\n"));
    }

    private static ModelBundle bundle(byte[] file) {
        return ModelImport.bundle(file, Manifest.RoundsServed.BEST);
    }

    private static byte[] folder(String description) {
        return zip(Map.of(
                "m/MLmodel",
                description.getBytes(UTF_8),
                "m/model.onnx",
                MODEL,
                "m/pickled",
                new byte[] {(byte) 0x80, 4},
                "model.onnx",
                MODEL));
    }

    private static byte[] zip(Map<String, byte[]> files) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
