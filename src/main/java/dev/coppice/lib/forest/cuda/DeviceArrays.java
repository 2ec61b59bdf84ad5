package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Precision;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Several arrays in one device allocation. */
final class DeviceArrays implements AutoCloseable {
    private static final int ALIGNMENT = 128;

    private final DeviceMemory memory;
    private final long[] offsets;

    DeviceArrays(Gpu gpu, List<MemorySegment> arrays) {
        offsets = new long[arrays.size() + 1];
        for (int i = 0; i < arrays.size(); i++) {
            offsets[i + 1] = offsets[i] + Math.ceilDiv(arrays.get(i).byteSize(), ALIGNMENT) * ALIGNMENT;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment whole = arena.allocate(offsets[arrays.size()]);
            for (int i = 0; i < arrays.size(); i++) {
                whole.asSlice(offsets[i]).copyFrom(arrays.get(i));
            }
            memory = gpu.upload(whole);
        }
    }

    static MemorySegment inPrecision(double[] numbers, Precision precision) {
        Matrix converted = Matrix.allocate(precision, numbers.length, 1);
        Matrix.of(numbers, numbers.length, 1).copyTo(converted);
        return converted.data();
    }

    int count() {
        return offsets.length - 1;
    }

    long address(int array) {
        return memory.address() + offsets[array];
    }

    long bytes() {
        return memory.bytes();
    }

    @Override
    public void close() {
        memory.close();
    }
}
