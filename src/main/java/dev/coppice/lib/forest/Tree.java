package dev.coppice.lib.forest;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A binary tree that adds to one margin. Its nodes are numbered breadth first from the root, 0, so a right child
 * directly follows its sibling, and every child comes after its parent.
 */
public final class Tree {
    public static final int MAX_DEPTH = 1024;

    /** LightGBM takes any value of at most this magnitude for zero. */
    public static final double ZERO = 1e-35f;

    private static final int[] NO_CODES = {};
    private static final Kind[] KINDS = Kind.values();

    /** How a node reads its feature. */
    public enum Kind {
        NUMBER,
        /** A number of which zero is missing too. */
        NONZERO_NUMBER,
        CATEGORY,
        LEAF
    }

    private final int output;
    private final int size;
    private final int depth;
    private final byte[] kinds;
    private final boolean[] missingGoesRight;
    private final int[] features;
    private final int[] lefts;
    private final double[] numbers;
    private final double[] covers;
    private final int[][] codes;

    /** By node. Null in a tree whose leaves are all constant. */
    private Node.@Nullable Linear @Nullable [] linear;

    /**
     * Follows a file's nodes from node 0, so those that nothing points to are left out.
     *
     * @param name what errors call the tree, such as "tree 3"
     * @param nodes describes each node from 0 to {@code count - 1}
     */
    public static Tree of(String name, int output, int count, IntFunction<Node> nodes) {
        if (count < 1) {
            throw ModelErrors.damaged(name + " has no nodes");
        }
        ModelErrors.requireAtMost(count, Forest.MAX_NODES, "nodes");
        return new Tree(name, output, count, nodes);
    }

    private Tree(String name, int output, int count, IntFunction<Node> nodes) {
        this.output = output;
        kinds = new byte[count];
        missingGoesRight = new boolean[count];
        features = new int[count];
        lefts = new int[count];
        numbers = new double[count];
        covers = new double[count];
        codes = new int[count][];
        int[] queue = new int[count];
        boolean[] seen = new boolean[count];
        seen[0] = true;
        int queued = 1;
        int level = 0;
        for (int at = 0, levelEnd = 1; at < queued; at++) {
            if (at == levelEnd) {
                levelEnd = queued;
                ModelErrors.requireAtMost(++level, MAX_DEPTH, "levels in one tree");
            }
            Node node = nodes.apply(queue[at]);
            store(name, at, node);
            if (node instanceof Node.Split split) {
                claim(name, split.left(), seen);
                claim(name, split.right(), seen);
                lefts[at] = queued;
                queue[queued++] = split.left();
                queue[queued++] = split.right();
            }
        }
        size = queued;
        depth = level;
    }

    private static void claim(String name, int child, boolean[] seen) {
        if (child < 0 || child >= seen.length) {
            throw ModelErrors.damaged(name + " points to node " + child + ", but has " + seen.length + " nodes");
        }
        if (seen[child]) {
            throw ModelErrors.damaged(name + " has a cycle or a shared branch at node " + child);
        }
        seen[child] = true;
    }

    private void store(String name, int at, Node node) {
        covers[at] = node.cover();
        codes[at] = NO_CODES;
        Kind kind = Kind.LEAF;
        switch (node) {
            case Node.Leaf leaf -> numbers[at] = leaf.value();
            case Node.Linear leaf -> {
                numbers[at] = leaf.fallback();
                if (linear == null) {
                    linear = new Node.Linear[kinds.length];
                }
                linear[at] = leaf;
            }
            case Node.Split split -> {
                features[at] = split.feature();
                missingGoesRight[at] = split.missingGoesRight();
                switch (split.test()) {
                    case Node.Above above -> {
                        kind = above.zeroIsMissing() ? Kind.NONZERO_NUMBER : Kind.NUMBER;
                        numbers[at] = above.threshold() + 0.0; // no kernel then meets -0.0
                    }
                    case Node.Among among -> {
                        kind = Kind.CATEGORY;
                        codes[at] = among.codes();
                    }
                }
            }
        }
        if (Double.isNaN(numbers[at]) || (kind == Kind.LEAF && Double.isInfinite(numbers[at]))) {
            throw ModelErrors.damaged(
                    name + " has a " + (kind == Kind.LEAF ? "leaf" : "threshold") + " of " + numbers[at]);
        }
        kinds[at] = (byte) indexOf(kind);
    }

    @SuppressWarnings("EnumOrdinal") // never stored outside this object
    private static int indexOf(Kind kind) {
        return kind.ordinal();
    }

    /** The margin that it adds to. */
    public int output() {
        return output;
    }

    public int size() {
        return size;
    }

    public int leaves() {
        return (size + 1) / 2;
    }

    /** The splits on the longest path. */
    public int depth() {
        return depth;
    }

    public Kind kind(int node) {
        return KINDS[kinds[node]];
    }

    public boolean isLeaf(int node) {
        return lefts[node] == 0;
    }

    /** A split's left child. Its right child is the next node. */
    public int left(int node) {
        return lefts[node];
    }

    public int feature(int node) {
        return features[node];
    }

    public boolean missingGoesRight(int node) {
        return missingGoesRight[node];
    }

    /** The greatest number that a split sends left. */
    public double threshold(int node) {
        return numbers[node];
    }

    /** The categories that a split sends right, ascending. The caller must not change them. */
    public int[] codes(int node) {
        return codes[node];
    }

    /** A constant leaf's value. Of a linear leaf, only its fallback. */
    public double value(int leaf) {
        return numbers[leaf];
    }

    Stream<Node.Linear> linearLeaves() {
        return linear == null ? Stream.empty() : Arrays.stream(linear).filter(Objects::nonNull);
    }

    /** What it adds for the row that starts at {@code values[first]}, and is already in the library's precision. */
    public double predict(double[] values, int first, Library library) {
        int node = 0;
        while (!isLeaf(node)) {
            node = next(node, values[first + features[node]], library);
        }
        Node.Linear leaf = linear == null ? null : linear[node];
        return leaf == null ? numbers[node] : leaf.predict(values, first);
    }

    /** The greatest magnitude of a leaf. */
    public double largestLeaf() {
        double largest = 0;
        for (int node = 0; node < size; node++) {
            largest = Math.max(largest, isLeaf(node) ? Math.abs(numbers[node]) : 0);
        }
        return largest;
    }

    public double cover(int node) {
        return covers[node];
    }

    /** The child of a split that {@code value}, already in the library's precision, goes to. */
    public int next(int node, double value, Library library) {
        Kind kind = kind(node);
        boolean right;
        if (Double.isNaN(value) || (kind == Kind.NONZERO_NUMBER && Math.abs(value) <= ZERO)) {
            right = missingGoesRight[node];
        } else if (kind == Kind.CATEGORY) {
            right = value > library.categoryFloor() && Arrays.binarySearch(codes[node], (int) value) >= 0;
        } else {
            right = value > numbers[node];
        }
        return lefts[node] + (right ? 1 : 0);
    }

    long bytes() {
        long bytes = 30L * lefts.length;
        for (int node = 0; node < size; node++) {
            bytes += (long) Integer.BYTES * codes[node].length;
        }
        return bytes
                + linearLeaves()
                        .mapToLong(leaf -> 88 + 12L * leaf.features().length)
                        .sum();
    }
}
