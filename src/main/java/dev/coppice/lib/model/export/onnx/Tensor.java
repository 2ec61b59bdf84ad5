package dev.coppice.lib.model.export.onnx;

import static ai.onnx.proto.OnnxMl.TensorProto.DataType.BOOL;
import static ai.onnx.proto.OnnxMl.TensorProto.DataType.INT64;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import java.util.List;

/** A value in a graph. Each method adds an operator to that graph, and a number takes the tensor's own type. */
record Tensor(OnnxGraph graph, String name, DataType type) {
    /** An operator whose result has this tensor's type. */
    Tensor apply(String operator, AttributeProto... attributes) {
        return graph.node(operator, type, List.of(this), attributes);
    }

    Tensor apply(String operator, Tensor other, AttributeProto... attributes) {
        return graph.node(operator, type, List.of(this, other), attributes);
    }

    Tensor like(double number) {
        return graph.scalar(type, number);
    }

    Tensor plus(Tensor other) {
        return apply("Add", other);
    }

    Tensor plus(double number) {
        return plus(like(number));
    }

    Tensor minus(Tensor other) {
        return apply("Sub", other);
    }

    Tensor times(Tensor other) {
        return apply("Mul", other);
    }

    Tensor times(double number) {
        return times(like(number));
    }

    /** ONNX Runtime rewrites {@code 1 / x * y} as {@code y / x}, which rounds otherwise, unless the 1 has rows. */
    Tensor over(Tensor divisor) {
        return apply("Div", divisor);
    }

    Tensor equalTo(Tensor other) {
        return graph.node("Equal", BOOL, List.of(this, other));
    }

    Tensor equalTo(double number) {
        return equalTo(like(number));
    }

    Tensor below(Tensor other) {
        return graph.node("Less", BOOL, List.of(this, other));
    }

    Tensor below(double number) {
        return below(like(number));
    }

    Tensor above(double number) {
        return like(number).below(this);
    }

    Tensor atMost(Tensor other) {
        return graph.node("LessOrEqual", BOOL, List.of(this, other));
    }

    Tensor isNaN() {
        return graph.node("IsNaN", BOOL, List.of(this));
    }

    Tensor matches(String regex) {
        return graph.node("RegexFullMatch", BOOL, List.of(this), Attributes.of("pattern", "(?s)" + regex));
    }

    Tensor not() {
        return equals(graph.of(false)) ? graph.of(true) : apply("Not");
    }

    Tensor and(Tensor other) {
        return equals(graph.of(true)) ? other : other.equals(graph.of(true)) ? this : apply("And", other);
    }

    Tensor or(Tensor other) {
        return equals(graph.of(false)) ? other : other.equals(graph.of(false)) ? this : apply("Or", other);
    }

    /** The first where this condition holds, and else the second. ONNX Runtime has no {@code Where} for booleans. */
    Tensor choose(Tensor then, Tensor otherwise) {
        if (equals(graph.of(false)) || then.equals(otherwise)) {
            return otherwise;
        }
        return then.type == BOOL
                ? and(then).or(not().and(otherwise))
                : graph.node("Where", then.type, List.of(this, then, otherwise));
    }

    Tensor nanWhere(Tensor condition) {
        return condition.choose(like(Double.NaN), this);
    }

    Tensor as(DataType wanted) {
        return wanted == type
                ? this
                : graph.node("Cast", wanted, List.of(this), Attributes.of("to", wanted.getNumber()));
    }

    Tensor shape() {
        return graph.node("Shape", INT64, List.of(this));
    }

    /** This tensor, repeated to the shape of another. */
    Tensor shapedAs(Tensor other) {
        return apply("Expand", other.shape());
    }

    /** A list as a matrix of one column. */
    Tensor asMatrix() {
        return apply("Unsqueeze", graph.longs(1));
    }

    /** One column of a matrix, as a list. A negative index counts from the end. */
    Tensor column(long index) {
        return apply("Gather", graph.of(index), Attributes.of("axis", 1));
    }

    /** The entries of a list at these places. */
    Tensor at(Tensor places) {
        return apply("Gather", places);
    }

    /** The place of each row's first greatest or least number, by {@code ArgMax} or {@code ArgMin}. */
    Tensor placeInRow(String operator) {
        return graph.node(operator, INT64, List.of(this), Attributes.of("axis", 1), Attributes.of("keepdims", 0));
    }

    /** Whether any entry is true, as a scalar. */
    Tensor any() {
        return as(INT64).apply("ReduceSum", Attributes.of("keepdims", 0)).above(0);
    }
}
