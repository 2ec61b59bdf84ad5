package dev.coppice.lib.forest.format.onnx;

import dev.coppice.lib.forest.format.onnx.Column.Coded;
import dev.coppice.lib.forest.format.onnx.Column.Numeric;
import dev.coppice.lib.forest.format.onnx.Column.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** Follows the operators that make numbers of categories, so that a split on their result becomes a categorical one. */
record Encoders(GraphInputs graph, Operator operator, Columns in) {
    /** {@code LabelEncoder}: a number for each key, and a default. */
    Columns label() {
        if (operator.has("values_strings")
                || operator.has("classes_strings")
                || operator.tensor("values_tensor").isText()) {
            throw operator.unsupported("gives strings, or is of the first version of ai.onnx.ml");
        }
        ElementType type = operator.has("values_tensor")
                ? ElementType.of(operator.tensor("values_tensor").tensor().getDataType(), "a 'LabelEncoder'")
                : operator.has("values_floats") ? ElementType.FLOAT : ElementType.INTEGER;
        double other = operator.has("default_tensor")
                ? operator.numbers("default_tensor", 1)[0]
                : type.isReal() ? operator.real("default_float", 0) : (double) operator.integer("default_int64", -1);
        List<?> keys = keys(first("keys_strings", "keys_int64s", "keys_floats", "keys_tensor"));
        double[] values = operator.numbers(first("values_int64s", "values_floats", "values_tensor"), keys.size());
        Map<Object, Double> table = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            if (table.put(keys.get(i), values[i]) != null) {
                throw operator.damaged("has a key twice");
            }
        }
        return new Columns(
                in.all().stream().map(column -> lookUp(column, table, other)).toList(), type, in.rank());
    }

    /** {@code OneHotEncoder}: a column for each category. It truncates numbers. */
    Columns oneHot() {
        if (in.width() != 1) {
            throw operator.unsupported("encodes " + in.width() + " columns at once");
        }
        Column source = switch (in.all().getFirst()) {
            case Numeric numeric -> GraphInputs.truncated(numeric);
            case Coded coded -> coded.then(x -> Double.isNaN(x) ? x : (double) (long) x);
            case Text text -> text;
        };
        List<Column> columns = new ArrayList<>();
        for (Object key : keys(first("cats_strings", "cats_int64s"))) {
            columns.add(lookUp(source, Map.of(key, 1.0), 0));
        }
        return new Columns(columns, ElementType.FLOAT, in.rank() + 1);
    }

    private String first(String... names) {
        return Arrays.stream(names)
                .filter(operator::has)
                .findFirst()
                .orElseThrow(() -> operator.damaged("has no '" + names[0] + "', nor another such list"));
    }

    /** Strings or doubles, whichever the input holds. */
    private List<?> keys(String name) {
        boolean text = name.endsWith("_strings") || operator.tensor(name).isText();
        if (text != (in.type() == ElementType.STRING)) {
            throw operator.damaged("has keys of another type than its input");
        }
        if (text) {
            return name.endsWith("_strings")
                    ? operator.strings(name)
                    : operator.tensor(name).strings();
        }
        return Arrays.stream(operator.numbers(name)).mapToObj(key -> key + 0.0).toList();
    }

    private Column lookUp(Column column, Map<Object, Double> table, double other) {
        graph.spend(column instanceof Coded coded ? coded.values().size() : table.size());
        DoubleUnaryOperator lookup = x -> table.getOrDefault(x + 0.0, other);
        if ((column instanceof Text) != (in.type() == ElementType.STRING)) {
            throw operator.damaged("takes both strings and numbers");
        }
        return switch (column) {
            case Coded coded -> coded.then(lookup);
            case Numeric numeric ->
                numeric.coded(
                        graph.quote(numeric), table.keySet().stream().mapToDouble(Double.class::cast), lookup, other);
            case Text text -> {
                Map<Integer, Double> values = new HashMap<>();
                table.forEach((key, value) -> values.put(graph.code(text, (String) key), value));
                yield new Coded(text.feature(), values, other, other, false);
            }
        };
    }
}
