package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RankSlots;
import dev.coppice.lib.forest.SplitColumns;
import dev.coppice.lib.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A numeric forest as subtrees.cu reads it: three levels of a tree in each entry of 16 bytes. Entry i is the root of tree i, and
 * the trees' bodies follow.
 *
 * <p>An entry is eight halves of words: the {@link RankSlots#test tests} of its third level, its second and its first, and then its first
 * child's place in the body, which is never 0. Its children are neighbours, in the order of their paths. Below a leaf every row goes
 * left. A leaf's entry holds its value, and then zeros.
 */
final class SubtreeLayout implements Layout {
    private static final int LEVELS = 3;
    private static final int HALVES = 8;
    private static final int ALWAYS_LEFT = 0xff00;

    /** By a split's position in its entry, counted as in a heap: the half that holds its test. */
    private static final int[] TEST_HALVES = {-1, 6, 4, 5, 0, 1, 2, 3};

    private static final int NONZERO = 1 << 5;
    private static final int MISSING_RIGHT = 1 << 6;
    private static final int SECTOR_BYTES = 32;

    /** The most of the search trees that is worth bringing into a first-level cache. */
    private static final int CACHED_BYTES = 128 << 10;

    /** A larger forest would leave the second-level cache, and gain nothing. */
    private static final long MAX_NODES = 1 << 21;

    private final GpuModule.Kernel kernel;
    private final RowBlocks blocks;
    private final DeviceLayout image;
    private final int slotCount;
    private final int sectors;

    static Map<String, Integer> constants() {
        return Map.of("SLOT_NONZERO", NONZERO, "SLOT_MISSING_RIGHT", MISSING_RIGHT);
    }

    /** Empty for a forest with categories, with too many slots, or with rows or trees that are too large. */
    static Optional<Layout> of(Gpu gpu, ForestKernels kernels, Forest forest) {
        if (forest.columns().has(Tree.Kind.CATEGORY) || forest.nodes() > MAX_NODES) {
            return Optional.empty();
        }
        return RankSlots.of(forest).flatMap(slots -> {
            RowBlocks blocks = new RowBlocks(gpu, forest, slots.count());
            List<char[]> trees = forest.trees().stream()
                    .map(tree -> new Entries(forest, slots, tree).halves())
                    .toList();
            boolean fits = blocks.hasTile()
                    && trees.stream().allMatch(halves -> halves.length / HALVES <= Character.MAX_VALUE);
            return fits ? Optional.of(new SubtreeLayout(gpu, kernels, forest, slots, blocks, trees)) : Optional.empty();
        });
    }

    private SubtreeLayout(
            Gpu gpu, ForestKernels kernels, Forest forest, RankSlots slots, RowBlocks blocks, List<char[]> trees) {
        this.blocks = blocks;
        kernel = kernels.find(ForestKernels.Source.SUBTREES, forest.precision(), true);
        char[] entries =
                new char[trees.stream().mapToInt(halves -> halves.length).sum()];
        int[] bodies = new int[trees.size()];
        for (int i = 0, free = trees.size() * HALVES; i < bodies.length; i++) {
            char[] halves = trees.get(i);
            System.arraycopy(halves, 0, entries, i * HALVES, HALVES);
            System.arraycopy(halves, HALVES, entries, free, halves.length - HALVES);
            bodies[i] = free / HALVES - 1;
            free += halves.length - HALVES;
        }

        List<SplitColumns.Column> columns = forest.columns().all();
        List<double[]> searches = columns.stream()
                .map(column -> RankTables.searchTrees(List.of(column.thresholds())))
                .toList();
        int[] starts = new int[columns.size() + 1];
        Arrays.setAll(starts, i -> i == 0 ? 0 : starts[i - 1] + searches.get(i - 1).length);
        int[] described = slots.all().stream()
                .flatMapToInt(slot -> {
                    SplitColumns.Column column = columns.get(slot.column());
                    int flags = RankTables.levels(List.of(column.thresholds()))
                            | (column.kind() == Tree.Kind.NONZERO_NUMBER ? NONZERO : 0)
                            | (slot.mode() == RankSlots.Mode.MISSING_RIGHT ? MISSING_RIGHT : 0);
                    return IntStream.of(column.feature(), flags, starts[slot.column()], slot.firstRank());
                })
                .toArray();
        MemorySegment tables = DeviceArrays.inPrecision(
                searches.stream().flatMapToDouble(Arrays::stream).toArray(), forest.precision());
        slotCount = slots.count();
        sectors = (int) Math.min(tables.byteSize(), CACHED_BYTES) / SECTOR_BYTES;
        image = new DeviceLayout(
                gpu,
                forest,
                List.of(
                        RowBlocks.firstTrees(forest),
                        MemorySegment.ofArray(entries),
                        MemorySegment.ofArray(bodies),
                        MemorySegment.ofArray(described),
                        tables));
    }

    @Override
    public List<Variant> variants() {
        return List.of(new Variant(
                "subtrees",
                this,
                (stream, launch) -> blocks.launch(
                        stream, kernel, image, launch, slotCount, blocks.holdsAtOnce(launch.rows()) ? sectors : 0)));
    }

    @Override
    public long bytes() {
        return image.bytes();
    }

    @Override
    public void close() {
        image.close();
    }

    /** One tree's entries, from its root on. */
    private static final class Entries {
        private final Forest forest;
        private final RankSlots slots;
        private final Tree tree;
        private char[] halves = new char[HALVES];
        private int count = 1;

        Entries(Forest forest, RankSlots slots, Tree tree) {
            this.forest = forest;
            this.slots = slots;
            this.tree = tree;
            // The root takes the odd levels, so that the many entries at the bottom are full.
            write(0, 0, (tree.depth() + LEVELS - 1) % LEVELS + 1);
        }

        char[] halves() {
            return Arrays.copyOf(halves, count * HALVES);
        }

        private void write(int entry, int node, int levels) {
            if (tree.isLeaf(node)) {
                long bits = forest.precision() == Precision.FLOAT32
                        ? Integer.toUnsignedLong(Float.floatToRawIntBits((float) tree.value(node)))
                        : Double.doubleToRawLongBits(tree.value(node));
                for (int half = 0; half < 4; half++) {
                    halves[entry * HALVES + half] = (char) (bits >>> (Character.SIZE * half));
                }
                return;
            }
            // By position: the node that a row is at, or -1 where none can be.
            int[] nodes = new int[2 << LEVELS];
            Arrays.fill(nodes, -1);
            nodes[1] = node;
            int children = 0;
            for (int position = 1; position < 1 << LEVELS; position++) {
                int at = nodes[position];
                boolean splits = at >= 0 && !tree.isLeaf(at) && position >= 1 << (LEVELS - levels);
                halves[entry * HALVES + TEST_HALVES[position]] = (char) (splits ? slots.test(tree, at) : ALWAYS_LEFT);
                nodes[2 * position] = splits ? tree.left(at) : at;
                nodes[2 * position + 1] = splits ? tree.left(at) + 1 : -1;
            }
            for (int path = 0; path < 1 << LEVELS; path++) {
                children = nodes[(1 << LEVELS) + path] >= 0 ? path + 1 : children;
            }
            int first = count;
            count += children;
            if (halves.length < count * HALVES) {
                halves = Arrays.copyOf(halves, 2 * count * HALVES);
            }
            halves[entry * HALVES + HALVES - 1] = (char) first;
            for (int path = 0; path < children; path++) {
                if (nodes[(1 << LEVELS) + path] >= 0) {
                    write(first + path, nodes[(1 << LEVELS) + path], LEVELS);
                }
            }
        }
    }
}
