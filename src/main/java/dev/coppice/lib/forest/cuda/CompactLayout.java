package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.RankSlots;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A forest as compact.cu reads it: {@link RankTables} and {@link TreeChunks}.
 *
 * <p>A block's rows come in groups of 128, whose ranks fill shared memory. A group is one warp's, at four rows a thread. Where rows are wide
 * so few groups fit that loads wait, and two warps at two rows a thread are faster.
 */
final class CompactLayout implements Layout {
    /** The rows of a thread, and the most groups in a block. The second follows from the registers that a thread needs. */
    record Shape(int rows, int groups) {
        int warpsAGroup() {
            return 4 / rows;
        }
    }

    static final Shape MANY_ROWS = new Shape(4, 16);
    static final Shape FEW_ROWS = new Shape(2, 12);

    private static final int WARP = 32;
    private static final int GROUP_ROWS = 4 * WARP;

    /** A multiprocessor has four schedulers. */
    private static final int MIN_GROUPS = 4;

    /** A column's place in a warp's scratch. With 32 rows and a gap of 4, a warp's stores fall in different banks. */
    private static final int SCRATCH_STRIDE = 36;

    private static final int MIN_CHUNK_BYTES = 8 << 10;
    private static final int MAX_CHUNK_BYTES = 48 << 10;

    private final Forest forest;
    private final ForestKernels kernels;
    private final DeviceLayout image;
    private final int multiprocessors;
    private final int sharedBytes;
    private final int rankBytes;
    private final int chunkBytes;

    /** The kernel's own arguments, but for the last. */
    private final long[] arguments;

    static Map<String, Integer> constants(Shape shape) {
        return Map.of(
                "ROWS",
                shape.rows(),
                "COMPACT_MAX_THREADS",
                shape.groups() * shape.warpsAGroup() * WARP,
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
            // Groups come first, and the two chunks take what they leave.
            int rankBytes = slots.count() * GROUP_ROWS;
            int groups = Math.min(MANY_ROWS.groups(), (shared - 2 * MIN_CHUNK_BYTES) / rankBytes);
            return TreeChunks.of(forest, slots, Math.min((shared - groups * rankBytes) / 2, MAX_CHUNK_BYTES))
                    .filter(chunks -> 2 * chunks.chunkBytes() + MIN_GROUPS * rankBytes <= shared)
                    .map(chunks -> new CompactLayout(gpu, kernels, forest, slots, chunks));
        });
    }

    private CompactLayout(Gpu gpu, ForestKernels kernels, Forest forest, RankSlots slots, TreeChunks chunks) {
        this.forest = forest;
        this.kernels = kernels;
        multiprocessors = gpu.multiprocessors();
        sharedBytes = gpu.sharedBytesPerBlock();
        rankBytes = slots.count() * GROUP_ROWS;
        chunkBytes = chunks.chunkBytes();
        arguments = new long[] {
            RankTables.batches(forest),
            slots.count(),
            slots.wideCodes() ? 1 : 0,
            chunkBytes,
            Double.doubleToRawLongBits(chunks.leafScale())
        };
        List<MemorySegment> arrays = new ArrayList<>(RankTables.of(forest, slots));
        arrays.add(MemorySegment.ofArray(chunks.entries()));
        arrays.add(MemorySegment.ofArray(chunks.words()));
        image = new DeviceLayout(gpu, forest, arrays);
    }

    /** Taking four trees together hides the latency of loads, but each then takes as many steps as the deepest. */
    @Override
    public List<Variant> variants() {
        return List.of(
                variant(ForestKernels.Source.COMPACT, MANY_ROWS, 4),
                variant(ForestKernels.Source.COMPACT, MANY_ROWS, 1),
                variant(ForestKernels.Source.COMPACT_WIDE, FEW_ROWS, 4));
    }

    private Variant variant(ForestKernels.Source source, Shape shape, int trees) {
        GpuModule.Kernel kernel =
                kernels.find(source, forest.precision(), forest.columns().arePlain());
        // The warps' scratch lies where the chunks will.
        int scratchBytes = shape.warpsAGroup()
                * RankTables.BATCH
                * SCRATCH_STRIDE
                * forest.precision().bytes();
        int most = Math.min(
                shape.groups(),
                Math.min((sharedBytes - 2 * chunkBytes) / rankBytes, sharedBytes / (rankBytes + scratchBytes)));
        long[] own = LongStream.concat(LongStream.of(arguments), LongStream.of(trees))
                .toArray();
        return new Variant("compact %d x %d".formatted(shape.rows(), trees), this, (stream, launch) -> {
            // Blocks are sized so that the last wave of them is full.
            int all = Math.ceilDiv(launch.load(), GROUP_ROWS);
            int waves = Math.ceilDiv(all, multiprocessors * most);
            int groups = Math.min(most, Math.max(MIN_GROUPS, Math.ceilDiv(all, multiprocessors * waves)));
            stream.launch(
                    kernel,
                    Math.ceilDiv(launch.rows(), groups * GROUP_ROWS),
                    groups * shape.warpsAGroup() * WARP,
                    groups * rankBytes + Math.max(2 * chunkBytes, groups * scratchBytes),
                    image.arguments(launch, own));
        });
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
