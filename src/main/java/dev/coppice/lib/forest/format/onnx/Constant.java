package dev.coppice.lib.forest.format.onnx;

import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.google.protobuf.ByteString;
import dev.coppice.lib.forest.ModelErrors;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** A tensor that the file holds. */
record Constant(TensorProto tensor) implements Value {
    int rank() {
        return tensor.getDimsCount();
    }

    /** Whether it has one row, and so means the same for every row that it is broadcast over. */
    boolean isOneRow() {
        return tensor.getDimsList().stream().limit(Math.max(0, rank() - 1)).allMatch(size -> size == 1);
    }

    boolean isText() {
        return tensor.getDataType() == DataType.STRING_VALUE;
    }

    List<String> strings() {
        return tensor.getStringDataList().stream().map(ByteString::toStringUtf8).toList();
    }

    double[] numbers() {
        String name = "the tensor " + ModelErrors.quote(tensor.getName());
        if (tensor.getDataLocation() == TensorProto.DataLocation.EXTERNAL) {
            throw ModelErrors.unsupported(
                    name + " is kept in another file", "Save it with save_as_external_data=False");
        }
        ByteBuffer raw = tensor.getRawData().asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
        return switch (tensor.getDataType()) {
            case DataType.FLOAT_VALUE -> read(tensor.getFloatDataList(), Float.BYTES, raw::getFloat);
            case DataType.DOUBLE_VALUE -> read(tensor.getDoubleDataList(), Double.BYTES, raw::getDouble);
            case DataType.INT64_VALUE -> read(tensor.getInt64DataList(), Long.BYTES, at -> (double) raw.getLong(at));
            case DataType.INT32_VALUE -> read(tensor.getInt32DataList(), Integer.BYTES, raw::getInt);
            case DataType.UINT8_VALUE -> read(tensor.getInt32DataList(), Byte.BYTES, at -> raw.get(at) & 0xff);
            default ->
                throw ModelErrors.unsupported(
                        name + " does not hold numbers of 32 or 64 bits", "Convert it with tensors of float or double");
        };
    }

    /** The numbers are either listed, or packed as raw bytes. */
    private double[] read(List<? extends Number> listed, int bytes, IntToDoubleFunction packed) {
        double[] numbers = new double[tensor.hasRawData() ? tensor.getRawData().size() / bytes : listed.size()];
        Arrays.setAll(
                numbers,
                i -> tensor.hasRawData()
                        ? packed.applyAsDouble(i * bytes)
                        : listed.get(i).doubleValue());
        return numbers;
    }
}
