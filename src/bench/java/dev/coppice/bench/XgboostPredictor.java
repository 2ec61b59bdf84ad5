package dev.coppice.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.forest.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoostError;

/**
 * XGBoost as a baseline, at its fastest: in-place prediction through the C API of the library that XGBoost4J carries,
 * with no matrix to build and none of the Java classes' copies.
 */
final class XgboostPredictor implements AutoCloseable {
    private static final String VALUES = """
            {"type":0,"training":false,"iteration_begin":0,"iteration_end":0,"strict_shape":false,"missing":NaN,"cache_id":0}""";

    private final Map<String, MethodHandle> functions = new HashMap<>();
    private final Arena arena = Arena.ofConfined();
    private final MemorySegment results = arena.allocate(JAVA_LONG, 3);
    private final List<Long> matrices = new ArrayList<>();
    private final long booster;

    /** Loads a JSON or UBJSON model onto "cpu", where it takes one thread, or "cuda". */
    XgboostPredictor(byte[] model, String device) {
        try {
            new DMatrix(new float[1], 1, 1, Float.NaN).dispose(); // loads the library
        } catch (XGBoostError e) {
            throw new IllegalStateException(e);
        }
        call("XGBoosterCreate", 0, 0, results.address());
        booster = results.get(JAVA_LONG, 0);
        call(
                "XGBoosterLoadModelFromBuffer",
                booster,
                arena.allocateFrom(JAVA_BYTE, model).address(),
                model.length);
        call("XGBoosterSetParam", booster, text("device"), text(device));
        call("XGBSetGlobalConfig", text("{\"verbosity\":0}"));
        call("XGBoosterSetParam", booster, text("nthread"), text("1"));
    }

    /** A call that scores rows in native host memory. */
    Runnable onHost(long address, Precision precision, int rows, int columns) {
        return predicting("XGBoosterPredictFromDense", address, precision, rows, columns);
    }

    /** A call that scores rows in device memory. It may return before the GPU has finished. */
    Runnable onDevice(long address, Precision precision, int rows, int columns) {
        return predicting("XGBoosterPredictFromCudaArray", address, precision, rows, columns);
    }

    /** A call that leaves SHAP values in host memory. The matrix that it needs is built here, once, from float32 rows on the host. */
    Runnable explaining(long address, int rows, int columns) {
        call(
                "XGDMatrixCreateFromDense",
                array(address, Precision.FLOAT32, rows, columns),
                text("{\"missing\":NaN,\"nthread\":1}"),
                results.address());
        long matrix = results.get(JAVA_LONG, 0);
        matrices.add(matrix);
        long options = text(VALUES.replace("\"type\":0", "\"type\":2"));
        long at = results.address();
        return () ->
                call("XGBoosterPredictFromDMatrix", booster, matrix, options, at, at + Long.BYTES, at + 2 * Long.BYTES);
    }

    /** Where the last call left its float32 predictions: in the same kind of memory as its rows. */
    long predictions() {
        return results.getAtIndex(JAVA_LONG, 2);
    }

    private Runnable predicting(String function, long address, Precision precision, int rows, int columns) {
        long array = array(address, precision, rows, columns);
        long options = text(VALUES);
        long at = results.address();
        return () -> call(function, booster, array, options, 0, at, at + Long.BYTES, at + 2 * Long.BYTES);
    }

    private long array(long address, Precision precision, int rows, int columns) {
        return text("{\"data\":[" + address + ",true],\"shape\":[" + rows + "," + columns + "],\"typestr\":\"<f"
                + precision.bytes() + "\",\"version\":3}");
    }

    private long text(String text) {
        return arena.allocateFrom(text).address();
    }

    private void call(String name, long... arguments) {
        MethodHandle function = functions.computeIfAbsent(name, _ -> {
            MemoryLayout[] layouts =
                    Collections.nCopies(arguments.length, JAVA_LONG).toArray(MemoryLayout[]::new);
            return link(name, FunctionDescriptor.of(JAVA_INT, layouts)).asSpreader(long[].class, arguments.length);
        });
        String failure;
        try {
            if ((int) function.invokeExact(arguments) == 0) {
                return;
            }
            MemorySegment error = (MemorySegment)
                    link("XGBGetLastError", FunctionDescriptor.of(ADDRESS)).invokeExact();
            failure = error.reinterpret(Integer.MAX_VALUE).getString(0);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call " + name, e);
        }
        throw new IllegalStateException(name + " failed: " + failure);
    }

    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), descriptor);
    }

    @Override
    public void close() {
        matrices.forEach(matrix -> call("XGDMatrixFree", matrix));
        call("XGBoosterFree", booster);
        arena.close();
    }
}
