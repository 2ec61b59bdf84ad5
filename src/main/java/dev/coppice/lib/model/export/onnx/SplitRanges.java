package dev.coppice.lib.model.export.onnx;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/** A split of any kind, as two or more rising ranges of its feature, which go to its two children by turns. */
final class SplitRanges {
    private record Range(double end, int child) {}

    private final List<Range> ranges = new ArrayList<>();
    private int ofMissing;

    private SplitRanges() {}

    static SplitRanges of(Forest forest, Tree tree, int node) {
        Precision precision = forest.precision();
        DoubleStream ends = switch (tree.kind(node)) {
            case NUMBER -> DoubleStream.of(tree.threshold(node));
            case NONZERO_NUMBER -> DoubleStream.of(tree.threshold(node), Math.nextDown(-Tree.ZERO), Tree.ZERO);
            case CATEGORY ->
                DoubleStream.concat(
                        DoubleStream.of(forest.library().categoryFloor()),
                        Arrays.stream(tree.codes(node))
                                .asDoubleStream()
                                .flatMap(code -> DoubleStream.of(Math.nextDown(code), Math.nextDown(code + 1))));
            case LEAF -> throw new IllegalArgumentException("A leaf has no ranges");
        };
        SplitRanges split = new SplitRanges();
        DoubleStream.concat(ends, DoubleStream.of(Double.POSITIVE_INFINITY))
                .map(end -> precision == Precision.FLOAT32 && (float) end > end ? Math.nextDown((float) end) : end)
                .map(precision::round)
                .sorted()
                .forEach(end -> split.extend(end, tree.next(node, end, forest.library())));
        if (split.ranges.size() == 1) {
            // Only a missing value can be beyond infinity.
            int other = 2 * tree.left(node) + 1 - split.child(0);
            split.ranges.add(new Range(Double.NaN, other));
        }
        split.ofMissing = tree.next(node, Double.NaN, forest.library()) == split.child(0) ? 0 : 1;
        return split;
    }

    private void extend(double end, int child) {
        if (!ranges.isEmpty() && ranges.getLast().child == child) {
            ranges.removeLast();
        }
        ranges.add(new Range(end, child));
    }

    int last() {
        return ranges.size() - 1;
    }

    /** The greatest value in a range. */
    double end(int range) {
        return ranges.get(range).end;
    }

    int child(int range) {
        return ranges.get(range).child;
    }

    /** A range that goes where a missing value does. */
    int ofMissing() {
        return ofMissing;
    }
}
