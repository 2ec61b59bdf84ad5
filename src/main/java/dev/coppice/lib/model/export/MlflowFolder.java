package dev.coppice.lib.model.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelExport;
import dev.coppice.lib.model.export.onnx.OnnxModel;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * An MLflow model of three flavours: {@code onnx}, a {@code python_function} whose loader feeds a DataFrame to that, and
 * {@code coppice}, which is the bundle.
 */
public final class MlflowFolder {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final String LOADER = "coppice_pyfunc";
    private static final String BUNDLE = "bundle.zip";
    private static final String ONNX = "data/model.onnx";

    /** The first MLflow with the type {@code any}, and the first ONNX Runtime with the file's operators. */
    private static final List<String> REQUIREMENTS = List.of("mlflow>=2.19", "onnxruntime>=1.18", "pandas>=2");

    /** What the loader reads. {@code outputs} names the ONNX outputs whose columns are {@code answers}. */
    private record Layout(List<Column> inputs, boolean pipeline, List<String> outputs, List<String> answers) {}

    private record ColumnSpec(String type, String name, boolean required) {}

    private MlflowFolder() {}

    /** {@code predictions} are the columns of a {@code score} job, to which a classifier adds its {@code label}. */
    public static void write(
            Model model, OnnxModel onnx, List<Column> predictions, ModelExport.Content bundle, ZipOutputStream zip)
            throws IOException {
        boolean pipeline = !onnx.columns().isEmpty();
        List<Column> inputs = pipeline
                ? onnx.columns()
                : model.manifest().features().stream()
                        .map(feature -> new Column(feature.name(), ColumnType.DOUBLE))
                        .toList();
        List<Column> answers = new ArrayList<>(predictions);
        Classes classes = model.manifest().classes();
        if (classes != null) {
            answers.add(new Column("label", classes.type()));
        }
        List<String> outputs = List.of("predictions", "intervals", "labels").stream()
                .map(onnx.outputs()::get)
                .filter(Objects::nonNull)
                .toList();

        add(zip, "MLmodel", YAML.writeValueAsString(description(onnx, inputs, answers)));
        add(zip, "requirements.txt", String.join("\n", REQUIREMENTS) + "\n");
        add(zip, "python_env.yaml", """
                python: "3.12"
                build_dependencies: [pip]
                dependencies: ["-r requirements.txt"]
                """);
        List<Object> conda = List.of("python=3.12", "pip", Map.of("pip", REQUIREMENTS));
        add(zip, "conda.yaml", "channels: [conda-forge]\ndependencies: " + Json.write(conda) + "\n");
        List<String> names = answers.stream().map(Column::name).toList();
        add(zip, "data/layout.json", Json.write(new Layout(inputs, pipeline, outputs, names)));
        zip.putNextEntry(new ZipEntry(ONNX));
        onnx.writeTo(zip);
        zip.putNextEntry(new ZipEntry("code/" + LOADER + ".py"));
        try (InputStream loader = MlflowFolder.class.getResourceAsStream(LOADER + ".py")) {
            loader.transferTo(zip);
        }
        zip.putNextEntry(new ZipEntry(BUNDLE));
        bundle.writeTo(zip);
    }

    /**
     * The signature's inputs are of the type {@code any}, since MLflow would refuse a column of integers for a
     * {@code double}, and one with a missing value for a {@code long}. It misaligns rows if only some are.
     */
    private static ObjectNode description(OnnxModel onnx, List<Column> inputs, List<Column> answers) {
        ObjectNode root = YAML.createObjectNode();
        ObjectNode flavours = root.putObject("flavors");
        flavours.putObject("coppice").put("bundle", BUNDLE);
        flavours.putObject("onnx").put("data", ONNX);
        flavours.putObject("python_function")
                .put("loader_module", LOADER)
                .put("code", "code")
                .put("data", "data")
                .put("python_version", "3.12")
                .putObject("env")
                .put("conda", "conda.yaml")
                .put("virtualenv", "python_env.yaml");
        root.putObject("signature")
                .put(
                        "inputs",
                        Json.write(inputs.stream()
                                .map(input -> new ColumnSpec("any", input.name(), true))
                                .toList()))
                .put(
                        "outputs",
                        Json.write(answers.stream()
                                .map(answer -> new ColumnSpec(type(answer), answer.name(), true))
                                .toList()));
        ObjectNode types = root.putObject("metadata")
                .put("coppice_model", onnx.proto().getGraph().getName())
                .putObject("input_types");
        inputs.forEach(input -> types.put(input.name(), input.type().toString()));
        return root;
    }

    private static String type(Column column) {
        return switch (column.type()) {
            case BOOLEAN -> "boolean";
            case INTEGER -> "long";
            case DOUBLE -> "double";
            case STRING, TIMESTAMP, UNSUPPORTED -> "string";
        };
    }

    private static void add(ZipOutputStream zip, String name, String text) throws IOException {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(text.getBytes(UTF_8));
    }
}
