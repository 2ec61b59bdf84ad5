package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.stream.IntStream;

/** Sizes and launches the blocks of a kernel that is built on blocks.cuh. */
final class RowBlocks {
    private static final int TREES_A_THREAD = 4;
    private static final int MAX_THREADS = 1024;

    /** The threads of a block when there are several blocks for each multiprocessor. */
    private static final int SHARING_THREADS = 256;

    /** A block takes at most a warp's width of rows, so a warp's threads share their trees. */
    private static final int MAX_ROW_BITS = 5;

    /** A block of wide rows has enough threads that each copies about this many numbers. */
    private static final int COPIES_A_THREAD = 8;

    static final Map<String, Integer> CONSTANTS =
            Map.of("BLOCK_TREES", TREES_A_THREAD, "BLOCK_MAX_THREADS", MAX_THREADS);

    private final Forest forest;
    private final int multiprocessors;
    private final int stride;
    private final int rowBytes;
    private final int maxRowBits;

    /** {@code ownBytes} is the shared memory that the kernel wants for each row, after the tile. */
    RowBlocks(Gpu gpu, Forest forest, int ownBytes) {
        this.forest = forest;
        multiprocessors = gpu.multiprocessors();
        // A block's rows may take a sixth of the shared memory, so that several blocks fit and nodes keep some cache.
        int room = gpu.sharedBytesPerBlock() / 6;
        int bare = (forest.width(Output.MARGIN) | 1) * forest.precision().bytes() + ownBytes;
        int padded = forest.features().size() | 1;
        stride = bare + padded * forest.precision().bytes() > room ? 0 : padded;
        rowBytes = bare + stride * forest.precision().bytes();
        maxRowBits = Math.clamp(31 - Integer.numberOfLeadingZeros(room / rowBytes), 0, MAX_ROW_BITS);
    }

    static MemorySegment firstTrees(Forest forest) {
        return MemorySegment.ofArray(IntStream.rangeClosed(0, forest.width(Output.MARGIN))
                .map(forest::firstTree)
                .toArray());
    }

    /** Whether rows are copied to shared memory. */
    boolean hasTile() {
        return stride > 0;
    }

    /** Whether a batch is so small that each multiprocessor gets one block at most. */
    boolean holdsAtOnce(int rows) {
        return rowBitsForOne(rows) <= maxRowBits;
    }

    private int rowBitsForOne(int rows) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(Math.ceilDiv(rows, multiprocessors) - 1);
    }

    /** The launch's {@code out} may be in pinned memory, which receives nothing but final values. */
    void launch(GpuStream stream, GpuModule.Kernel kernel, DeviceLayout image, Launch launch, long... own) {
        // One block a multiprocessor, if that holds the batch: the rows of a block share their loads of nodes.
        boolean alone = holdsAtOnce(launch.rows());
        int rowBits = Math.min(rowBitsForOne(launch.rows()), maxRowBits);
        int lanes = Math.clamp(Math.ceilDiv(forest.trees().size(), alone ? 1 : TREES_A_THREAD), 1, MAX_THREADS);
        int busy = Math.max(lanes << rowBits, (stride << rowBits) / COPIES_A_THREAD);
        int threads = Math.min(Math.ceilDiv(busy, 32) * 32, alone ? MAX_THREADS : SHARING_THREADS);
        long[] arguments = new long[3 + own.length];
        arguments[0] = forest.trees().size();
        arguments[1] = rowBits;
        arguments[2] = stride;
        System.arraycopy(own, 0, arguments, 3, own.length);
        stream.launch(
                kernel,
                Math.ceilDiv(launch.rows(), 1 << rowBits),
                threads,
                threads * TREES_A_THREAD * forest.precision().bytes() + (rowBytes << rowBits),
                image.arguments(launch, arguments));
    }
}
