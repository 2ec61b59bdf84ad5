package dev.coppice.lib.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.ModelErrors;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What is imported of an MLflow model folder. Its code and its environment are never read.
 *
 * @param file a library's own file, or the bundle of a folder that Coppice wrote
 * @param columns the names in its signature's inputs; none if it has no signature, or one without names
 */
record MlflowModel(byte[] file, List<String> columns) {
    private static final String DESCRIPTION = "MLmodel";
    private static final int MAX_DESCRIPTION_BYTES = 3 << 20;
    private static final List<String> FLAVOURS = List.of("xgboost", "lightgbm", "catboost", "onnx");
    private static final ObjectMapper YAML = new YAMLMapper();
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Whether these files are such a folder, or hold one. */
    static boolean isAmong(Set<String> paths) {
        return paths.stream().anyMatch(MlflowModel::isDescription);
    }

    private static boolean isDescription(String path) {
        return path.equals(DESCRIPTION) || path.endsWith("/" + DESCRIPTION);
    }

    /** {@code files} are by their paths. No other file can be read, whatever the description names. */
    static MlflowModel read(Map<String, Supplier<byte[]>> files) {
        String folder = folder(files.keySet());
        byte[] text = content(files, folder, DESCRIPTION);
        ModelErrors.requireAtMost(text.length, MAX_DESCRIPTION_BYTES, "bytes in its MLmodel");
        try {
            JsonNode description = YAML.readTree(text);
            JsonNode inputs = description.path("signature").path("inputs");
            List<String> columns = (inputs.isTextual() ? JSON.readTree(inputs.asText()) : inputs)
                    .valueStream()
                    .map(input -> input.path("name").asText(""))
                    .toList();
            return new MlflowModel(
                    content(files, folder, modelFile(description.path("flavors"))),
                    columns.contains("") ? List.of() : columns);
        } catch (IOException e) {
            throw damaged("its MLmodel is not valid YAML, or the signature in it is not JSON");
        }
    }

    /** MLflow may keep a copy of the description further down, in {@code metadata}. */
    private static String folder(Set<String> paths) {
        List<String> folders = paths.stream()
                .filter(MlflowModel::isDescription)
                .map(path -> path.substring(0, path.length() - DESCRIPTION.length()))
                .sorted(Comparator.comparingInt(String::length))
                .toList();
        if (!folders.stream().allMatch(folder -> folder.startsWith(folders.getFirst()))) {
            throw CoppiceException.invalidRequest(
                    "Cannot import the folder: it holds several MLflow models. Send the folder of one.");
        }
        return folders.getFirst();
    }

    private static String modelFile(JsonNode flavours) {
        if (flavours.path("coppice").hasNonNull("bundle")) {
            return flavours.path("coppice").path("bundle").asText();
        }
        String flavour = FLAVOURS.stream().filter(flavours::has).findFirst().orElseThrow(() -> unreadable(flavours));
        String name = flavours.path(flavour).path("data").asText("");
        if (name.endsWith(".pkl") || name.endsWith(".skops")) {
            throw ModelErrors.unsupported(
                    "its MLflow folder holds " + ModelErrors.quote(name)
                            + ", a pickle or skops file of a scikit-learn wrapper, which only Python can open",
                    "Save the booster itself, as in mlflow.lightgbm.save_model(model.booster_, path)");
        }
        return name;
    }

    private static CoppiceException unreadable(JsonNode flavours) {
        if (flavours.has("sklearn")) {
            return ModelErrors.unsupported(
                    "its MLflow flavour is 'sklearn', a pickle or skops file, which only Python can open",
                    "Load it there, convert it with skl2onnx, and send that file or save it with mlflow.onnx");
        }
        List<String> names = flavours.propertyStream()
                .map(flavour -> ModelErrors.quote(flavour.getKey()))
                .limit(5)
                .toList();
        if (names.isEmpty()) {
            return damaged("its MLmodel lists no flavour");
        }
        boolean pickled = flavours.path("python_function").hasNonNull("python_model");
        return ModelErrors.unsupported(
                "its MLflow flavours are " + String.join(", ", names)
                        + (pickled ? ", and its model is a pickle or code, which only Python can run" : ""),
                "Save it with mlflow.xgboost, mlflow.lightgbm, mlflow.catboost or mlflow.onnx");
    }

    private static byte[] content(Map<String, Supplier<byte[]>> files, String folder, String name) {
        Supplier<byte[]> file = files.get(folder + name);
        if (file == null) {
            throw damaged("it lacks the file " + ModelErrors.quote(name) + " that its MLmodel names");
        }
        return file.get();
    }

    private static CoppiceException damaged(String reason) {
        return new CoppiceException(
                ErrorCode.INVALID_MODEL,
                "Cannot read the MLflow folder: " + reason + ". Send the whole folder, as MLflow saved it.");
    }
}
