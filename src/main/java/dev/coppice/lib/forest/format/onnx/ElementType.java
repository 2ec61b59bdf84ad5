package dev.coppice.lib.forest.format.onnx;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import dev.coppice.lib.forest.ModelErrors;

/** The types of tensor that can be followed. */
enum ElementType {
    FLOAT,
    DOUBLE,
    INTEGER,
    STRING;

    /** {@code code} is ONNX's number for the type of what {@code owner} names. */
    static ElementType of(long code, String owner) {
        DataType type = DataType.forNumber((int) code);
        return switch (type) {
            case FLOAT -> FLOAT;
            case DOUBLE -> DOUBLE;
            case INT32, INT64 -> INTEGER;
            case STRING -> STRING;
            case null, default ->
                throw ModelErrors.unsupported(
                        owner + " has the type " + (type == null ? Long.toString(code) : type.name()),
                        "Convert it with tensors of float, double, int32, int64 or string");
        };
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }
}
