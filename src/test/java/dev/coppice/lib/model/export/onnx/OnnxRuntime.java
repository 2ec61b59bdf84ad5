package dev.coppice.lib.model.export.onnx;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Values;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Runs a model in Microsoft's ONNX Runtime, on one thread, so that trees are summed in their order. */
public final class OnnxRuntime {
    private static final OrtEnvironment RUNTIME = start();

    private OnnxRuntime() {}

    private static OrtEnvironment start() {
        try {
            OrtEnvironment runtime = OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_ERROR);
            runtime.setTelemetry(false);
            return runtime;
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Inputs and outputs are Java arrays, by name. Inputs that the model lacks are passed over. */
    public static Map<String, Object> run(byte[] model, Map<String, ?> inputs) {
        Map<String, OnnxTensor> tensors = new HashMap<>();
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(1);
            try (OrtSession session = RUNTIME.createSession(model, options)) {
                for (String name : session.getInputNames()) {
                    tensors.put(name, OnnxTensor.createTensor(RUNTIME, inputs.get(name)));
                }
                try (OrtSession.Result result = session.run(tensors)) {
                    Map<String, Object> outputs = new HashMap<>();
                    for (var output : result) {
                        outputs.put(output.getKey(), output.getValue().getValue());
                    }
                    return outputs;
                }
            }
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        } finally {
            tensors.values().forEach(OnnxTensor::close);
        }
    }

    static Map<String, Object> run(ModelProto model, Map<String, ?> inputs) {
        return run(model.toByteArray(), inputs);
    }

    /** The columns of a batch, as the guide tells a caller to send them. */
    public static Map<String, Object> inputs(Batch batch) {
        Map<String, Object> inputs = new HashMap<>();
        for (int i = 0; i < batch.schema().size(); i++) {
            Column column = batch.schema().columns().get(i);
            IntStream rows = IntStream.range(0, batch.rows());
            inputs.put(
                    column.name(),
                    switch (batch.columns().get(i)) {
                        case Values.Doubles doubles -> Arrays.copyOf(doubles.values(), batch.rows());
                        case Values.Strings strings ->
                            rows.mapToObj(row -> Objects.requireNonNullElse(strings.values()[row], "\uFFFF"))
                                    .toArray(String[]::new);
                        case Values.Longs longs
                        when column.type() == ColumnType.BOOLEAN ->
                            rows.mapToDouble(row -> longs.isMissing(row) ? Double.NaN : (double) longs.values()[row])
                                    .toArray();
                        case Values.Longs longs ->
                            rows.mapToLong(row -> longs.isMissing(row) ? Long.MIN_VALUE : longs.values()[row])
                                    .toArray();
                    });
        }
        return inputs;
    }

    /** A matrix as an array of rows, of its own precision. */
    public static Object array(Matrix matrix) {
        boolean single = matrix.precision() == Precision.FLOAT32;
        Object rows = Array.newInstance(single ? float.class : double.class, matrix.rows(), matrix.columns());
        for (int row = 0; row < matrix.rows(); row++) {
            for (int column = 0; column < matrix.columns(); column++) {
                if (single) {
                    ((float[][]) rows)[row][column] = (float) matrix.get(row, column);
                } else {
                    ((double[][]) rows)[row][column] = matrix.get(row, column);
                }
            }
        }
        return rows;
    }

    /** The numbers of an output, row-major. */
    public static double[] numbers(Object output) {
        return output instanceof Object[] rows
                ? Arrays.stream(rows)
                        .flatMapToDouble(row -> Arrays.stream(numbers(row)))
                        .toArray()
                : IntStream.range(0, Array.getLength(output))
                        .mapToDouble(i -> Array.getDouble(output, i))
                        .toArray();
    }
}
