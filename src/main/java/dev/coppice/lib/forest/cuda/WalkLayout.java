package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.cuda.GpuStream;
import dev.coppice.lib.forest.CategoryBits;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.SplitColumns;
import dev.coppice.lib.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A forest as walk.cu reads it, with no padding. Node i is the root of tree i, and the other nodes follow.
 *
 * <p>A node is four words. The first two hold a threshold, a leaf's value, or a categorical split's first bit and its
 * column's categories. The third holds the feature and flags, and the fourth the left child, or 0 in a leaf. Loads of nodes bound
 * this kernel, so where the second word is not needed and the last two fit in one, a node is two words.
 */
final class WalkLayout implements Layout {
    private static final int TREES_A_THREAD = 4;
    private static final int MAX_THREADS = 1024;

    /** The threads of a block when there are several blocks for each multiprocessor. */
    private static final int SHARING_THREADS = 256;

    /** A block takes at most a warp's width of rows, so a warp's threads share their trees. */
    private static final int MAX_ROW_BITS = 5;

    /** A block of wide rows has enough threads that each copies about this many numbers. */
    private static final int COPIES_A_THREAD = 8;

    private static final int MISSING_GOES_RIGHT = 1;
    private static final int ZERO_IS_MISSING = 2;
    private static final int CATEGORY = 4;
    private static final int FEATURE_SHIFT = 3;

    private final Forest forest;
    private final GpuModule.Kernel kernel;
    private final DeviceLayout image;
    private final int multiprocessors;
    private final int stride;
    private final int maxRowBits;

    /** Where a two-word node keeps its child, or 0 if nodes have four words. */
    private final int childShift;

    static Map<String, Integer> constants() {
        return Map.of(
                "WALK_TREES", TREES_A_THREAD,
                "WALK_MAX_THREADS", MAX_THREADS,
                "NODE_FEATURE_SHIFT", FEATURE_SHIFT,
                "NODE_MISSING_GOES_RIGHT", MISSING_GOES_RIGHT,
                "NODE_ZERO_IS_MISSING", ZERO_IS_MISSING,
                "NODE_CATEGORY", CATEGORY);
    }

    WalkLayout(Gpu gpu, ForestKernels kernels, Forest forest) {
        this.forest = forest;
        multiprocessors = gpu.multiprocessors();
        SplitColumns columns = forest.columns();
        kernel = kernels.find(ForestKernels.Source.WALK, forest.precision(), columns.arePlain());

        // A block's rows may take a sixth of the shared memory, so that several blocks fit and nodes keep some cache.
        int room = gpu.sharedBytesPerBlock() / 6 / forest.precision().bytes();
        int margins = forest.width(Output.MARGIN) | 1;
        int padded = forest.features().size() | 1;
        stride = padded + margins > room ? 0 : padded;
        maxRowBits = Math.clamp(31 - Integer.numberOfLeadingZeros(room / (stride + margins)), 0, MAX_ROW_BITS);
        int shift = FEATURE_SHIFT
                + Integer.SIZE
                - Integer.numberOfLeadingZeros(forest.features().size() - 1);
        boolean narrow = forest.precision() == Precision.FLOAT32
                && !columns.has(Tree.Kind.CATEGORY)
                && forest.nodes() <= 1L << (Integer.SIZE - shift);
        childShift = narrow ? shift : 0;

        List<Tree> trees = forest.trees();
        int[] nodes = new int[4 * (int) forest.nodes()];
        CategoryBits bits = new CategoryBits();
        int base = trees.size() - 1;
        for (int i = 0; i < trees.size(); i++) {
            Tree tree = trees.get(i);
            for (int node = 0; node < tree.size(); node++) {
                place(tree, node, base, bits, nodes, 4 * (node == 0 ? i : base + node));
            }
            base += tree.size() - 1;
        }
        int[] firstTrees = IntStream.rangeClosed(0, forest.width(Output.MARGIN))
                .map(forest::firstTree)
                .toArray();
        image = new DeviceLayout(
                gpu,
                forest,
                List.of(
                        MemorySegment.ofArray(firstTrees),
                        MemorySegment.ofArray(narrow ? narrowed(nodes) : nodes),
                        MemorySegment.ofArray(bits.words())));
    }

    private int[] narrowed(int[] nodes) {
        int[] halves = new int[nodes.length / 2];
        for (int i = 0; i < halves.length; i += 2) {
            halves[i] = nodes[2 * i];
            halves[i + 1] = nodes[2 * i + 3] << childShift | nodes[2 * i + 2];
        }
        return halves;
    }

    private void place(Tree tree, int node, int base, CategoryBits bits, int[] nodes, int at) {
        Tree.Kind kind = tree.kind(node);
        double number = kind == Tree.Kind.LEAF ? tree.value(node) : tree.threshold(node);
        if (kind == Tree.Kind.CATEGORY) {
            SplitColumns.Column column = forest.columns().of(tree, node);
            nodes[at] = bits.add(tree, node, column);
            nodes[at + 1] = column.categories();
        } else if (forest.precision() == Precision.FLOAT32) {
            nodes[at] = Float.floatToRawIntBits((float) number);
        } else {
            nodes[at] = (int) Double.doubleToRawLongBits(number);
            nodes[at + 1] = (int) (Double.doubleToRawLongBits(number) >>> Integer.SIZE);
        }
        if (kind != Tree.Kind.LEAF) {
            nodes[at + 2] = tree.feature(node) << FEATURE_SHIFT
                    | (tree.missingGoesRight(node) ? MISSING_GOES_RIGHT : 0)
                    | (kind == Tree.Kind.NONZERO_NUMBER ? ZERO_IS_MISSING : 0)
                    | (kind == Tree.Kind.CATEGORY ? CATEGORY : 0);
            nodes[at + 3] = base + tree.left(node);
        }
    }

    @Override
    public List<Variant> variants() {
        return List.of(new Variant("walk", this, this::launch));
    }

    /** The launch's {@code out} may be in pinned memory, which receives nothing but final values. */
    void launch(GpuStream stream, Launch launch) {
        // One block a multiprocessor, if that holds the batch: the rows of a block share their loads of nodes.
        int forOne = Integer.SIZE - Integer.numberOfLeadingZeros(Math.ceilDiv(launch.rows(), multiprocessors) - 1);
        boolean alone = forOne <= maxRowBits;
        int rowBits = Math.min(forOne, maxRowBits);
        int lanes = Math.clamp(Math.ceilDiv(forest.trees().size(), alone ? 1 : TREES_A_THREAD), 1, MAX_THREADS);
        int busy = Math.max(lanes << rowBits, (stride << rowBits) / COPIES_A_THREAD);
        int threads = Math.min(Math.ceilDiv(busy, 32) * 32, alone ? MAX_THREADS : SHARING_THREADS);
        int numbers = threads * TREES_A_THREAD + ((stride + (forest.width(Output.MARGIN) | 1)) << rowBits);
        stream.launch(
                kernel,
                Math.ceilDiv(launch.rows(), 1 << rowBits),
                threads,
                numbers * forest.precision().bytes(),
                image.arguments(launch, forest.trees().size(), childShift, rowBits, stride));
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
