package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** XGBoost as its own users call it, on one plain matrix on the CPU: the reference for what a job must train and measure. */
public final class PlainXgboost implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();
    private final int rows;
    private final MemorySegment matrix;
    private MemorySegment booster = MemorySegment.NULL;

    public PlainXgboost(List<double[]> features) {
        rows = features.size();
        matrix = XgboostCApi.pointerFrom(
                "XGDMatrixCreateFromDense",
                array(features.stream().flatMapToDouble(Arrays::stream).toArray(), rows),
                "{\"missing\":NaN,\"nthread\":1}");
    }

    /** {@code values} are row-major. A group's size or weight is one value. */
    public PlainXgboost set(String field, double... values) {
        XgboostCApi.call("XGDMatrixSetInfoFromInterface", matrix, field, array(values, Math.min(rows, values.length)));
        return this;
    }

    private String array(double[] values, int lines) {
        float[] floats = new float[values.length];
        IntStream.range(0, values.length).forEach(i -> floats[i] = (float) values[i]);
        return XgboostCApi.floats(
                arena.allocateFrom(ValueLayout.JAVA_FLOAT, floats).address(), lines, values.length / lines);
    }

    /** {@code params} are such as {@code eta=0.1}. */
    public PlainXgboost train(int rounds, String... params) {
        create(params);
        IntStream.range(0, rounds).forEach(round -> XgboostCApi.call("XGBoosterUpdateOneIter", booster, round, matrix));
        return this;
    }

    public PlainXgboost load(byte[] model) {
        create();
        XgboostCApi.call(
                "XGBoosterLoadModelFromBuffer", booster, arena.allocateFrom(ValueLayout.JAVA_BYTE, model), (long)
                        model.length);
        return this;
    }

    private void create(String... params) {
        if (booster.address() != 0) {
            XgboostCApi.call("XGBoosterFree", booster);
        }
        booster = XgboostCApi.pointerFrom("XGBoosterCreate", arena.allocateFrom(ValueLayout.ADDRESS, matrix), 1L);
        Stream.concat(Stream.of("nthread=1"), Stream.of(params))
                .map(param -> param.split("=", 2))
                .forEach(pair -> XgboostCApi.call("XGBoosterSetParam", booster, pair[0], pair[1]));
    }

    /** Row-major values for its own rows. */
    public double[] predict() {
        MemorySegment length = arena.allocate(ValueLayout.JAVA_LONG);
        MemorySegment values = XgboostCApi.pointerFrom("XGBoosterPredict", booster, matrix, 0, 0, 0, length);
        float[] floats = Floats.read(values.address(), (int) length.get(ValueLayout.JAVA_LONG, 0), Device.CPU);
        return IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray();
    }

    /** On its own rows. */
    public double metric(String name) {
        XgboostCApi.call("XGBoosterSetParam", booster, "eval_metric", name);
        String line = XgboostCApi.string(XgboostCApi.pointerFrom(
                "XGBoosterEvalOneIter",
                booster,
                0,
                arena.allocateFrom(ValueLayout.ADDRESS, matrix),
                XgboostCApi.strings(List.of("v"), arena),
                1L));
        return Double.parseDouble(line.split("v-" + name + ":", -1)[1].split("\t", -1)[0]);
    }

    public byte[] save() {
        MemorySegment length = arena.allocate(ValueLayout.JAVA_LONG);
        return XgboostCApi.pointerFrom("XGBoosterSaveModelToBuffer", booster, "{\"format\":\"json\"}", length)
                .reinterpret(length.get(ValueLayout.JAVA_LONG, 0))
                .toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public void close() {
        XgboostCApi.call("XGBoosterFree", booster);
        XgboostCApi.call("XGDMatrixFree", matrix);
        arena.close();
    }
}
