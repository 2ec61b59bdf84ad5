package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * XGBoost's C API, in the library that the xgboost4j jar carries. A job makes a few hundred calls, each of them long,
 * so they are bound by the types of their arguments and not one by one.
 */
final class XgboostCApi {
    private static final Map<String, MethodHandle> FUNCTIONS = new ConcurrentHashMap<>();
    private static final Pattern SOURCE_POSITION = Pattern.compile("\\[\\d\\d:\\d\\d:\\d\\d] \\S+:\\d+: ");

    /** Only errors of the exchange between workers give their place in this form. */
    private static final Pattern COLLECTIVE = Pattern.compile("\\[[\\w.]+:\\d+\\|\\d\\d:\\d\\d:\\d\\d]:");

    private XgboostCApi() {}

    /** Loads the library if need be, and gives its version: major, minor and patch. */
    static int[] version() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parts = arena.allocate(JAVA_INT, 3);
            invoke(
                    bind("XGBoostVersion", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, ADDRESS)),
                    parts,
                    parts.asSlice(4),
                    parts.asSlice(8));
            return parts.toArray(JAVA_INT);
        }
    }

    /** Calls a function that returns a status. Arguments are segments, strings, ints and longs. */
    static void call(String function, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            Object[] values = new Object[arguments.length];
            MemoryLayout[] layouts = new MemoryLayout[arguments.length];
            for (int i = 0; i < arguments.length; i++) {
                values[i] = arguments[i] instanceof String text ? arena.allocateFrom(text) : arguments[i];
                layouts[i] = values[i] instanceof Integer ? JAVA_INT : values[i] instanceof Long ? JAVA_LONG : ADDRESS;
            }
            if ((int) invoke(bind(function, FunctionDescriptor.of(JAVA_INT, layouts)), values) != 0) {
                throw lastError();
            }
        }
    }

    /** Calls a function whose one further argument receives a pointer, and gives that pointer. */
    static MemorySegment pointerFrom(String function, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(ADDRESS);
            Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
            all[arguments.length] = out;
            call(function, all);
            return out.get(ADDRESS, 0);
        }
    }

    /** Lets calls from this thread use so many. Spark gives its executors OMP_NUM_THREADS=1, which would cap a booster's own setting. */
    static void useThreads(int threads) {
        call("XGBSetGlobalConfig", "{\"nthread\":" + threads + "}");
    }

    static String string(MemorySegment pointer) {
        return pointer.reinterpret(Long.MAX_VALUE).getString(0);
    }

    static MemorySegment strings(List<String> values, Arena arena) {
        MemorySegment array = arena.allocate(ADDRESS, values.size());
        for (int i = 0; i < values.size(); i++) {
            array.setAtIndex(ADDRESS, i, arena.allocateFrom(values.get(i)));
        }
        return array;
    }

    /** Describes row-major float32 values in the array interface of NumPy and CUDA. Work on them has finished. */
    static String floats(long address, long rows, int columns) {
        return "{\"data\":[" + address + ",true],\"shape\":[" + rows + "," + columns
                + "],\"typestr\":\"<f4\",\"version\":3}";
    }

    private static CoppiceException lastError() {
        String full = string((MemorySegment) invoke(bind("XGBGetLastError", FunctionDescriptor.of(ADDRESS))));
        String reason = SOURCE_POSITION
                .matcher(full.split("Stack trace:", 2)[0])
                .replaceAll("")
                .strip();
        if (reason.contains("bad_alloc") || reason.contains("out of memory") || reason.contains("Memory allocation")) {
            return new CoppiceException(
                    ErrorCode.OUT_OF_MEMORY,
                    "Cannot train: XGBoost ran out of memory. Use more workers, fewer rows or features, or a lower max_bin or"
                            + " max_depth; a lower COPPICE_WORKER_GPU_MEMORY_SHARE or COPPICE_WORKER_MEMORY moves the rows out"
                            + " of its way sooner. (" + reason + ")");
        }
        if (reason.contains("cudaError")) {
            return new CoppiceException(ErrorCode.DEVICE_FAULT, "The GPU failed: " + reason);
        }
        if (COLLECTIVE.matcher(reason).find()) {
            return new CoppiceException(
                    ErrorCode.WORKER_LOST,
                    "A worker lost touch with the others: "
                            + COLLECTIVE
                                    .matcher(reason)
                                    .replaceAll("")
                                    .replaceAll("[\\s-]+", " ")
                                    .strip());
        }
        // XGBoost starts from the labels' mean, and so finds a label outside the objective's range there first.
        String fix = reason.contains("base_score")
                ? " Unless params set base_score, the label must be in the objective's range."
                : "";
        return new CoppiceException(ErrorCode.TRAINING_FAILED, "Cannot train: " + reason + fix);
    }

    private static MethodHandle bind(String function, FunctionDescriptor descriptor) {
        return FUNCTIONS.computeIfAbsent(
                function, name -> Linker.nativeLinker().downcallHandle(symbol(name), descriptor));
    }

    static MemorySegment symbol(String function) {
        load();
        return SymbolLookup.loaderLookup().findOrThrow(function);
    }

    private static void load() {
        try {
            // Its static initializer unpacks and loads the library.
            Class.forName("ml.dmlc.xgboost4j.java.XGBoostJNI");
        } catch (ClassNotFoundException | LinkageError e) {
            throw new CoppiceException(
                    ErrorCode.INTERNAL,
                    "Cannot load XGBoost: " + e + ". It needs the OpenMP runtime (libgomp, or libomp on macOS).",
                    e);
        }
    }

    private static Object invoke(MethodHandle handle, Object... arguments) {
        try {
            return handle.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw CoppiceException.from(e);
        }
    }
}
