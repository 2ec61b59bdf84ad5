package dev.coppice.forest.cuda;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.coppice.cuda.DeviceMemory;
import dev.coppice.cuda.Gpu;
import dev.coppice.forest.Forest;
import dev.coppice.forest.Output;
import dev.coppice.forest.Tree;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A layout's arrays in one device allocation: the kernels' {@code Shape}, the intercepts, then those given. */
final class Image implements AutoCloseable {
    private static final int ALIGNMENT = 128;

    private final DeviceMemory memory;
    private final long[] offsets;

    Image(Gpu gpu, Forest forest, List<MemorySegment> arrays) {
        int outputs = forest.width(Output.MARGIN);
        MemorySegment shape = MemorySegment.ofArray(new long[3]);
        shape.set(JAVA_INT, 0, forest.features().size());
        shape.set(JAVA_INT, 4, outputs);
        shape.set(JAVA_DOUBLE, 8, forest.library().categoryFloor());
        shape.set(JAVA_DOUBLE, 16, Tree.ZERO);
        double[] intercepts =
                IntStream.range(0, outputs).mapToDouble(forest::intercept).toArray();
        List<MemorySegment> parts = new ArrayList<>(List.of(shape, MemorySegment.ofArray(intercepts)));
        parts.addAll(arrays);
        offsets = new long[parts.size() + 1];
        for (int i = 0; i < parts.size(); i++) {
            offsets[i + 1] = offsets[i] + Math.ceilDiv(parts.get(i).byteSize(), ALIGNMENT) * ALIGNMENT;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment whole = arena.allocate(offsets[parts.size()]);
            for (int i = 0; i < parts.size(); i++) {
                whole.asSlice(offsets[i]).copyFrom(parts.get(i));
            }
            memory = gpu.upload(whole);
        }
    }

    long shape() {
        return memory.address();
    }

    long intercepts() {
        return memory.address() + offsets[1];
    }

    long array(int index) {
        return memory.address() + offsets[index + 2];
    }

    long bytes() {
        return memory.bytes();
    }

    @Override
    public void close() {
        memory.close();
    }
}
