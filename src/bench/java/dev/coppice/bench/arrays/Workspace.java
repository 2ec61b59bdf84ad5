package dev.coppice.bench.arrays;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;

/** The memory and the handles of a computation. Closing it frees them, the newest first. */
public final class Workspace implements AutoCloseable {
    private static final int CACHE_LINE = 64;

    private final Arena arena = Arena.ofShared();
    private final Deque<Runnable> releases = new ArrayDeque<>();

    MemorySegment bytes(long count) {
        return arena.allocate(count, CACHE_LINE);
    }

    MemorySegment doubles(long count) {
        return bytes(count * Double.BYTES);
    }

    /** Uniform numbers from {@code low} to 1, the same in every run. */
    MemorySegment random(long count, double low) {
        MemorySegment values = doubles(count);
        SplittableRandom random = new SplittableRandom(count);
        for (long i = 0; i < count; i++) {
            values.setAtIndex(JAVA_DOUBLE, i, random.nextDouble(low, 1));
        }
        return values;
    }

    /** Fortran takes every argument by its address. */
    MemorySegment reference(int value) {
        return arena.allocateFrom(JAVA_INT, value);
    }

    DeviceMemory allocate(Gpu gpu, long bytes) {
        DeviceMemory memory = gpu.allocate(bytes);
        onClose(memory::close);
        return memory;
    }

    DeviceMemory upload(Gpu gpu, MemorySegment content) {
        DeviceMemory memory = allocate(gpu, content.byteSize());
        gpu.copyToDevice(content, memory.address());
        return memory;
    }

    MemorySegment download(Gpu gpu, DeviceMemory memory) {
        MemorySegment content = bytes(memory.bytes());
        gpu.copyToHost(memory.address(), content);
        return content;
    }

    /** A handle of one of NVIDIA's libraries. It belongs to the GPU that this thread used last. */
    long handle(VendorLibrary library, String create, String destroy) {
        MemorySegment made = arena.allocate(JAVA_LONG);
        library.check(create, made);
        long handle = made.get(JAVA_LONG, 0);
        onClose(() -> library.call(JAVA_INT, destroy, handle));
        return handle;
    }

    void onClose(Runnable release) {
        releases.push(release);
    }

    @Override
    public void close() {
        releases.forEach(Runnable::run);
        arena.close();
    }
}
