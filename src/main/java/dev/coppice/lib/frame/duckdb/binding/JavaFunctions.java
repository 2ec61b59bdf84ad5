package dev.coppice.lib.frame.duckdb.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.coppice.lib.error.CoppiceException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * SQL functions whose bodies are Java, and which DuckDB runs on its own threads, a chunk at a time. They go through
 * the C API because the driver's own attach a thread to the JVM for each chunk, which measured 60 microseconds.
 */
public final class JavaFunctions implements AutoCloseable {
    /** A segment over the whole address space. DuckDB says where its vectors lie, and how many rows they have. */
    @SuppressWarnings("restricted")
    public static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final Map<Long, Registered> ALL = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();
    private static final long CALLBACK =
            Callbacks.of(MethodHandles.lookup(), "run", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG));

    /** DuckDB's numbers for its types. */
    public enum Type {
        BIGINT(5),
        FLOAT(10),
        DOUBLE(11),
        VARCHAR(17);

        private final int id;

        Type(int id) {
            this.id = id;
        }
    }

    /** Fills the vector {@code result} from the chunk {@code arguments}, in which NULL is passed as any other value. */
    public interface Body {
        void run(long arguments, long result);
    }

    private record Registered(Body body, AtomicReference<@Nullable Throwable> failure) {}

    private final List<Long> ids = new CopyOnWriteArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** The name of a new function whose result depends on its argument alone. */
    public String pure(DuckDb db, Type argument, Type result, Body body) {
        return register(db, List.of(argument), logical(result), body, _ -> {});
    }

    /** The same for several arguments. */
    public String pure(DuckDb db, List<Type> arguments, Type result, Body body) {
        return register(db, arguments, logical(result), body, _ -> {});
    }

    /** The name of a new function from a long to a long, which is run exactly once on each row. */
    public String counting(DuckDb db, Body body) {
        return register(
                db,
                List.of(Type.BIGINT),
                logical(Type.BIGINT),
                body,
                function -> DuckDbCApi.call("scalar_function_set_volatile", function));
    }

    /** The name of a new function that is run exactly once on each row, and gives an array of {@code width}. */
    public String oncePerRow(DuckDb db, List<Type> arguments, Type element, int width, Body body) {
        long child = logical(element);
        long array = DuckDbCApi.call("create_array_type", child, width);
        destroy("logical_type", child);
        return register(
                db, arguments, array, body, function -> DuckDbCApi.call("scalar_function_set_volatile", function));
    }

    private String register(DuckDb db, List<Type> arguments, long result, Body body, LongConsumer more) {
        long id = IDS.incrementAndGet();
        String name = "java_" + id;
        ids.add(id);
        ALL.put(id, new Registered(body, failure));
        long function = DuckDbCApi.call("create_scalar_function");
        try (Arena arena = Arena.ofConfined()) {
            DuckDbCApi.call(
                    "scalar_function_set_name",
                    function,
                    arena.allocateFrom(name).address());
            for (Type argument : arguments) {
                long type = logical(argument);
                DuckDbCApi.call("scalar_function_add_parameter", function, type);
                destroy("logical_type", type);
            }
            DuckDbCApi.call("scalar_function_set_return_type", function, result);
            DuckDbCApi.call("scalar_function_set_special_handling", function);
            DuckDbCApi.call("scalar_function_set_extra_info", function, id, 0);
            DuckDbCApi.call("scalar_function_set_function", function, CALLBACK);
            more.accept(function);
            db.register(function);
        } finally {
            destroy("logical_type", result);
            destroy("scalar_function", function);
        }
        return name;
    }

    /** Runs queries, and throws what a function threw in place of DuckDB's report of it. */
    public <T> T unwrapping(Supplier<T> queries) {
        try {
            return queries.get();
        } catch (RuntimeException e) {
            Throwable own = failure.getAndSet(null);
            throw own == null ? e : CoppiceException.from(own);
        }
    }

    private static long logical(Type type) {
        return DuckDbCApi.call("create_logical_type", type.id);
    }

    private static void destroy(String kind, long object) {
        try (Arena arena = Arena.ofConfined()) {
            DuckDbCApi.call(
                    "destroy_" + kind, arena.allocateFrom(JAVA_LONG, object).address());
        }
    }

    static void run(long call, long arguments, long result) {
        Registered function = ALL.get(DuckDbCApi.extraInfo(call));
        try {
            requireNonNull(function).body.run(arguments, result);
        } catch (Throwable e) {
            if (function != null) {
                function.failure.compareAndSet(null, e);
            }
            try (Arena arena = Arena.ofConfined()) {
                DuckDbCApi.call(
                        "scalar_function_set_error",
                        call,
                        arena.allocateFrom(e.toString()).address());
            }
        }
    }

    @Override
    public void close() {
        ids.forEach(ALL::remove);
    }
}
