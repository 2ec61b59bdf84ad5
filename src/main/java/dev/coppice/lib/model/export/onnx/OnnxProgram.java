package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.DOUBLE;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.STRING;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.Op;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.pipeline.expression.Ranges;
import dev.coppice.lib.pipeline.expression.StringFunctions;
import dev.coppice.lib.pipeline.vocabulary.TableColumn;
import dev.coppice.lib.pipeline.vocabulary.Vocabulary;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.table.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lowers a pipeline's primitives to ONNX's operators. ONNX has no nulls, so each value has a mask beside it. */
final class OnnxProgram {
    /** The most keys that lowered text is looked up among. */
    private static final int MAX_LOWERED_KEYS = 1000;

    /**
     * A node in every row. Either tensor may be a scalar.
     *
     * @param data NaN where a double is missing, and anything at all where another type is
     * @param lowered whether the value is {@code data} in lower case. ONNX cannot lower text as the pipeline does, but
     *     what compares it with constants can allow for that
     */
    record Value(Tensor data, Tensor missing, boolean lowered) {
        Value(Tensor data, Tensor missing) {
            this(data, missing, false);
        }

        static Value ofDoubles(Tensor data) {
            return new Value(data, data.isNaN());
        }

        Tensor isTrue() {
            return data.and(missing.not());
        }

        Tensor isFalse() {
            return data.not().and(missing.not());
        }
    }

    /** A node that ONNX cannot compute exactly. The message says what it does, in a user's words. */
    static final class Inexpressible extends RuntimeException {
        private static final long serialVersionUID = 1L;
        final transient Expr node;

        Inexpressible(Expr node, String what) {
            super(what);
            this.node = node;
        }
    }

    private final OnnxGraph graph;
    private final Map<String, Value> inputs;
    private final VocabularyStore vocabularies;
    private final Tensor anyColumn;
    private final Map<Expr, Value> values = new HashMap<>();

    /** {@code inputs} has at least one column, by name. */
    OnnxProgram(Map<String, Value> inputs, VocabularyStore vocabularies) {
        this.inputs = inputs;
        this.vocabularies = vocabularies;
        anyColumn = inputs.values().iterator().next().data();
        graph = anyColumn.graph();
    }

    /** A node's value, with an entry for each row. */
    Value column(Expr result) {
        for (Expr node : Program.of(List.of(result)).nodes()) {
            if (!values.containsKey(node)) {
                values.put(node, lower(node));
            }
        }
        Value value = plain(result);
        return new Value(value.data.shapedAs(anyColumn), value.missing.shapedAs(anyColumn));
    }

    private Value lower(Expr node) {
        return switch (node.op()) {
            case INPUT -> requireNonNull(inputs.get(node.text()));
            case LITERAL -> literal(node);
            case ADD, ADD_LONG -> strict(node, arg(node, 0).plus(arg(node, 1)));
            case SUBTRACT -> strict(node, arg(node, 0).minus(arg(node, 1)));
            case MULTIPLY, MULTIPLY_LONG -> strict(node, arg(node, 0).times(arg(node, 1)));
            case DIVIDE -> strict(node, arg(node, 0).shapedAs(anyColumn).over(arg(node, 1)));
            case REMAINDER -> strict(node, arg(node, 0).apply("Mod", arg(node, 1), Attributes.of("fmod", 1)));
            case POWER -> strict(node, arg(node, 0).apply("Pow", arg(node, 1)).nanWhere(anyMissing(node)));
            case ABS -> strict(node, arg(node, 0).apply("Abs"));
            case FLOOR -> strict(node, arg(node, 0).apply("Floor"));
            case CEIL -> strict(node, arg(node, 0).apply("Ceil"));
            case SQRT -> strict(node, arg(node, 0).apply("Sqrt"));
            case LN -> strict(node, arg(node, 0).apply("Log"));
            case EXP -> strict(node, arg(node, 0).apply("Exp"));
            case SIN -> strict(node, Trigonometry.sin(arg(node, 0)));
            case COS -> strict(node, Trigonometry.cos(arg(node, 0)));
            case TAN -> strict(node, Trigonometry.tan(arg(node, 0)));
            case ASIN -> strict(node, Trigonometry.asin(arg(node, 0)));
            case ACOS -> strict(node, Trigonometry.acos(arg(node, 0)));
            case ATAN -> strict(node, Trigonometry.atan2(arg(node, 0), graph.of(1.0)));
            case ATAN2 -> strict(node, Trigonometry.atan2(arg(node, 0), arg(node, 1)));
            case DEFINED -> value(node.arg(0));
            case DIVIDE_LONG -> strict(node, arg(node, 0).over(arg(node, 1)));
            case REMAINDER_LONG -> strict(node, remainder(arg(node, 0), arg(node, 1)));
            case BIT_AND -> strict(node, arg(node, 0).apply("BitwiseAnd", arg(node, 1)));
            case BIT_XOR -> strict(node, arg(node, 0).apply("BitwiseXor", arg(node, 1)));
            case SHIFT_RIGHT ->
                strict(node, shiftRight(arg(node, 0), (Long)
                        requireNonNull(node.arg(1).value())));
            case EQUAL -> strict(node, equal(node));
            case LESS -> strict(node, ordered(node, 0).below(ordered(node, 1)));
            case LESS_OR_EQUAL -> strict(node, ordered(node, 0).atMost(ordered(node, 1)));
            case NOT -> strict(node, arg(node, 0).not());
            case AND, OR -> logic(node.op(), value(node.arg(0)), value(node.arg(1)));
            case IS_MISSING -> new Value(value(node.arg(0)).missing, graph.of(false));
            case IF -> choose(value(node.arg(0)).isTrue(), node.arg(1), node.arg(2));
            case COALESCE -> choose(value(node.arg(0)).missing, node.arg(1), node.arg(0));
            case LOOKUP -> lookUp(node);
            case CODE -> code(node);
            case GATHER -> gather(node);
            case SEARCH -> throw new Inexpressible(node, "looks rows up as of a time");
            case RANGE_LOOKUP -> strict(node, Lookups.inRanges(arg(node, 0), node.value(Ranges.class)));
            case TO_DOUBLE -> Value.ofDoubles(arg(node, 0).as(DOUBLE).nanWhere(anyMissing(node)));
            case TO_LONG -> strict(node, arg(node, 0).as(INT64));
            case LONG_TEXT -> strict(node, arg(node, 0).as(STRING));
            case PARSE_LONG ->
                new Value(
                        Texts.parseLong(arg(node, 0)),
                        Texts.isLong(arg(node, 0)).not().or(anyMissing(node)));
            case PARSE_DOUBLE -> Value.ofDoubles(Texts.parseDouble(arg(node, 0)).nanWhere(anyMissing(node)));
            case CONCAT -> strict(node, arg(node, 0).apply("StringConcat", arg(node, 1)));
            case LOWER -> new Value(value(node.arg(0)).data, anyMissing(node), true);
            case TRIM -> {
                Value text = value(node.arg(0));
                yield new Value(Texts.trim(text.data.shapedAs(anyColumn), node.text()), text.missing, text.lowered);
            }
            case LIKE -> {
                Value text = value(node.arg(0));
                String regex = Texts.like(node.text(), text.lowered ? Texts::loweredTo : Texts::exactly);
                yield strict(node, text.data.matches(regex));
            }
            case REPLACE ->
                strict(
                        node,
                        Texts.replace(arg(node, 0).shapedAs(anyColumn), node.value(StringFunctions.Replacement.class)));
            case UPPER -> throw new Inexpressible(node, "puts a string in upper case (upper)");
            case SPLIT_PART -> throw new Inexpressible(node, "takes a part of a string (split_part)");
            case REGEXP_EXTRACT -> throw new Inexpressible(node, "takes a part of a string (regexp_extract)");
            case DOUBLE_TEXT -> throw new Inexpressible(node, "writes a double as text");
            case TIMESTAMP_TEXT -> throw new Inexpressible(node, "writes a timestamp as text");
            case PARSE_TIMESTAMP -> throw new Inexpressible(node, "reads text as a timestamp");
            case LENGTH -> throw new Inexpressible(node, "counts the characters of a string");
            case SLICE -> throw new Inexpressible(node, "takes a part of a string (substr)");
            case TEXT_HASH -> throw new Inexpressible(node, "hashes a string");
            case ROW, FILE_KEY -> throw new Inexpressible(node, "chooses rows by a hash");
            case UNFITTED -> throw Fit.notFitted();
        };
    }

    private Value value(Expr node) {
        return requireNonNull(values.get(node));
    }

    private Value plain(Expr node) {
        if (value(node).lowered) {
            throw new Inexpressible(node, "uses the result of lower() other than to compare it with a few constants");
        }
        return value(node);
    }

    private Tensor arg(Expr node, int index) {
        return plain(node.arg(index)).data;
    }

    private Tensor anyMissing(Expr node) {
        return node.args().stream().map(arg -> value(arg).missing).reduce(graph.of(false), Tensor::or);
    }

    /** A result that is missing when an argument is. Among doubles, NaN sees to that. */
    private Value strict(Expr node, Tensor data) {
        return data.type() == DOUBLE ? Value.ofDoubles(data) : new Value(data, anyMissing(node));
    }

    private Value literal(Expr node) {
        Object value = node.value();
        Tensor data = switch (node.type()) {
            case DOUBLE -> graph.of(value instanceof Double number ? number : Double.NaN);
            case INTEGER, TIMESTAMP -> graph.of(value instanceof Long number ? number : 0L);
            case BOOLEAN -> graph.of(node.isTrue());
            case STRING, UNSUPPORTED -> graph.of(value instanceof String text ? text : "");
        };
        return new Value(data, graph.of(value == null));
    }

    /** ONNX Runtime's {@code Mod} with this sign goes through doubles. */
    private static Tensor remainder(Tensor dividend, Tensor divisor) {
        return dividend.minus(dividend.over(divisor).times(divisor));
    }

    /** {@code BitShift} takes no signed numbers, so this divides a number whose low bits are cleared. */
    private Tensor shiftRight(Tensor value, long bits) {
        return bits == Long.SIZE - 1
                ? value.below(0).as(INT64).apply("Neg")
                : value.apply("BitwiseAnd", graph.of(-1L << bits)).over(graph.of(1L << bits));
    }

    private Tensor equal(Expr node) {
        for (int side = 0; side < 2; side++) {
            Value text = value(node.arg(side));
            Expr other = node.arg(1 - side);
            if (text.lowered && other.isLiteral()) {
                return other.isNull() ? graph.of(false) : Texts.lowersTo(text.data, other.text());
            }
        }
        return arg(node, 0).equalTo(arg(node, 1));
    }

    private Tensor ordered(Expr node, int index) {
        Tensor data = arg(node, index);
        if (data.type() == STRING) {
            throw new Inexpressible(node, "compares strings by their order");
        }
        return data.type() == BOOL ? data.as(INT64) : data;
    }

    private static Value logic(Op op, Value left, Value right) {
        Tensor isTrue =
                op == Op.AND ? left.isTrue().and(right.isTrue()) : left.isTrue().or(right.isTrue());
        Tensor isFalse = op == Op.AND
                ? left.isFalse().or(right.isFalse())
                : left.isFalse().and(right.isFalse());
        return new Value(isTrue, isTrue.or(isFalse).not());
    }

    private Value choose(Tensor condition, Expr then, Expr otherwise) {
        boolean lowered = isLowered(then) && isLowered(otherwise) && (value(then).lowered || value(otherwise).lowered);
        Value first = lowered ? value(then) : plain(then);
        Value second = lowered ? value(otherwise) : plain(otherwise);
        if (first.data.type() == DOUBLE) {
            return Value.ofDoubles(condition.choose(first.data, second.data));
        }
        Tensor data = otherwise.isNull() ? first.data : condition.choose(first.data, second.data);
        return new Value(data, condition.choose(first.missing, second.missing), lowered);
    }

    /** Whether lowering its data gives its value. */
    private boolean isLowered(Expr node) {
        return value(node).lowered
                || node.isNull()
                || (node.isLiteral()
                        && node.value() instanceof String text
                        && text.equals(StringFunctions.lower(text)));
    }

    private Value lookUp(Expr node) {
        Value value = value(node.arg(0));
        Tensor index = value.lowered && node.keys().size() <= MAX_LOWERED_KEYS
                ? Lookups.indexOfLowered(value.data, node.keys())
                : Lookups.index(arg(node, 0), node.keys());
        return new Value(index, index.below(0).or(value.missing));
    }

    private Value code(Expr node) {
        Tensor code = Lookups.code(arg(node, 0), vocabularies.get(node.codes()));
        return new Value(anyMissing(node).choose(graph.of(Vocabulary.MISSING), code), graph.of(false));
    }

    /** Each list has one more entry than the table, for a row that is missing. */
    private Value gather(Expr node) {
        TableColumn column = vocabularies.column(node.column());
        Tensor row = anyMissing(node).choose(graph.of((long) column.rows()), arg(node, 0));
        Tensor data = Lookups.values(graph, column, node.type()).at(row);
        return node.type() == ColumnType.DOUBLE
                ? Value.ofDoubles(data)
                : new Value(
                        node.type() == ColumnType.BOOLEAN ? data.as(BOOL) : data,
                        Lookups.missing(graph, column).at(row));
    }
}
