package dev.coppice.lib.forest.cpu;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * The widest vectors that the processor has, up to the size of a mask.
 *
 * <p>No method of this package takes or returns a vector. In a long loop the JIT stops inlining ours, and then makes an
 * object of each vector; the JDK's own are exempt.
 */
final class Vectors {
    private static final VectorShape SHAPE = VectorShape.forBitSize(
            Math.min(CpuForest.TILE_ROWS, VectorShape.preferredShape().vectorBitSize()));

    static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED.withShape(SHAPE);
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED.withShape(SHAPE);
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED.withShape(SHAPE);

    static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED.withShape(SHAPE);
    static final ByteOrder ORDER = ByteOrder.nativeOrder();

    /** The width of a vector, in bytes. */
    static final int WIDTH = LONGS.vectorByteSize();

    private Vectors() {}

    /**
     * Native memory, seen through a segment whose size and scope the JIT knows, so that a loop checks neither. Those
     * checks cost from 15% of a loop's time to more than half. The caller keeps the memory's owner reachable, and answers
     * for every offset: the kernels read only offsets that they computed from their own layout, never the model's.
     */
    static MemorySegment view(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    /** A {@link #view} for any unsigned 32-bit offset. */
    static MemorySegment view(long address) {
        return view(address, 1L << 33);
    }
}
