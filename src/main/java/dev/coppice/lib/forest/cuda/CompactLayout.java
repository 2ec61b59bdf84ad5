package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.RankSlots;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A forest as compact.cu reads it: {@link RankSlots} and {@link TreeChunks}. */
final class CompactLayout implements Layout {
    private static final int WARP = 32;
    private static final int WARP_ROWS = 4 * WARP;
    private static final int MAX_WARPS = Integer.getInteger("x.warps", 16);
    private static final int MIN_WARPS = 4;

    /** A column's place in a warp's scratch. With 32 rows and a gap of 4, a warp's stores fall in different banks. */
    private static final int SCRATCH_STRIDE = 36;

    private static final int MIN_CHUNK_BYTES = 8 << 10;
    private static final int MAX_CHUNK_BYTES = 48 << 10;

    private final GpuModule.Kernel kernel;
    private final DeviceLayout image;
    private final int multiprocessors;
    private final int rankBytes;
    private final int bufferBytes;
    private final int maxWarps;

    /** The kernel's own arguments, but for the last. */
    private final long[] arguments;

    static Map<String, Integer> constants() {
        return Map.of(
                "COMPACT_MAX_THREADS",
                MAX_WARPS * WARP,
                "RANK_COLUMNS",
                RankTables.BATCH,
                "SCRATCH_STRIDE",
                SCRATCH_STRIDE,
                "SLOT_MISSING_RIGHT",
                RankTables.code(RankSlots.Mode.MISSING_RIGHT),
                "SLOT_CODE_LOW",
                RankTables.code(RankSlots.Mode.CODE_LOW),
                "SPLIT_BIT",
                TreeChunks.SPLIT_BIT,
                "TREE_DEPTH",
                TreeChunks.DEPTH,
                "TREE_ENDS_OUTPUT",
                TreeChunks.ENDS_OUTPUT,
                "TREE_RUN_SHIFT",
                TreeChunks.RUN_SHIFT);
    }

    /** Empty for a forest whose rows or trees do not fit shared memory. */
    static Optional<Layout> of(Gpu gpu, ForestKernels kernels, Forest forest) {
        int shared = gpu.sharedBytesPerBlock();
        return RankSlots.of(forest).flatMap(slots -> {
            // Warps come first, and the chunks take what they leave.
            int rankBytes = slots.count() * WARP_ROWS;
            int warps = Math.min(MAX_WARPS, (shared - 2 * MIN_CHUNK_BYTES) / rankBytes);
            int wanted = Math.min((shared - warps * rankBytes) / 2, MAX_CHUNK_BYTES);
            return TreeChunks.of(forest, slots, wanted)
                    .filter(chunks -> fittingWarps(shared, forest, slots, chunks) >= MIN_WARPS)
                    .map(chunks -> new CompactLayout(gpu, kernels, forest, slots, chunks));
        });
    }

    /** The warps' scratch lies where the chunks will. */
    private static int fittingWarps(int shared, Forest forest, RankSlots slots, TreeChunks chunks) {
        int rankBytes = slots.count() * WARP_ROWS;
        return Math.min(
                MAX_WARPS,
                Math.min((shared - 2 * chunks.chunkBytes()) / rankBytes, shared / (rankBytes + scratchBytes(forest))));
    }

    private static int scratchBytes(Forest forest) {
        return RankTables.BATCH * SCRATCH_STRIDE * forest.precision().bytes();
    }

    private CompactLayout(Gpu gpu, ForestKernels kernels, Forest forest, RankSlots slots, TreeChunks chunks) {
        kernel = kernels.find("compact", forest.precision(), forest.columns().arePlain());
        multiprocessors = gpu.multiprocessors();
        rankBytes = slots.count() * WARP_ROWS;
        maxWarps = fittingWarps(gpu.sharedBytesPerBlock(), forest, slots, chunks);
        bufferBytes = Math.max(2 * chunks.chunkBytes(), maxWarps * scratchBytes(forest));
        arguments = new long[] {
            RankTables.batches(forest),
            slots.count(),
            slots.wideCodes() ? 1 : 0,
            chunks.chunkBytes(),
            Double.doubleToRawLongBits(chunks.leafScale())
        };
        List<MemorySegment> arrays = new ArrayList<>(RankTables.of(forest, slots));
        arrays.add(MemorySegment.ofArray(chunks.entries()));
        arrays.add(MemorySegment.ofArray(chunks.words()));
        image = new DeviceLayout(gpu, forest, arrays);
    }

    /** Taking several trees together hides the latency of loads, but each then takes as many steps as the deepest. */
    @Override
    public List<Variant> variants() {
        return IntStream.of(4, 2, 1)
                .mapToObj(trees ->
                        new Variant("compact by " + trees, this, (stream, launch) -> launch(stream, launch, trees)))
                .toList();
    }

    private void launch(GpuStream stream, Launch launch, int together) {
        // Blocks are sized so that the last wave of them is full.
        int allWarps = Math.ceilDiv(launch.rows(), WARP_ROWS);
        int waves = Math.ceilDiv(allWarps, multiprocessors * maxWarps);
        int warps = Math.max(MIN_WARPS, Math.ceilDiv(allWarps, multiprocessors * waves));
        long[] own = Arrays.copyOf(arguments, arguments.length + 1);
        own[arguments.length] = together;
        stream.launch(
                kernel,
                Math.ceilDiv(allWarps, warps),
                warps * WARP,
                warps * rankBytes + bufferBytes,
                image.arguments(launch, own));
    }

    @Override
    public long bytes() {
        return image.bytes();
    }

    @Override
    public void close() {
        image.close();
    }
}
