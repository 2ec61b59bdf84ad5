package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.FLOAT;
import static dev.coppice.lib.model.export.onnx.OnnxGraph.ROWS;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.StringStringEntryProto;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Predictor;
import dev.coppice.lib.table.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A model as an ONNX file. The factories refuse what cannot be exact, with a message that follows "Cannot export X:".
 *
 * @param columns the raw columns that are its inputs; none if it takes {@link #FEATURES}
 * @param outputs the name of each output by its usual one, from which it differs only if a column has that
 */
public record OnnxModel(ModelProto proto, List<Column> columns, Map<String, String> outputs) {
    public static final String FEATURES = "features";

    /** A file may have 2 GB, of which the trees can take a third. */
    private static final long MAX_VOCABULARY_BYTES = 1L << 30;

    /** From raw columns to answers. */
    public static OnnxModel whole(Model model, String name) {
        OnnxGraph graph = new OnnxGraph();
        OnnxPipeline pipeline = new OnnxPipeline(model.inputs().recipe());
        Map<String, String> outputs = answer(model, features(model, pipeline, graph));
        return finish(model, name, graph, pipeline.inputs().columns(), outputs);
    }

    /** From raw columns to {@link #FEATURES}. */
    public static OnnxModel pipeline(Model model, String name) {
        OnnxGraph graph = new OnnxGraph();
        OnnxPipeline pipeline = new OnnxPipeline(model.inputs().recipe());
        String output = graph.output(
                FEATURES,
                features(model, pipeline, graph),
                ROWS,
                model.manifest().features().size());
        return finish(model, name, graph, pipeline.inputs().columns(), Map.of(FEATURES, output));
    }

    /** From {@link #FEATURES} to answers. */
    public static OnnxModel predictor(Model model, String name) {
        OnnxGraph graph = new OnnxGraph();
        Manifest manifest = model.manifest();
        Tensor features = graph.input(
                FEATURES,
                model.precision() == Precision.FLOAT32 ? FLOAT : DOUBLE,
                ROWS,
                manifest.features().size());
        return finish(model, name, graph, List.of(), answer(model, features));
    }

    private static Tensor features(Model model, OnnxPipeline pipeline, OnnxGraph graph) {
        if (model.vocabularyBytes() > MAX_VOCABULARY_BYTES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "its vocabularies are too large for an ONNX file. Ask for pipeline=false, which gives a model that takes the features.");
        }
        return pipeline.features(graph, model.vocabularies(), model.precision());
    }

    private static Map<String, String> answer(Model model, Tensor features) {
        Tensor margins;
        Tensor values;
        switch (model.predictor()) {
            case Predictor.Trees(Forest forest) -> {
                margins = margins(model, forest, features);
                values = OutputNodes.values(forest.link(Output.VALUE), margins, model.width(Output.MARGIN));
            }
            case Predictor.Clusters clusters -> {
                NearestCentre centre = NearestCentre.of(clusters.centres(), features);
                margins = centre.distances();
                values = centre.nearest();
            }
        }
        Map<String, String> outputs = new LinkedHashMap<>();
        addOutput(outputs, "predictions", values, model.width(Output.VALUE));
        Manifest manifest = model.manifest();
        if (manifest.classes() != null) {
            outputs.put(
                    "labels", features.graph().output("labels", OutputNodes.labels(manifest.classes(), values), ROWS));
        }
        if (manifest.intervals() != null) {
            addOutput(outputs, "intervals", OutputNodes.intervals(manifest.intervals(), values), 2);
        }
        addOutput(outputs, "margins", margins, model.width(Output.MARGIN));
        return outputs;
    }

    private static Tensor margins(Model model, Forest forest, Tensor features) {
        Double marker = model.manifest().provenance().missing();
        Tensor margins =
                TreeEnsemble.margins(forest, marker == null ? features : features.nanWhere(features.equalTo(marker)));
        return model.manifest().offset()
                ? margins.as(features.type())
                        .plus(features.column(-1).asMatrix())
                        .as(FLOAT)
                : margins;
    }

    /** As in an answer of {@code /predict}, one number a row is a list and not a matrix. */
    private static void addOutput(Map<String, String> outputs, String name, Tensor matrix, int width) {
        OnnxGraph graph = matrix.graph();
        outputs.put(
                name,
                width == 1 ? graph.output(name, matrix.column(0), ROWS) : graph.output(name, matrix, ROWS, width));
    }

    private static OnnxModel finish(
            Model model, String name, OnnxGraph graph, List<Column> columns, Map<String, String> outputs) {
        ModelProto.Builder proto = graph.model(name)
                .addMetadataProps(entry("columns", columns))
                .addMetadataProps(entry("features", model.manifest().features()));
        Classes classes = model.manifest().classes();
        if (classes != null) {
            proto.addMetadataProps(entry("classes", classes));
        }
        return new OnnxModel(proto.build(), columns, outputs);
    }

    private static StringStringEntryProto entry(String key, Object value) {
        return StringStringEntryProto.newBuilder()
                .setKey("coppice." + key)
                .setValue(Json.write(value))
                .build();
    }

    public void writeTo(OutputStream out) throws IOException {
        proto.writeTo(out);
    }
}
