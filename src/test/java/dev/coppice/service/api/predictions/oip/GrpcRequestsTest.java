package dev.coppice.service.api.predictions.oip;

import static dev.coppice.testing.GrpcClient.message;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.primitives.Bytes;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelImport;
import dev.coppice.testing.Tables;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every way of writing a tensor in a {@code ModelInferRequest}, for a model of the features a and b. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated whole, on the heap.
class GrpcRequestsTest {
    private static final Model MODEL = new Model(ModelImport.bundle(Tables.stump(1), Manifest.RoundsServed.ALL));
    private static final byte[] FLOATS = ByteBuffer.allocate(8)
            .order(LITTLE_ENDIAN)
            .putFloat(1.5f)
            .putFloat(-2)
            .array();

    private static byte[] features(Object... more) {
        return message(5, Bytes.concat(message(1, "input__0", 2, "FP32", 3, 1, 3, 2), message(more)));
    }

    private static byte[] columns(String datatype, int field, Object a, Object b) {
        return message(
                5, message(1, "b", 2, datatype, 3, 1, 5, message(field, b)),
                5, message(5, message(field, a), 3, "\1\1", 2, datatype, 1, "a"));
    }

    static List<Arguments> readable() {
        return List.of(
                arguments(Bytes.concat(message(7, FLOATS, 99, "unknown"), features()), 1.5, -2),
                arguments(features(5, message(6, FLOATS)), 1.5, -2),
                arguments(features(5, message(6, 1.5f, 6, "", 6, -2f)), 1.5, -2),
                arguments(columns("FP32", 6, 0.1f, Float.NaN), 0.1f, Double.NaN),
                arguments(columns("FP64", 7, 0.1, -2.0), 0.1, -2),
                arguments(columns("BOOL", 1, 1, 0), 1, 0),
                arguments(columns("INT16", 2, -300, "\7"), -300, 7),
                arguments(columns("INT64", 3, -(1L << 40), 0), -0x1p40, 0),
                arguments(columns("UINT32", 4, 0xFFFF_FFFFL, 1), 0x1p32 - 1, 1),
                arguments(columns("UINT64", 5, Long.MIN_VALUE, 1), 0x1p63, 1),
                arguments(columns("BYTES", 8, "12.5", ""), 12.5, Double.NaN));
    }

    @ParameterizedTest
    @MethodSource("readable")
    void reads(byte[] request, double a, double b) {
        Matrix features = InferBodies.grpcFeatures(MODEL, request);

        assertThat(features.rows()).isOne();
        assertThat(new double[] {features.get(0, 0), features.get(0, 1)}).containsExactly(a, b);
    }

    static List<Arguments> refused() {
        byte[] good = features(5, message(6, FLOATS));
        byte[] sharedMemory = message(1, "shared_memory_region", 2, message(3, "region"));
        return List.of(
                arguments(message(), "'inputs' is required"),
                arguments(features(), "does not match its shape [1, 2]"),
                arguments(features(5, message(6, 1f)), "does not match its shape"),
                arguments(features(5, message(6, FLOATS, 6, 1f)), "does not match its shape"),
                arguments(features(5, message(7, 1.0, 7, 2.0)), "belong in fp32_contents"),
                arguments(features(3, 1, 5, message(6, FLOATS)), "must be [rows] or [rows, columns]"),
                arguments(message(5, message(1, "a", 2, "FP32", 3, -1)), "must be [rows] or [rows, columns]"),
                arguments(message(5, message(2, "FP32", 3, 1)), "needs a 'name'"),
                arguments(message(5, message(1, "a", 2, "F32", 3, 1)), "Did you mean 'FP32'?"),
                arguments(columns("FP16", 6, 1f, 1f), "needs raw_input_contents"),
                arguments(columns("BYTES", 8, new byte[] {-1}, ""), "row 1 of input 'a': it is not UTF-8"),
                arguments(Bytes.concat(good, message(7, FLOATS)), "both contents and raw_input_contents"),
                arguments(Bytes.concat(features(), message(7, FLOATS, 7, FLOATS)), "1 inputs, but 2"),
                arguments(features(4, sharedMemory), "Shared memory is not supported"),
                arguments(Bytes.concat(good, message(6, message(1, "output__1"))), "Unknown output 'output__1'"),
                arguments(
                        Bytes.concat(
                                good,
                                message(6, message(1, "output__0", 2, message(1, "classification", 2, message(2, 3))))),
                        "classification extension"),
                arguments(
                        Bytes.concat(good, message(4, message(1, "output", 2, message(3, "leaf")))), "value or margin"),
                arguments(
                        Bytes.concat(Collections.nCopies(10_001, message(7, "")).toArray(byte[][]::new)),
                        "COPPICE_LIMITS_COLUMNS"),
                arguments(message(3, "x".repeat(10_000)), "longer than 8192 bytes"),
                arguments(message(5, 1), "field 5 is of another type"),
                arguments(new byte[] {0x2A, 100, 1}, "Cannot read the message"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refused")
    void refuses(byte[] request, String error) {
        assertThatThrownBy(() -> InferBodies.grpcFeatures(MODEL, request))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContaining(error);
    }
}
