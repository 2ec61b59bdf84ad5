package dev.coppice.lib.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One of the process's visible GPUs. Thread-safe. It works in the primary context, which cuDF and XGBoost use too, so
 * their device addresses are good here. That context takes device memory, so it is made only when first needed.
 */
public final class Gpu {
    private static final int MULTIPROCESSORS = 16;
    private static final int CAPABILITY_MAJOR = 75;
    private static final int CAPABILITY_MINOR = 76;
    private static final int SHARED_BYTES_PER_BLOCK = 97;
    private static final int POINTER_MEMORY_TYPE = 2;
    private static final int MEMORY_TYPE_HOST = 1;
    private static final int NAME_BYTES = 256;

    final CudaDriver driver;
    final AtomicLong held = new AtomicLong();

    private final long device;
    private final String name;
    private volatile long context;

    Gpu(CudaDriver driver, int ordinal) {
        this.driver = driver;
        device = driver.result(driver.deviceGet, ordinal);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(NAME_BYTES);
            driver.call(driver.deviceName, text.address(), NAME_BYTES - 1, device);
            name = text.getString(0);
        }
    }

    /** The reason why there is no usable GPU, or empty if there is one. */
    public static Optional<String> whyUnavailable() {
        return GpuSearch.RESULT.gpus().isEmpty() ? Optional.of(GpuSearch.RESULT.problem()) : Optional.empty();
    }

    /** Names a driver, or every visible GPU, that is too old for Coppice. It is empty on a machine with no GPU. */
    public static Optional<String> whyUnsupported() {
        return Optional.ofNullable(GpuSearch.RESULT.unsupported());
    }

    /** The first. A worker sees no other. */
    public static Gpu get() {
        return all().getFirst();
    }

    /** At least one, in CUDA's order, without any that is too old. */
    public static List<Gpu> all() {
        if (GpuSearch.RESULT.gpus().isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.DEVICE_UNAVAILABLE,
                    "Cannot use a GPU: " + GpuSearch.RESULT.problem() + ". Set the device to auto or cpu.");
        }
        return GpuSearch.RESULT.gpus();
    }

    public String name() {
        return name;
    }

    public long totalBytes() {
        return driver.result(driver.deviceMemory, device);
    }

    public long freeBytes() {
        bind();
        try (Arena arena = Arena.ofConfined()) {
            return driver.result(driver.memoryInfo, arena.allocate(JAVA_LONG).address());
        }
    }

    /** The device and pinned memory that was allocated here and is not yet closed. */
    public long bytesHeld() {
        return held.get();
    }

    /** The compute capability: 90 for 9.0. */
    public int architecture() {
        return 10 * attribute(CAPABILITY_MAJOR) + attribute(CAPABILITY_MINOR);
    }

    public int multiprocessors() {
        return attribute(MULTIPROCESSORS);
    }

    /** The most shared memory that one block may ask for. */
    public int sharedBytesPerBlock() {
        return attribute(SHARED_BYTES_PER_BLOCK);
    }

    /** The caller closes it. */
    public DeviceMemory allocate(long bytes) {
        return new DeviceMemory(this, bytes);
    }

    /** A device copy of {@code content}. The caller closes it. */
    public DeviceMemory upload(MemorySegment content) {
        DeviceMemory memory = allocate(content.byteSize());
        try {
            copyToDevice(content, memory.address());
            return memory;
        } catch (RuntimeException e) {
            memory.close();
            throw e;
        }
    }

    /** The caller closes it. */
    public PinnedMemory allocatePinned(long bytes) {
        return new PinnedMemory(this, bytes);
    }

    /** Whether the GPU can copy to and from {@code memory} directly. */
    public boolean isPinned(MemorySegment memory) {
        if (!memory.isNative()) {
            return false;
        }
        if (PinnedMemory.holds(memory)) {
            return true;
        }
        bind();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment type = arena.allocate(JAVA_INT);
            long asked = arena.allocateFrom(JAVA_INT, POINTER_MEMORY_TYPE).address();
            long answers = arena.allocateFrom(JAVA_LONG, type.address()).address();
            driver.call(driver.pointerAttributes, 1, asked, answers, memory.address());
            return type.get(JAVA_INT, 0) == MEMORY_TYPE_HOST;
        }
    }

    /** Fills {@code target}, on or off the heap, from device memory on which other work has finished. */
    public void copyToHost(long source, MemorySegment target) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment staged = target.isNative() ? target : arena.allocate(target.byteSize());
            copy(staged.address(), source, target.byteSize());
            if (!target.isNative()) {
                target.copyFrom(staged);
            }
        }
    }

    /** Returns once the bytes have arrived. */
    public void copyToDevice(MemorySegment source, long target) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment staged = source.isNative()
                    ? source
                    : arena.allocate(source.byteSize()).copyFrom(source);
            copy(target, staged.address(), source.byteSize());
        }
    }

    /** Waits for all the work of this process on the GPU, other libraries' too. */
    public void synchronize() {
        bind();
        driver.call(driver.synchronizeContext);
    }

    private void copy(long target, long source, long bytes) {
        if (bytes > 0) {
            try (GpuStream stream = new GpuStream(this)) {
                stream.copy(target, source, bytes);
                stream.synchronize();
            }
        }
    }

    private int attribute(int which) {
        return (int) driver.result(driver.deviceAttribute, which, device);
    }

    /** Makes the context current on this thread, as nearly every driver call needs. */
    void bind() {
        if (context == 0) {
            // Threads that race here are given the same context, which is never released.
            context = driver.result(driver.retainContext, device);
        }
        driver.call(driver.setContext, context);
    }

    /** Gives a handle back. After a fault the driver refuses even this, and there is nothing more to do. */
    void release(NativeFunction function, long handle) {
        driver.setContext.call(context);
        function.call(handle);
    }
}
