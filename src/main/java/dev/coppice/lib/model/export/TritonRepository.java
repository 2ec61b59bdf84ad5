package dev.coppice.lib.model.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.export.onnx.OnnxModel;
import dev.coppice.lib.table.Column;
import java.io.IOException;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * A model repository for Triton. The trees are a model of its FIL back end, and the pipeline one of its ONNX Runtime back
 * end, which an ensemble joins. A refusal's message follows "Cannot export X:".
 */
public final class TritonRepository {
    private static final int MAX_BATCH = 32_768;

    private final Model model;
    private final Forest forest;
    private final String objective;
    private final String name;
    private final int version;

    public TritonRepository(Model model, String name, int version) {
        this.model = model;
        this.name = name;
        this.version = version;
        forest = model.forest().orElseThrow(() -> refused("serves only trees, and this is a k-means model"));
        if (forest.precision() != Precision.FLOAT32) {
            throw refused(
                    "computes in float32, so it would send values near this model's float64 thresholds the wrong way");
        }
        if (forest.hasExactCodes()) {
            throw refused("truncates a category's code, where this model matches it exactly");
        }
        if (model.manifest().offset()) {
            throw refused("cannot add an offset");
        }
        if (model.manifest().intervals() != null) {
            throw refused("gives no prediction intervals");
        }
        objective = objective(forest);
    }

    /** One of XGBoost's that has the forest's link. */
    private static String objective(Forest forest) {
        Link link = forest.link(Output.VALUE);
        boolean multiclass = link.kind() == Link.Kind.SOFTMAX || link.kind() == Link.Kind.ARGMAX;
        if (multiclass != (forest.width(Output.MARGIN) > 1)) {
            throw refused("has several outputs only for a softmax over classes, and this model has %d of '%s'"
                    .formatted(forest.width(Output.MARGIN), forest.objective()));
        }
        String known = switch (link.kind()) {
            case IDENTITY, SORT, GAPS -> "reg:squarederror";
            case SIGMOID -> "binary:logistic";
            case EXP -> "count:poisson";
            case STEP -> "binary:hinge";
            case SOFTMAX -> "multi:softprob";
            case ARGMAX -> "multi:softmax";
            case SOFTPLUS, SIGNED_SQUARE -> null;
        };
        if (known == null || link.scale() != 1) {
            throw refused("lacks the link function of '%s'".formatted(forest.objective()));
        }
        return known;
    }

    /** Only the trees, under the model's name. They take features. */
    public void writeTrees(ZipOutputStream zip) throws IOException {
        trees(zip, name);
    }

    /** The trees, the pipeline, and under the model's name an ensemble of the two, which takes raw columns. */
    public void writeWhole(ZipOutputStream zip) throws IOException {
        OnnxModel pipeline = OnnxModel.pipeline(model, name);
        String features = quoted(Objects.requireNonNull(pipeline.outputs().get(OnnxModel.FEATURES)));
        trees(zip, name + "_trees");

        config(zip, name + "_features", """
                backend: "onnxruntime"
                %soutput { name: %s data_type: TYPE_FP32 dims: [ %d ] }
                instance_group { kind: KIND_CPU }
                dynamic_batching { }
                """.formatted(
                inputs(pipeline, " reshape { }"), features, forest.features().size()));
        zip.putNextEntry(new ZipEntry("%s_features/%d/model.onnx".formatted(name, version)));
        pipeline.writeTo(zip);

        String columns = pipeline.columns().stream()
                .map(column -> "    input_map { key: %1$s value: %1$s }\n".formatted(quoted(column.name())))
                .collect(joining());
        config(zip, name, """
                platform: "ensemble"
                %2$s%3$s
                ensemble_scheduling {
                  step {
                    model_name: "%1$s_features"
                    model_version: -1
                %4$s    output_map { key: %5$s value: %5$s }
                  }
                  step {
                    model_name: "%1$s_trees"
                    model_version: -1
                    input_map { key: "input__0" value: %5$s }
                    output_map { key: "output__0" value: "output__0" }
                  }
                }
                """.formatted(name, inputs(pipeline, ""), output(), columns, features));
        // Triton wants a folder for the version even of an ensemble.
        zip.putNextEntry(new ZipEntry("%s/%d/".formatted(name, version)));
    }

    private void trees(ZipOutputStream zip, String folder) throws IOException {
        String features = model.manifest().features().stream()
                .map(feature -> "#   " + Json.write(feature) + "\n")
                .collect(joining());
        config(zip, folder, """
                backend: "fil"
                # The features, in order. A category's code is its index, and NaN is missing.
                %sinput { name: "input__0" data_type: TYPE_FP32 dims: [ %d ] }
                %s
                instance_group { kind: KIND_AUTO }
                dynamic_batching { }
                parameters { key: "model_type" value { string_value: "xgboost_json" } }
                parameters { key: "is_classifier" value { string_value: "%b" } }
                parameters { key: "predict_proba" value { string_value: "%b" } }
                # The back end wants this of any classifier. It has no use for it here.
                parameters { key: "threshold" value { string_value: "0.5" } }
                """.formatted(
                        features,
                        forest.features().size(),
                        output(),
                        forest.width(Output.MARGIN) > 1,
                        forest.width(Output.VALUE) > 1));
        zip.putNextEntry(new ZipEntry("%s/%d/xgboost.json".formatted(folder, version)));
        FilForest.write(forest, objective, zip);
    }

    private String output() {
        var classes = model.manifest().classes();
        return (classes == null ? "" : "# The classes: " + Json.write(classes) + "\n")
                + "output { name: \"output__0\" data_type: TYPE_FP32 dims: [ %d ] }"
                        .formatted(forest.width(Output.VALUE));
    }

    private static String inputs(OnnxModel pipeline, String reshape) {
        return pipeline.columns().stream()
                .map(column -> "input { name: %s data_type: %s dims: [ 1 ]%s }\n"
                        .formatted(quoted(column.name()), type(column), reshape))
                .collect(joining());
    }

    private static String type(Column column) {
        return switch (column.type()) {
            case DOUBLE, BOOLEAN -> "TYPE_FP64";
            case INTEGER, TIMESTAMP -> "TYPE_INT64";
            case STRING, UNSUPPORTED -> "TYPE_STRING";
        };
    }

    /** It has no {@code name}, which Triton then takes from the folder. */
    private static void config(ZipOutputStream zip, String folder, String text) throws IOException {
        zip.putNextEntry(new ZipEntry(folder + "/config.pbtxt"));
        zip.write(("max_batch_size: " + MAX_BATCH + "\n" + text).getBytes(UTF_8));
    }

    private static String quoted(String text) {
        return '"' + TextFormat.escapeBytes(ByteString.copyFromUtf8(text)) + '"';
    }

    private static CoppiceException refused(String reason) {
        return new CoppiceException(
                ErrorCode.UNSUPPORTED_MODEL,
                "the FIL back end " + reason + ". Ask for format=onnx, which is for Triton's ONNX Runtime back end.");
    }
}
