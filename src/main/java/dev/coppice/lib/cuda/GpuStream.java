package dev.coppice.lib.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A queue of copies and kernels that run in order, beside those of other streams. For one thread at a time. */
public final class GpuStream implements AutoCloseable {
    private static final int NON_BLOCKING = 1;
    private static final int URGENT = -1;
    private static final int UNTIMED = 2;
    private static final int NOT_READY = 600;
    private static final long LEGACY_DEFAULT = 1;
    private static final long PER_THREAD_DEFAULT = 2;
    private static final int MAX_ARGUMENTS = 24;

    private final Gpu gpu;
    private final long handle;
    private final MemorySegment values = Arena.ofAuto().allocate(JAVA_LONG, MAX_ARGUMENTS);
    private final MemorySegment pointers = Arena.ofAuto().allocate(JAVA_LONG, MAX_ARGUMENTS);

    /** The event by which this stream follows another, or 0 before it first does. */
    private long event;

    public GpuStream(Gpu gpu) {
        this(gpu, create(gpu, 0));
    }

    private GpuStream(Gpu gpu, long handle) {
        this.gpu = gpu;
        this.handle = handle;
        for (int i = 0; i < MAX_ARGUMENTS; i++) {
            pointers.setAtIndex(JAVA_LONG, i, values.address() + (long) i * Long.BYTES);
        }
    }

    private static long create(Gpu gpu, int priority) {
        gpu.bind();
        return gpu.driver.result(gpu.driver.createStream, NON_BLOCKING, priority);
    }

    /** A stream whose kernels take the next free multiprocessors, ahead of this process's other kernels. */
    public static GpuStream urgent(Gpu gpu) {
        return new GpuStream(gpu, create(gpu, URGENT));
    }

    /** CUDA's default stream of whichever thread uses it. It must not be closed. */
    public static GpuStream perThreadDefault(Gpu gpu) {
        return new GpuStream(gpu, PER_THREAD_DEFAULT);
    }

    /** CUDA's default stream of the whole process. It must not be closed. */
    public static GpuStream legacyDefault(Gpu gpu) {
        return new GpuStream(gpu, LEGACY_DEFAULT);
    }

    /** Queues a copy between any two of host and device memory. Both must stay until it has run. */
    public void copy(long target, long source, long bytes) {
        gpu.bind();
        gpu.driver.call(gpu.driver.copyAsync, target, source, bytes, handle);
    }

    /** Queues a kernel. Each argument is a pointer, an integer of any width, or the bits of a double. */
    public void launch(GpuModule.Kernel kernel, int blocks, int threads, int sharedBytes, long... arguments) {
        for (int i = 0; i < arguments.length; i++) {
            values.setAtIndex(JAVA_LONG, i, arguments[i]);
        }
        gpu.bind();
        gpu.driver.call(
                gpu.driver.launch,
                kernel.handle(),
                blocks,
                1,
                1,
                threads,
                1,
                1,
                sharedBytes,
                handle,
                pointers.address(),
                0);
    }

    /** Makes whatever is queued here from now on wait for all that {@code other} has queued so far. */
    public void follow(GpuStream other) {
        gpu.bind();
        if (event == 0) {
            event = gpu.driver.result(gpu.driver.createEvent, UNTIMED);
        }
        gpu.driver.call(gpu.driver.recordEvent, event, other.handle);
        gpu.driver.call(gpu.driver.awaitEvent, handle, event, 0);
    }

    /** Whether {@link #synchronize} would return, or throw, at once. */
    public boolean isDone() {
        gpu.bind();
        return gpu.driver.queryStream.call(handle) != NOT_READY;
    }

    /** Waits for all that is queued, and throws if any of it failed. */
    public void synchronize() {
        gpu.bind();
        gpu.driver.call(gpu.driver.synchronizeStream, handle);
    }

    @Override
    public void close() {
        gpu.release(gpu.driver.destroyStream, handle);
        if (event != 0) {
            gpu.release(gpu.driver.destroyEvent, event);
        }
    }
}
