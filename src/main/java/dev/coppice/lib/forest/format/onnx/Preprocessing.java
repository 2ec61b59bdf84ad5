package dev.coppice.lib.forest.format.onnx;

import dev.coppice.lib.forest.format.onnx.Column.Coded;
import dev.coppice.lib.forest.format.onnx.Column.Form;
import dev.coppice.lib.forest.format.onnx.Column.Numeric;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Follows the operators before the trees: those that arrange columns, and those that change each column on its own. */
record Preprocessing(GraphInputs graph, Operator operator, Columns in) {
    Columns apply() {
        Columns out = switch (operator.type()) {
            case "Cast" -> cast(ElementType.of(operator.integer("to", 0), "a 'Cast'"));
            case "Concat" -> concat();
            case "Reshape" -> reshape();
            case "Flatten" -> flatten();
            case "ArrayFeatureExtractor" -> select(-1, 1);
            case "Gather" ->
                select(operator.integer("axis", 0), operator.constant(1).rank());
            case "Imputer" -> impute();
            case "Scaler" -> scale();
            case "Add" -> arithmetic(Double::sum);
            case "Sub" -> arithmetic((x, y) -> x - y);
            case "Mul" -> arithmetic((x, y) -> x * y);
            case "Div" -> arithmetic((x, y) -> x / y);
            case "LabelEncoder" -> new Encoders(graph, operator, in).label();
            case "OneHotEncoder" -> new Encoders(graph, operator, in).oneHot();
            default ->
                throw operator.unsupported(
                        "is not a tree ensemble, nor a step that can be folded into one",
                        "Send a model of trees, and prepare its inputs with other steps");
        };
        graph.spend(out.all().stream()
                .mapToLong(column ->
                        column instanceof Coded coded ? 1L + coded.values().size() : 1)
                .sum());
        return out;
    }

    Columns cast(ElementType to) {
        if (to == in.type()) {
            return in;
        }
        return switch (to) {
            case FLOAT -> each(to, i -> change(i, x -> (float) x, graph::rounded));
            case DOUBLE -> each(to, i -> change(i, x -> x, column -> column));
            case INTEGER ->
                each(to, i -> change(i, x -> Double.isNaN(x) ? x : (double) (long) x, GraphInputs::truncated));
            case STRING -> throw operator.unsupported("makes strings of numbers");
        };
    }

    private Columns concat() {
        List<Column> all = new ArrayList<>();
        for (Value input : operator.inputs()) {
            if (!(input instanceof Columns part) || !part.isColumnAxis(operator.integer("axis", 0))) {
                throw operator.unsupported("joins something other than columns of the inputs");
            }
            graph.spend(part.width());
            all.addAll(part.all());
        }
        return new Columns(all, in.type(), in.rank());
    }

    private Columns reshape() {
        double[] shape = operator.constant(1).numbers();
        if (!Columns.keepsRows(shape, in.width())) {
            throw operator.unsupported("does not keep each row as one");
        }
        return new Columns(in.all(), in.type(), shape.length);
    }

    private Columns flatten() {
        if (operator.integer("axis", 1) != 1) {
            throw operator.unsupported("does not keep each row as one");
        }
        return new Columns(in.all(), in.type(), 2);
    }

    private Columns select(long axis, int indexRank) {
        if (!in.isColumnAxis(axis) || indexRank > 1) {
            throw operator.unsupported("picks something other than columns");
        }
        List<Column> picked = new ArrayList<>();
        for (double index : operator.constant(1).numbers()) {
            if (!(index >= -in.width() && index < in.width())) {
                throw operator.damaged("picks column " + (long) index + " of " + in.width());
            }
            picked.add(in.all().get(Math.floorMod((int) index, in.width())));
        }
        return new Columns(picked, in.type(), in.rank() - 1 + indexRank);
    }

    private Columns impute() {
        if (!in.type().isReal() || !Double.isNaN(operator.real("replaced_value_float", 0))) {
            throw operator.unsupported(
                    "replaces a value other than NaN", "Convert it with inputs of floats, in which NaN is missing");
        }
        double[] fills = perColumn(operator.numbers("imputed_value_floats"));
        return each(in.type(), i -> {
            DoubleUnaryOperator fill = x -> Double.isNaN(x) ? fills[i] : x;
            return change(
                    i,
                    fill,
                    old -> new Numeric(
                            old.feature(), old.map(), fill.applyAsDouble(old.missing()), old.form(), old.steps()));
        });
    }

    /** ONNX Runtime works in doubles only on an input of doubles, and always gives floats. */
    private Columns scale() {
        double[] offsets = perColumn(operator.numbers("offset"));
        double[] scales = perColumn(operator.numbers("scale"));
        return each(
                ElementType.FLOAT,
                i -> monotonic(
                        i,
                        in.type() == ElementType.DOUBLE
                                ? x -> (float) ((x - offsets[i]) * scales[i])
                                : x -> ((float) x - (float) offsets[i]) * (float) scales[i]));
    }

    /** A double holds over twice a float's digits, so rounding its result gives that of float arithmetic. */
    private Columns arithmetic(DoubleBinaryOperator function) {
        Constant constant = operator.constant(1);
        if (!in.type().isReal() || !constant.isOneRow() || constant.rank() > in.rank()) {
            throw operator.unsupported("works on integers, or differs from row to row");
        }
        double[] operands = perColumn(constant.numbers());
        return each(
                in.type(),
                i -> monotonic(
                        i,
                        in.type() == ElementType.DOUBLE
                                ? x -> function.applyAsDouble(x, operands[i])
                                : x -> (float) function.applyAsDouble(x, operands[i])));
    }

    private double[] perColumn(double[] numbers) {
        if (numbers.length != 1 && numbers.length != in.width()) {
            throw operator.damaged("has " + numbers.length + " numbers for " + in.width() + " columns");
        }
        double[] all = new double[in.width()];
        Arrays.setAll(all, i -> numbers[i % numbers.length]);
        return all;
    }

    /** Arithmetic with a finite constant, and no factor of 0, keeps both infinities. Any other would make NaN of some number. */
    private Column monotonic(int column, DoubleUnaryOperator function) {
        if (!Double.isInfinite(function.applyAsDouble(Double.POSITIVE_INFINITY))
                || !Double.isInfinite(function.applyAsDouble(Double.NEGATIVE_INFINITY))
                || Double.isNaN(function.applyAsDouble(0))) {
            throw operator.unsupported("scales " + graph.quote(in.all().get(column)) + " by 0, infinity or NaN");
        }
        return change(column, function, numeric -> numeric.then(function, Form.CHANGED));
    }

    private Column change(int column, DoubleUnaryOperator ofCoded, UnaryOperator<Numeric> ofNumeric) {
        return switch (in.all().get(column)) {
            case Numeric numeric -> ofNumeric.apply(numeric);
            case Coded coded -> coded.then(ofCoded);
            case Column.Text text -> throw operator.unsupported("makes numbers of the strings in " + graph.quote(text));
        };
    }

    private Columns each(ElementType type, IntFunction<Column> column) {
        return new Columns(IntStream.range(0, in.width()).mapToObj(column).toList(), type, in.rank());
    }
}
