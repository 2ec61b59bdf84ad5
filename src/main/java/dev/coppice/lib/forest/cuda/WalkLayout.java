package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.cuda.GpuModule;
import dev.coppice.lib.forest.CategoryBits;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.SplitColumns;
import dev.coppice.lib.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;

/**
 * A forest as walk.cu reads it, with no padding. Node i is the root of tree i, and the other nodes follow.
 *
 * <p>A node is four words. The first two hold a threshold, a leaf's value, or a categorical split's first bit and its
 * column's categories. The third holds the feature and flags, and the fourth the left child, or 0 in a leaf. Loads of nodes bound
 * this kernel, so where the second word is not needed and the last two fit in one, a node is two words.
 */
final class WalkLayout implements Layout {

    private static final int MISSING_GOES_RIGHT = 1;
    private static final int ZERO_IS_MISSING = 2;
    private static final int CATEGORY = 4;
    private static final int FEATURE_SHIFT = 3;

    private final Forest forest;
    private final GpuModule.Kernel kernel;
    private final DeviceLayout image;
    private final RowBlocks blocks;

    /** Where a two-word node keeps its child, or 0 if nodes have four words. */
    private final int childShift;

    static Map<String, Integer> constants() {
        return Map.of(
                "NODE_FEATURE_SHIFT", FEATURE_SHIFT,
                "NODE_MISSING_GOES_RIGHT", MISSING_GOES_RIGHT,
                "NODE_ZERO_IS_MISSING", ZERO_IS_MISSING,
                "NODE_CATEGORY", CATEGORY);
    }

    WalkLayout(Gpu gpu, ForestKernels kernels, Forest forest) {
        this.forest = forest;
        blocks = new RowBlocks(gpu, forest, 0);
        SplitColumns columns = forest.columns();
        kernel = kernels.find(ForestKernels.Source.WALK, forest.precision(), columns.arePlain());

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

        image = new DeviceLayout(
                gpu,
                forest,
                List.of(
                        RowBlocks.firstTrees(forest),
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
        return List.of(new Variant(
                "walk", this, (stream, launch) -> blocks.launch(stream, kernel, image, launch, childShift)));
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
