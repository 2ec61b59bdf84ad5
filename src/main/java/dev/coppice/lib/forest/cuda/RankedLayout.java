package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.SplitColumns.Column;
import dev.coppice.lib.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A forest as ranked.cu reads it: a search tree of each column's thresholds, and {@link TreeGroups}. Numeric columns
 * come first, so a node's column tells whether it is categorical.
 */
final class RankedLayout implements Layout {
    /** A number above every rank and category code. A difference of two such numbers keeps its sign in 16 bits. */
    static final int RANK_LIMIT = Short.MAX_VALUE;

    private static final int WARP = 32;
    private static final int ROWS_A_THREAD = 2;
    private static final int MAX_THREADS = 512;

    /** The shared memory that one warp's ranks of one column take. */
    private static final int COLUMN_BYTES = ROWS_A_THREAD * WARP * Integer.BYTES;

    private static final int MIN_WARPS = 4;

    /** If the ranks of fewer warps than this fit on a multiprocessor, the walk is faster. */
    private static final int FITTING_WARPS = 12;

    private final GpuModule.Kernel kernel;
    private final DeviceLayout image;

    private final int columns;
    private final int firstCategory;
    private final int chunkBytes;
    private final int maxWarps;
    private final int multiprocessors;

    static Map<String, Integer> constants() {
        return Map.of(
                "RANKED_ROWS",
                ROWS_A_THREAD,
                "RANKED_TREES",
                TreeGroups.TREES,
                "RANKED_MAX_THREADS",
                MAX_THREADS,
                "RANK_LIMIT",
                RANK_LIMIT,
                "GROUP_DEPTH",
                TreeGroups.DEPTH,
                "GROUP_ENDS_OUTPUT",
                TreeGroups.ENDS_OUTPUT,
                "GROUP_SIZE_SHIFT",
                TreeGroups.SIZE_SHIFT);
    }

    /** Empty for a forest that is too deep, too lopsided or too wide to gain from it, and for one with no numeric split. */
    static Optional<Layout> of(Gpu gpu, ForestKernels kernels, Forest forest) {
        List<Column> all = forest.columns().all();
        // Padding tests the first column, which must be numeric for every row to go left.
        if (all.stream().allMatch(column -> column.kind() == Tree.Kind.CATEGORY)
                || all.size() * COLUMN_BYTES > Character.MAX_VALUE
                || all.stream().anyMatch(column -> column.thresholds().length + column.codes() > RANK_LIMIT)) {
            return Optional.empty();
        }
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, all.size()).boxed().toList());
        order.sort((a, b) -> Boolean.compare(
                all.get(a).kind() == Tree.Kind.CATEGORY, all.get(b).kind() == Tree.Kind.CATEGORY));
        int[] offsets = new int[all.size()];
        for (int place = 0; place < offsets.length; place++) {
            offsets[order.get(place)] = place * COLUMN_BYTES;
        }
        return TreeGroups.of(forest, offsets)
                .filter(groups ->
                        groups.chunkBytes() + FITTING_WARPS * all.size() * COLUMN_BYTES <= gpu.sharedBytesPerBlock())
                .map(groups -> new RankedLayout(
                        gpu, kernels, forest, order.stream().map(all::get).toList(), groups));
    }

    private RankedLayout(Gpu gpu, ForestKernels kernels, Forest forest, List<Column> ordered, TreeGroups groups) {
        columns = ordered.size();
        int numeric = (int) ordered.stream()
                .filter(column -> column.kind() != Tree.Kind.CATEGORY)
                .count();
        firstCategory = numeric * COLUMN_BYTES;
        kernel = kernels.find(ForestKernels.Source.RANKED, forest.precision(), numeric == columns);
        chunkBytes = groups.chunkBytes();
        multiprocessors = gpu.multiprocessors();
        maxWarps = Math.min(MAX_THREADS / WARP, (gpu.sharedBytesPerBlock() - chunkBytes) / (columns * COLUMN_BYTES));

        IntStream.Builder descriptions = IntStream.builder();
        DoubleStream.Builder tables = DoubleStream.builder();
        int start = 0;
        for (Column column : ordered) {
            double[] thresholds = column.thresholds();
            int levels = RankTables.levels(List.of(thresholds));
            boolean category = column.kind() == Tree.Kind.CATEGORY;
            descriptions.add(column.feature());
            descriptions.add(ForestKernels.code(column));
            descriptions.add(levels).add(category ? column.categories() : start);
            Arrays.stream(RankTables.searchTrees(List.of(thresholds))).forEach(tables);
            start += 1 << levels;
        }
        image = new DeviceLayout(
                gpu,
                forest,
                List.of(
                        MemorySegment.ofArray(descriptions.build().toArray()),
                        DeviceArrays.inPrecision(tables.build().toArray(), forest.precision()),
                        MemorySegment.ofArray(groups.chunkStarts()),
                        MemorySegment.ofArray(groups.words())));
    }

    @Override
    public List<Variant> variants() {
        return List.of(new Variant("ranked", this, this::launch));
    }

    private void launch(GpuStream stream, Launch launch) {
        int warps =
                Math.clamp(Math.ceilDiv(launch.rows(), multiprocessors * WARP * ROWS_A_THREAD), MIN_WARPS, maxWarps);
        stream.launch(
                kernel,
                Math.ceilDiv(launch.rows(), warps * WARP * ROWS_A_THREAD),
                warps * WARP,
                chunkBytes + warps * columns * COLUMN_BYTES,
                image.arguments(launch, columns, firstCategory, chunkBytes));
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
