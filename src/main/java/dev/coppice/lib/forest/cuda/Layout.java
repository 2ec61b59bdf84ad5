package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.GpuStream;
import java.util.List;
import java.util.function.BiConsumer;

/** A forest in the GPU's memory, as one kernel reads it. Thread-safe. */
interface Layout extends AutoCloseable {
    /** One way to launch a layout's kernel. */
    record Variant(String name, Layout layout, BiConsumer<GpuStream, Launch> launch) {}

    /** The ways that are worth timing. A launch's {@code out} must be in device memory, unless the kernel is built on {@link RowBlocks}. */
    List<Variant> variants();

    long bytes();

    @Override
    void close();
}
