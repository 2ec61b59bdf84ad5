package dev.coppice.lib.model.export.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Builds one graph. Equal nodes and constants are shared, and those that no output needs are left out. */
final class OnnxGraph {
    /** In a shape, the number of rows. */
    static final long ROWS = -1;

    private static final int IR_VERSION = 9;
    /** The first with regular expressions and with operators that split and join strings. */
    private static final int OPSET = 20;

    private static final String ML_DOMAIN = "ai.onnx.ml";
    private static final int ML_OPSET = 4;
    private static final Set<String> ML_OPERATORS = Set.of("LabelEncoder", "TreeEnsembleRegressor");

    /** Every name in the model, which a loop's body shares with the graph around it. */
    private final Set<String> names;

    private final GraphProto.Builder proto = GraphProto.newBuilder();
    private final Map<NodeProto, String> nodes = new LinkedHashMap<>();
    private final Map<TensorProto, String> constants = new LinkedHashMap<>();

    OnnxGraph() {
        this(new HashSet<>());
    }

    private OnnxGraph(Set<String> names) {
        this.names = names;
    }

    /** A graph for the body of a loop in this one. */
    OnnxGraph body() {
        return new OnnxGraph(names);
    }

    /** A tensor of the graph around this one. */
    Tensor outer(Tensor tensor) {
        return new Tensor(this, tensor.name(), tensor.type());
    }

    /** A name that is taken gains underscores. So a model declares its inputs before it has any other name. */
    Tensor input(String name, DataType type, long... shape) {
        Tensor input = new Tensor(this, unique(name), type);
        proto.addInput(described(input.name(), type, shape));
        return input;
    }

    /** Returns the name that the output got. */
    String output(String name, Tensor value, long... shape) {
        String own = unique(name);
        nodes.put(
                NodeProto.newBuilder()
                        .setOpType("Identity")
                        .setName(own)
                        .addInput(value.name())
                        .build(),
                own);
        proto.addOutput(described(own, value.type(), shape));
        return own;
    }

    Tensor node(String operator, DataType type, List<Tensor> inputs, AttributeProto... attributes) {
        NodeProto node = NodeProto.newBuilder()
                .setOpType(operator)
                .setDomain(ML_OPERATORS.contains(operator) ? ML_DOMAIN : "")
                .addAllInput(inputs.stream().map(Tensor::name).toList())
                .addAllAttribute(List.of(attributes))
                .build();
        return new Tensor(this, nodes.computeIfAbsent(node, _ -> unique(operator + "_" + names.size())), type);
    }

    /** A scalar of a numeric type. */
    Tensor scalar(DataType type, double value) {
        TensorProto.Builder scalar = TensorProto.newBuilder();
        return constant(
                type,
                switch (type) {
                    case FLOAT -> scalar.addFloatData((float) value);
                    case DOUBLE -> scalar.addDoubleData(value);
                    case INT64 -> scalar.addInt64Data((long) value);
                    default -> throw new IllegalArgumentException(type + " is no number");
                });
    }

    Tensor of(double value) {
        return scalar(DataType.DOUBLE, value);
    }

    Tensor of(long value) {
        return constant(DataType.INT64, TensorProto.newBuilder().addInt64Data(value));
    }

    Tensor of(boolean value) {
        return constant(DataType.BOOL, TensorProto.newBuilder().addInt32Data(value ? 1 : 0));
    }

    Tensor of(String value) {
        return constant(DataType.STRING, TensorProto.newBuilder().addStringData(ByteString.copyFromUtf8(value)));
    }

    Tensor longs(long... values) {
        TensorProto.Builder list = TensorProto.newBuilder().addDims(values.length);
        Arrays.stream(values).forEach(list::addInt64Data);
        return constant(DataType.INT64, list);
    }

    Tensor doubles(double... values) {
        TensorProto.Builder list = TensorProto.newBuilder().addDims(values.length);
        Arrays.stream(values).forEach(list::addDoubleData);
        return constant(DataType.DOUBLE, list);
    }

    Tensor constant(DataType type, TensorProto.Builder data) {
        TensorProto tensor = data.setDataType(type.getNumber()).build();
        return new Tensor(this, constants.computeIfAbsent(tensor, _ -> unique("constant_" + names.size())), type);
    }

    /** Matrices side by side. */
    Tensor beside(List<Tensor> matrices) {
        return node("Concat", matrices.getFirst().type(), matrices, Attributes.of("axis", 1));
    }

    GraphProto build(String name) {
        Set<String> needed = new HashSet<>();
        proto.getOutputList().forEach(output -> needed.add(output.getName()));
        List<NodeProto> kept = new ArrayList<>();
        for (Map.Entry<NodeProto, String> entry : new ArrayList<>(nodes.entrySet()).reversed()) {
            if (needed.contains(entry.getValue())) {
                reads(entry.getKey()).forEach(needed::add);
                kept.add(withOutputs(entry.getKey(), entry.getValue()));
            }
        }
        GraphProto.Builder graph = proto.clone().setName(name).addAllNode(kept.reversed());
        constants.forEach((tensor, own) -> {
            if (needed.contains(own)) {
                graph.addInitializer(tensor.toBuilder().setName(own));
            }
        });
        return graph.build();
    }

    ModelProto.Builder model(String name) {
        return ModelProto.newBuilder()
                .setIrVersion(IR_VERSION)
                .setProducerName("Coppice")
                .addOpsetImport(OperatorSetIdProto.newBuilder().setDomain("").setVersion(OPSET))
                .addOpsetImport(
                        OperatorSetIdProto.newBuilder().setDomain(ML_DOMAIN).setVersion(ML_OPSET))
                .setGraph(build(name));
    }

    /** Two operators have a second output, which must have a name although nothing reads it. */
    private NodeProto withOutputs(NodeProto node, String output) {
        NodeProto.Builder whole = node.toBuilder().setName(output).addOutput(output);
        if (node.getOpType().equals("StringSplit") || node.getOpType().equals("TopK")) {
            whole.addOutput(unique(output + "_unused"));
        }
        return whole.build();
    }

    private static Stream<String> reads(NodeProto node) {
        return Stream.concat(
                node.getInputList().stream(),
                node.getAttributeList().stream()
                        .flatMap(attribute -> attribute.getG().getNodeList().stream())
                        .flatMap(OnnxGraph::reads));
    }

    private String unique(String wanted) {
        String name = wanted;
        while (!names.add(name)) {
            name += "_";
        }
        return name;
    }

    private static ValueInfoProto described(String name, DataType type, long... shape) {
        TensorShapeProto.Builder dimensions = TensorShapeProto.newBuilder();
        for (long size : shape) {
            if (size == ROWS) {
                dimensions.addDimBuilder().setDimParam("rows");
            } else {
                dimensions.addDimBuilder().setDimValue(size);
            }
        }
        return ValueInfoProto.newBuilder()
                .setName(name)
                .setType(TypeProto.newBuilder()
                        .setTensorType(TypeProto.Tensor.newBuilder()
                                .setElemType(type.getNumber())
                                .setShape(dimensions)))
                .build();
    }
}
