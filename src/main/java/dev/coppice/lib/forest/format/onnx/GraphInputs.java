package dev.coppice.lib.forest.format.onnx;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ForestFeature;
import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.format.onnx.Column.Form;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The features of a graph: the columns of the inputs that some operator reads. It learns their categories as the graph is followed. */
final class GraphInputs {
    /** Bounds the columns and the categories that following a graph makes, since a few bytes can ask for very many. */
    private static final long MAX_WORK = 1 << 22;

    private final Library library;
    private final List<String> names = new ArrayList<>();
    private final Map<String, Value> values = new HashMap<>();

    /** By feature, for those of strings: each category's code. */
    private final Map<Integer, Map<String, Integer>> vocabularies = new HashMap<>();

    /** The features that splits match exactly with codes, and those that they read in any other way. */
    private final BitSet matched = new BitSet();

    private final BitSet compared = new BitSet();
    private long work;

    GraphInputs(GraphProto graph) {
        Set<String> read = graph.getNodeList().stream()
                .flatMap(node -> node.getInputList().stream())
                .collect(Collectors.toSet());
        Set<String> constants =
                graph.getInitializerList().stream().map(TensorProto::getName).collect(Collectors.toSet());
        List<ValueInfoProto> inputs = graph.getInputList().stream()
                .filter(input -> read.contains(input.getName()) && !constants.contains(input.getName()))
                .toList();
        List<ElementType> types = inputs.stream().map(GraphInputs::type).toList();
        boolean widens = graph.getNodeList().stream()
                .anyMatch(node -> node.getOpType().equals("Cast")
                        && new Operator(node, List.of()).integer("to", 0) == TensorProto.DataType.DOUBLE_VALUE);
        library = types.contains(ElementType.DOUBLE) || (widens && types.contains(ElementType.INTEGER))
                ? Library.ONNX_DOUBLE
                : Library.ONNX;
        inputs.forEach(input -> add(input, inputs.size() == 1));
    }

    private static ElementType type(ValueInfoProto input) {
        int code = input.getType().getTensorType().getElemType();
        return code == TensorProto.DataType.BOOL_VALUE
                ? ElementType.INTEGER
                : ElementType.of(code, "its input " + ModelErrors.quote(input.getName()));
    }

    private void add(ValueInfoProto input, boolean alone) {
        TensorShapeProto shape = input.getType().getTensorType().getShape();
        long width = switch (shape.getDimCount()) {
            case 1 -> 1;
            case 2 -> shape.getDim(1).getDimValue();
            default -> 0;
        };
        if (width < 1) {
            throw ModelErrors.unsupported(
                    "its input " + ModelErrors.quote(input.getName()) + " does not have a fixed number of columns",
                    "Convert it with the shape [None, columns]");
        }
        ModelErrors.requireAtMost(width, Forest.MAX_FEATURES - names.size(), "features");
        ElementType type = type(input);
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            columns.add(column(names.size(), type));
            names.add(width == 1 ? input.getName() : alone ? "f" + i : input.getName() + "_" + i);
        }
        values.put(input.getName(), new Columns(columns, type, shape.getDimCount()));
    }

    private Column column(int feature, ElementType type) {
        if (type == ElementType.STRING) {
            vocabularies.put(feature, new LinkedHashMap<>());
            return new Column.Text(feature);
        }
        Column.Numeric same = new Column.Numeric(feature, x -> x, Double.NaN, Form.SAME, 0);
        return type == ElementType.INTEGER ? truncated(same) : type == ElementType.FLOAT ? rounded(same) : same;
    }

    /** The column as floats. Every code is one already, and so is every feature of a float32 forest. */
    Column.Numeric rounded(Column.Numeric column) {
        boolean keeps = precision() == Precision.FLOAT32 || column.form() == Form.TRUNCATED;
        return column.then(x -> (float) x, keeps ? column.form() : Form.CHANGED);
    }

    /** The column as integers. ONNX has none for NaN, so a missing value stays one. */
    static Column.Numeric truncated(Column.Numeric column) {
        return column.then(
                x -> x < 0 ? Math.ceil(x) : Math.floor(x),
                column.form() == Form.CHANGED ? Form.CHANGED : Form.TRUNCATED);
    }

    /** By the names of the inputs. */
    Map<String, Value> values() {
        return values;
    }

    Library library() {
        return library;
    }

    Precision precision() {
        return library.precision();
    }

    /** The name of a column's feature, for a message. */
    String quote(Column column) {
        return ModelErrors.quote(names.get(column.feature()));
    }

    int code(Column.Text column, String category) {
        Map<String, Integer> codes = vocabularies.computeIfAbsent(column.feature(), _ -> new LinkedHashMap<>());
        return codes.computeIfAbsent(category, _ -> codes.size());
    }

    void spend(long columnsOrCategories) {
        work += columnsOrCategories;
        ModelErrors.requireAtMost(work, MAX_WORK, "columns and categories summed over its operators");
    }

    /** Notes that a split reads a column. A forest discards the fractions of a matched feature, so nothing else may need them. */
    void split(Column column) {
        (column instanceof Column.Coded coded && coded.exact() ? matched : compared).set(column.feature());
        if (matched.get(column.feature()) && compared.get(column.feature())) {
            throw ModelErrors.unsupported(
                    "it both tests " + quote(column) + " for equality and compares it as a quantity",
                    "Train it with that input as one or the other");
        }
    }

    List<ForestFeature> features() {
        return IntStream.range(0, names.size())
                .mapToObj(feature -> {
                    Map<String, Integer> codes = vocabularies.get(feature);
                    return codes == null
                            ? new ForestFeature(names.get(feature), matched.get(feature), null)
                            : new ForestFeature(names.get(feature), true, List.copyOf(codes.keySet()));
                })
                .toList();
    }
}
