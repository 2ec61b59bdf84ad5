package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.pipeline.Feature;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An XGBoost model in native memory. Whoever makes it closes it. */
public final class Booster implements AutoCloseable {
    private static final String PREDICT_MARGINS =
            "{\"type\":1,\"training\":false,\"iteration_begin\":0,\"iteration_end\":0,"
                    + "\"strict_shape\":true,\"missing\":NaN,\"cache_id\":0}";
    private static final String EVALUATED = "v";

    private final MemorySegment handle;
    private final TrainingSetup setup;

    private Booster(MemorySegment handle, TrainingSetup setup) {
        this.handle = handle;
        this.setup = setup;
    }

    /** A model with no trees, which keeps its predictions for {@code cached} from round to round. */
    public static Booster create(TrainingSetup setup, int threads, List<QuantileMatrix> cached) {
        return create(setup, threads, cached, null);
    }

    /** Creates a booster that starts with the trees of {@code model}, if one is given. */
    static Booster create(TrainingSetup setup, int threads, List<QuantileMatrix> cached, byte @Nullable [] model) {
        try (Arena arena = Arena.ofConfined()) {
            Booster booster = new Booster(
                    XgboostCApi.pointerFrom("XGBoosterCreate", handles(cached, arena), (long) cached.size()), setup);
            try {
                if (model != null) {
                    XgboostCApi.call(
                            "XGBoosterLoadModelFromBuffer",
                            booster.handle,
                            arena.allocateFrom(ValueLayout.JAVA_BYTE, model),
                            (long) model.length);
                    // The matrices have no names, and the setup's are given to the model as it is saved.
                    XgboostCApi.call(
                            "XGBoosterSetStrFeatureInfo", booster.handle, "feature_name", arena.allocate(ADDRESS), 0L);
                }
                Map<String, Object> params = new LinkedHashMap<>(setup.params());
                if (model != null) {
                    params.remove("base_score");
                }
                booster.configure(params, threads);
                return booster;
            } catch (RuntimeException e) {
                booster.close();
                throw e;
            }
        }
    }

    private void configure(Map<String, Object> params, int threads) {
        set("device", setup.device().toString());
        set("nthread", Integer.toString(threads));
        params.forEach((name, value) -> {
            if (value instanceof List<?> metrics && name.equals("eval_metric")) {
                metrics.forEach(metric -> set(name, metric.toString()));
            } else if (name.equals("monotone_constraints")) {
                set(name, signs(value));
            } else {
                set(name, value instanceof List<?> ? Json.write(value) : value.toString());
            }
        });
    }

    /** Monotone constraints in XGBoost's form, from that form, from a list, or from a map by feature. */
    private String signs(Object constraints) {
        if (constraints instanceof Map<?, ?> byName) {
            return signs(setup.features().stream()
                    .map(feature -> Objects.toString(byName.get(feature.name()), "0"))
                    .toList());
        }
        return constraints.toString().replace('[', '(').replace(']', ')').replace(" ", "");
    }

    private void set(String name, String value) {
        XgboostCApi.call("XGBoosterSetParam", handle, name, value);
    }

    public void boost(int round, QuantileMatrix rows) {
        XgboostCApi.call("XGBoosterUpdateOneIter", handle, round, rows.handle());
    }

    /** Grows a round's trees on gradients and hessians of the caller's, which are array interfaces. */
    void boost(int round, QuantileMatrix rows, String gradients, String hessians) {
        XgboostCApi.call("XGBoosterTrainOneIter", handle, rows.handle(), round, gradients, hessians);
    }

    /** The metrics over every worker's rows, in the order of {@code eval_metric}. */
    public Map<String, Double> evaluate(int round, QuantileMatrix rows) {
        try (Arena arena = Arena.ofConfined()) {
            String line = XgboostCApi.string(XgboostCApi.pointerFrom(
                    "XGBoosterEvalOneIter",
                    handle,
                    round,
                    handles(List.of(rows), arena),
                    XgboostCApi.strings(List.of(EVALUATED), arena),
                    1L));
            // The line reads "[7]<tab>v-rmse:2.5<tab>v-mae:0.5".
            Map<String, Double> metrics = new LinkedHashMap<>();
            String[] fields = line.split("\t", -1);
            for (int i = 1; i < fields.length; i++) {
                int colon = fields[i].lastIndexOf(':');
                String value = fields[i].substring(colon + 1);
                metrics.put(
                        fields[i].substring(EVALUATED.length() + 1, colon),
                        value.endsWith("nan") || value.endsWith("inf") ? Double.NaN : Double.parseDouble(value));
            }
            return metrics;
        }
    }

    /** Fails unless XGBoost runs on the device of the setup. */
    void requireDevice() {
        if (device() != setup.device()) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE,
                    "Cannot train on the GPU: XGBoost cannot use it. Set 'device' to 'cpu', or fix the driver.");
        }
    }

    /** The device that XGBoost settled on: without a GPU it falls back to the CPU with only a warning. */
    Device device() {
        try (Arena arena = Arena.ofConfined()) {
            String config = XgboostCApi.string(
                    XgboostCApi.pointerFrom("XGBoosterSaveJsonConfig", handle, arena.allocate(JAVA_LONG)));
            String device = Json.read(config, JsonNode.class)
                    .at("/learner/generic_param/device")
                    .asText();
            return device.startsWith("cuda") ? Device.CUDA : Device.CPU;
        }
    }

    /** A new model of this one's first rounds. */
    Booster firstRounds(int rounds) {
        return new Booster(XgboostCApi.pointerFrom("XGBoosterSlice", handle, 0, rounds, 1), setup);
    }

    TrainingSetup setup() {
        return setup;
    }

    /** Gives each block's margins, as {@link #predict(Block)} does, beside its side columns. */
    void predict(Blocks blocks, Consumer<Predicted> action) {
        for (int i = 0; i < blocks.size(); i++) {
            try (Block block = blocks.open(i)) {
                action.accept(Predicted.of(predict(block), block, setup.device()));
            }
        }
    }

    List<Predicted> margins(Blocks blocks) {
        List<Predicted> all = new ArrayList<>();
        predict(blocks, all::add);
        return all;
    }

    /** Row-major margins from the block's own values, which have not been binned, and from any offsets. */
    float[] predict(Block block) {
        MemorySegment proxy = XgboostCApi.pointerFrom("XGProxyDMatrixCreate");
        try (Arena arena = Arena.ofConfined()) {
            SideInfo.setOffsets(proxy, block);
            MemorySegment shape = arena.allocate(ADDRESS);
            MemorySegment values = XgboostCApi.pointerFrom(
                    setup.device() == Device.CUDA ? "XGBoosterPredictFromCudaArray" : "XGBoosterPredictFromDense",
                    handle,
                    XgboostCApi.floats(
                            block.features(), block.rows(), setup.features().size()),
                    PREDICT_MARGINS,
                    proxy,
                    shape,
                    arena.allocate(JAVA_LONG));
            if (setup.device() == Device.CUDA) {
                // XGBoost may return while its kernels are still queued on its own stream.
                Gpu.get().synchronize();
            }
            return Floats.read(values.address(), Math.toIntExact(size(shape)), setup.device());
        } finally {
            XgboostCApi.call("XGDMatrixFree", proxy);
        }
    }

    /** Row-major margins from the bins, in host memory that holds until this booster next predicts. */
    MemorySegment margins(QuantileMatrix rows) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment shape = arena.allocate(ADDRESS);
            return XgboostCApi.pointerFrom(
                            "XGBoosterPredictFromDMatrix",
                            handle,
                            rows.handle(),
                            PREDICT_MARGINS,
                            shape,
                            arena.allocate(JAVA_LONG))
                    .reinterpret(size(shape) * Float.BYTES);
        }
    }

    private static long size(MemorySegment shape) {
        MemorySegment sides = shape.get(ADDRESS, 0).reinterpret(2 * Long.BYTES);
        return sides.getAtIndex(JAVA_LONG, 0) * sides.getAtIndex(JAVA_LONG, 1);
    }

    /** Each feature's part in the model, the greatest first. Call it before {@link #save}. */
    List<Importance> importance() {
        return FeatureScores.importance(handle, setup.features());
    }

    /** XGBoost's JSON form of the model, with the features' names and types. */
    public String save() {
        try (Arena arena = Arena.ofConfined()) {
            List<String> names = setup.features().stream().map(Feature::name).toList();
            long width = names.size();
            XgboostCApi.call(
                    "XGBoosterSetStrFeatureInfo", handle, "feature_name", XgboostCApi.strings(names, arena), width);
            XgboostCApi.call(
                    "XGBoosterSetStrFeatureInfo",
                    handle,
                    "feature_type",
                    XgboostCApi.strings(setup.featureTypes(), arena),
                    width);
            return new String(bytes("json"), StandardCharsets.UTF_8);
        }
    }

    /** The model in a format of XGBoost's: {@code json} or {@code ubj}. */
    byte[] bytes(String format) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment length = arena.allocate(JAVA_LONG);
            MemorySegment bytes = XgboostCApi.pointerFrom(
                    "XGBoosterSaveModelToBuffer", handle, Json.write(Map.of("format", format)), length);
            return bytes.reinterpret(length.get(JAVA_LONG, 0)).toArray(ValueLayout.JAVA_BYTE);
        }
    }

    private static MemorySegment handles(List<QuantileMatrix> matrices, Arena arena) {
        MemorySegment array = arena.allocate(ADDRESS, matrices.size());
        for (int i = 0; i < matrices.size(); i++) {
            array.setAtIndex(ADDRESS, i, matrices.get(i).handle());
        }
        return array;
    }

    @Override
    public void close() {
        XgboostCApi.call("XGBoosterFree", handle);
    }
}
