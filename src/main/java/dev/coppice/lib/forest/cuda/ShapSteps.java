package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.CategoryBits;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Quadrature;
import dev.coppice.lib.forest.Tree;
import dev.coppice.lib.forest.TreeShap;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * The passes of {@link TreeShap} with their recursion unrolled, as shap.cu reads them.
 *
 * <p>A step names a split, and either goes down to one of its children or goes back up. A leaf takes no step. A step's second
 * word holds the split's level, counted from 1, in six bits; in the next six, the level of the last split above it on the same feature; then
 * flags; and last its place in the stack, which keeps the weight that reaches a split and the value of its left side.
 */
final class ShapSteps {
    static final int MAX_DEPTH = 63;

    /** The first step of its split, which decides the row's turn. */
    static final int ENTERS = 1 << 12;

    static final int TO_LEFT = 1 << 13;
    static final int TO_RIGHT = 1 << 14;
    static final int LEFT_LEAF = 1 << 15;
    static final int RIGHT_LEAF = 1 << 16;
    static final int STACK_SHIFT = 17;
    static final int MISSING_GOES_RIGHT = 1;
    static final int CATEGORY = 2;

    /** The kernel decides this many splits at once, so it may read as many beyond a tree's last. */
    private static final int LOOKAHEAD = 32;

    private final Forest forest;
    private final LongStream.Builder passes = LongStream.builder();
    private final LongStream.Builder steps = LongStream.builder();
    private final LongStream.Builder tests = LongStream.builder();
    private final LongStream.Builder splits = LongStream.builder();
    private final DoubleStream.Builder factors = DoubleStream.builder();
    private final CategoryBits bits = new CategoryBits();

    /** For each feature, the level of the path's last split on it, and the share of the cover that those splits keep. */
    private final int[] levels;

    private final double[] passing;

    /** The entries of the present tree's table of factors, by the share that each is made from. */
    private final Map<Double, Integer> shares = new LinkedHashMap<>();

    private int stepCount;
    private int splitCount;
    private int stackSize;

    ShapSteps(TreeShap shap) {
        forest = shap.forest();
        levels = new int[forest.features().size()];
        passing = new double[levels.length];
        Arrays.fill(passing, 1);
        Tree visited = null;
        double[] entry = new double[2 * Quadrature.POINTS];
        int firstStep = 0;
        int firstSplit = 0;
        int table = 0;
        for (TreeShap.Pass pass : shap.passes()) {
            Tree tree = pass.tree();
            if (!tree.equals(visited)) {
                visited = tree;
                firstStep = stepCount;
                firstSplit = splitCount;
                shares.clear();
                visit(tree, 0, 1, 0);
            }
            passes.add(pair(firstStep, stepCount))
                    .add(pair(firstSplit, table))
                    .add(tree.output())
                    .add(Double.doubleToRawLongBits(shap.rounder(tree.output())));
            for (double share : shares.keySet()) {
                pass.quadrature().factors(share, entry, 0);
                for (double factor : entry) {
                    factors.add(factor);
                }
            }
            table += shares.size();
        }
        steps.add(0);
        for (int i = 0; i < 2 * LOOKAHEAD; i++) {
            tests.add(0);
        }
    }

    private void visit(Tree tree, int node, int level, int stack) {
        int feature = tree.feature(node);
        int left = tree.left(node);
        int earlier = levels[feature];
        double before = passing[feature];
        double share = TreeShap.share(tree, node);
        int split = splitCount++;
        addTest(tree, node);
        splits.add(Double.doubleToRawLongBits(share))
                .add(pair(feature, shares.computeIfAbsent(before, _ -> shares.size())))
                .add(Double.doubleToRawLongBits(tree.value(left)))
                .add(Double.doubleToRawLongBits(tree.value(left + 1)));

        int common = level | earlier << 6 | stack << STACK_SHIFT;
        int kept = 0;
        levels[feature] = level;
        for (int child = left; child <= left + 1; child++) {
            if (!tree.isLeaf(child)) {
                addStep(split, common | (kept++ == 0 ? ENTERS : 0) | (child == left ? TO_LEFT : TO_RIGHT));
                passing[feature] = before * (child == left ? share : 1 - share);
                visit(tree, child, level + 1, stack + kept);
            }
        }
        addStep(
                split,
                common
                        | (kept == 0 ? ENTERS : 0)
                        | (tree.isLeaf(left) ? LEFT_LEAF : 0)
                        | (tree.isLeaf(left + 1) ? RIGHT_LEAF : 0));
        stackSize = Math.max(stackSize, stack + kept);
        levels[feature] = earlier;
        passing[feature] = before;
    }

    private void addTest(Tree tree, int node) {
        boolean category = tree.kind(node) == Tree.Kind.CATEGORY;
        double threshold = category ? bits.add(tree, node, forest.columns().of(tree, node)) : tree.threshold(node);
        int flags = (category ? CATEGORY : 0) | (tree.missingGoesRight(node) ? MISSING_GOES_RIGHT : 0);
        tests.add(Double.doubleToRawLongBits(threshold))
                .add(pair(forest.columns().indexOf(tree, node), flags));
    }

    private void addStep(int split, int word) {
        steps.add(pair(split, word));
        stepCount++;
    }

    private static long pair(int low, int high) {
        return (long) high << Integer.SIZE | low;
    }

    /** The most entries that a row's stack holds. */
    int stackSize() {
        return stackSize;
    }

    /** The passes, steps, tests, splits, factors and categories' bits. It may be called once. */
    List<MemorySegment> arrays() {
        return List.of(
                MemorySegment.ofArray(passes.build().toArray()),
                MemorySegment.ofArray(steps.build().toArray()),
                MemorySegment.ofArray(tests.build().toArray()),
                MemorySegment.ofArray(splits.build().toArray()),
                MemorySegment.ofArray(factors.build().toArray()),
                MemorySegment.ofArray(bits.words()));
    }
}
