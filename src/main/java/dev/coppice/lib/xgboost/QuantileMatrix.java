package dev.coppice.lib.xgboost;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Rows binned for XGBoost, built by replaying their blocks. Whoever builds it closes it. */
public final class QuantileMatrix implements AutoCloseable {
    private final MemorySegment handle;

    /** A matrix in the device's memory, with the bins of {@code reference} or, if that is null, of these rows. */
    public QuantileMatrix(Blocks blocks, TrainingSetup setup, int threads, @Nullable QuantileMatrix reference) {
        this(blocks, setup, reference, "XGQuantileDMatrixCreateFromCallback", "\"nthread\":" + threads);
    }

    private QuantileMatrix(
            Blocks blocks, TrainingSetup setup, @Nullable QuantileMatrix reference, String function, String options) {
        MemorySegment proxy = XgboostCApi.pointerFrom("XGProxyDMatrixCreate");
        try (Arena arena = Arena.ofConfined();
                Feed feed = new Feed(blocks, setup, proxy, arena)) {
            handle = feed.build(function, reference == null ? MemorySegment.NULL : reference.handle, options);
        } finally {
            XgboostCApi.call("XGDMatrixFree", proxy);
        }
    }

    /** A matrix in pages, which each level of a tree streams in: from host memory to a GPU, or from disk. */
    static QuantileMatrix external(
            Blocks blocks, TrainingSetup setup, MemoryBudget budget, @Nullable QuantileMatrix reference) {
        String options = "\"nthread\":" + budget.threads() + ",\"cache_prefix\":"
                + Json.write(Path.of(budget.scratchDir(), "pages-" + UUID.randomUUID())
                        .toString());
        if (setup.device() == Device.CUDA) {
            // Left alone, XGBoost sizes its pages and its cache on the device from the whole GPU.
            options +=
                    ",\"on_host\":true,\"cache_host_ratio\":1.0,\"min_cache_page_bytes\":" + budget.matrixBytes() / 8;
        }
        return new QuantileMatrix(blocks, setup, reference, "XGExtMemQuantileDMatrixCreateFromCallback", options);
    }

    /** Its {@code label} or its {@code weight} for each row, in host memory that it owns. Absent weights are empty. */
    MemorySegment floats(String field) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_LONG);
            return XgboostCApi.pointerFrom("XGDMatrixGetFloatInfo", handle, field, count)
                    .reinterpret(count.get(JAVA_LONG, 0) * Float.BYTES);
        }
    }

    /** Makes each row's margins start from these, row-major, in place of a model's intercepts. */
    void startFrom(MemorySegment margins) {
        long bytes =
                Float.BYTES * XgboostCApi.pointerFrom("XGDMatrixNumRow", handle).address();
        if (bytes > 0) {
            XgboostCApi.call(
                    "XGDMatrixSetInfoFromInterface",
                    handle,
                    "base_margin",
                    XgboostCApi.floats(margins.address(), bytes / Float.BYTES, (int) (margins.byteSize() / bytes)));
        }
    }

    MemorySegment handle() {
        return handle;
    }

    @Override
    public void close() {
        XgboostCApi.call("XGDMatrixFree", handle);
    }

    /** The iterator that XGBoost calls back. An exception that left an upcall would end the JVM, so it is kept. */
    private static final class Feed implements AutoCloseable {
        private final Blocks blocks;
        private final TrainingSetup setup;
        private final MemorySegment proxy;
        private final Arena arena;
        private final MemorySegment types;
        private int position;
        private @Nullable Block open;
        private @Nullable Throwable failure;

        Feed(Blocks blocks, TrainingSetup setup, MemorySegment proxy, Arena arena) {
            this.blocks = blocks;
            this.setup = setup;
            this.proxy = proxy;
            this.arena = arena;
            this.types = XgboostCApi.strings(setup.featureTypes(), arena);
        }

        MemorySegment build(String function, MemorySegment reference, String options) {
            MemorySegment matrix;
            try {
                matrix = XgboostCApi.pointerFrom(
                        function,
                        MemorySegment.NULL,
                        proxy,
                        reference,
                        upcall("reset", FunctionDescriptor.ofVoid(ADDRESS)),
                        upcall("next", FunctionDescriptor.of(JAVA_INT, ADDRESS)),
                        "{\"missing\":NaN," + options + ",\"max_bin\":" + setup.maxBin() + "}");
            } catch (CoppiceException e) {
                throw failure == null ? e : CoppiceException.from(failure);
            }
            if (failure != null) {
                XgboostCApi.call("XGDMatrixFree", matrix);
                throw CoppiceException.from(failure);
            }
            return matrix;
        }

        @SuppressWarnings("UnusedMethod") // Called by XGBoost.
        private void reset() {
            position = 0;
        }

        @SuppressWarnings("UnusedMethod") // Called by XGBoost.
        private int next() {
            try {
                close();
                // A worker with no rows still gives one empty block, to take part in the collective calls.
                if (failure != null || position >= Math.max(1, blocks.size())) {
                    return 0;
                }
                if (blocks.size() == 0) {
                    offer(new BlockLayout(setup.features().size(), setup.lanes(), 0).at(0, 0, () -> {}));
                } else {
                    Block block = blocks.open(position);
                    open = block;
                    offer(block);
                }
                position++;
                return 1;
            } catch (Throwable e) {
                failure = e;
                return 0;
            }
        }

        private void offer(Block block) {
            int rows = block.rows();
            int width = setup.features().size();
            String setter = setup.device() == Device.CUDA
                    ? "XGProxyDMatrixSetDataCudaArrayInterface"
                    : "XGProxyDMatrixSetDataDense";
            XgboostCApi.call(setter, proxy, XgboostCApi.floats(block.features(), rows, width));
            SideInfo.set(proxy, block, setup);
            XgboostCApi.call("XGDMatrixSetStrFeatureInfo", proxy, "feature_type", types, (long) width);
        }

        private MemorySegment upcall(String method, FunctionDescriptor descriptor) {
            MethodType type = MethodType.methodType(descriptor.toMethodType().returnType());
            try {
                MethodHandle target = MethodHandles.lookup()
                        .findVirtual(Feed.class, method, type)
                        .bindTo(this);
                return Linker.nativeLinker()
                        .upcallStub(MethodHandles.dropArguments(target, 0, MemorySegment.class), descriptor, arena);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(method, e);
            }
        }

        @Override
        public void close() {
            if (open != null) {
                open.close();
                open = null;
            }
        }
    }
}
