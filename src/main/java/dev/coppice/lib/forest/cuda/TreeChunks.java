package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.CategoryBits;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RankSlots;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Unpadded trees of one word a node, in chunks that fit shared memory.
 *
 * <p>A split has its sign set. Its high half holds its left child's place in the chunk, its second byte the complement of its
 * limit, and its low byte its {@link RankSlots slot}. Adding a rank to the second byte carries into the child exactly when the
 * row goes right. A categorical split has 0 there, and its bits follow its two children.
 *
 * <p>A float32 leaf is its own value, scaled below 2 so that the top bit of its exponent is clear, and rotated so that this
 * bit is the sign. A float64 leaf is the offset of its value.
 *
 * <p>A chunk starts with four words for each tree: a header, the root's test, and the root's children.
 *
 * @param entries for each chunk, its start in units of 16 bytes and its number of trees; then twice the end and 0
 * @param chunkBytes the size of the largest chunk
 * @param leafScale the power of two that restores a float32 leaf
 */
record TreeChunks(int[] words, int[] entries, int chunkBytes, double leafScale) {
    static final int SPLIT_BIT = 0x8000;

    /** In a header: the levels below the root's children. */
    static final int DEPTH = 0x7ff;

    static final int ENDS_OUTPUT = 0x800;

    /** From here on, a header counts the trees from its own to the end of its output or its chunk. */
    static final int RUN_SHIFT = 16;

    private static final int RECORD_WORDS = 4;

    /** Stands in for an output with no trees. Its leaf is the one value that changes no sum. */
    private static Tree nothing(int output) {
        return Tree.of("tree", output, 1, _ -> new Node.Leaf(-0.0, 0));
    }

    /**
     * Empty if a tree is too large for a chunk, or if the leaves cannot be scaled exactly.
     *
     * @param wantedBytes the size of a chunk, unless a tree needs more
     */
    static Optional<TreeChunks> of(Forest forest, RankSlots slots, int wantedBytes) {
        List<Tree> trees = new ArrayList<>();
        for (int output = 0; output < forest.width(Output.MARGIN); output++) {
            List<Tree> own = forest.trees().subList(forest.firstTree(output), forest.firstTree(output + 1));
            trees.addAll(own.isEmpty() ? List.of(nothing(output)) : own);
        }
        long[] sizes = trees.stream().mapToLong(tree -> size(forest, tree)).toArray();
        long room =
                Math.max(wantedBytes / Integer.BYTES, Arrays.stream(sizes).max().orElseThrow());
        OptionalDouble scale = leafScale(forest);
        if (room > SPLIT_BIT || scale.isEmpty()) {
            return Optional.empty();
        }

        Writer writer = new Writer(
                forest,
                slots,
                scale.getAsDouble(),
                new int[(int) Arrays.stream(sizes).sum()]);
        IntStream.Builder entries = IntStream.builder();
        int largest = 0;
        for (int first = 0, end = 0; first < trees.size(); first = end) {
            for (long left = room; end < trees.size() && sizes[end] <= left; end++) {
                left -= sizes[end];
            }
            // The kernel takes up to four trees together.
            if (end < trees.size() && end - first > 4) {
                end -= (end - first) % 4;
            }
            int size = (int) Arrays.stream(sizes, first, end).sum();
            entries.add(writer.start / RECORD_WORDS).add(end - first);
            writer.chunk(trees, first, end, size);
            largest = Math.max(largest, size);
        }
        int end = writer.start / RECORD_WORDS;
        return Optional.of(new TreeChunks(
                writer.words,
                entries.add(end).add(0).add(end).add(0).build().toArray(),
                largest * Integer.BYTES,
                writer.scale));
    }

    /** The most words that a tree takes, in whole units of 16 bytes. */
    private static long size(Forest forest, Tree tree) {
        long words = RECORD_WORDS + tree.size() - 1L;
        for (int node = 0; node < tree.size(); node++) {
            words += bitWords(forest, tree, node);
        }
        if (forest.precision() == Precision.FLOAT64) {
            words += 2L * tree.leaves() + 1;
        }
        return Math.ceilDiv(words, RECORD_WORDS) * RECORD_WORDS;
    }

    private static int bitWords(Forest forest, Tree tree, int node) {
        return tree.kind(node) == Tree.Kind.CATEGORY
                ? Math.ceilDiv(forest.columns().of(tree, node).codes(), Integer.SIZE)
                : 0;
    }

    private static OptionalDouble leafScale(Forest forest) {
        if (forest.precision() == Precision.FLOAT64) {
            return OptionalDouble.of(1);
        }
        double scale = Math.scalb(
                1.0,
                Math.max(
                        0,
                        Math.getExponent(forest.trees().stream()
                                .mapToDouble(Tree::largestLeaf)
                                .max()
                                .orElse(0))));
        for (Tree tree : forest.trees()) {
            for (int node = 0; node < tree.size(); node++) {
                if (tree.isLeaf(node) && (float) (tree.value(node) / scale) * scale != tree.value(node)) {
                    return OptionalDouble.empty();
                }
            }
        }
        return OptionalDouble.of(scale);
    }

    private static final class Writer {
        private final Forest forest;
        private final RankSlots slots;
        private final double scale;
        private final int[] words;

        /** Where the present chunk starts, and its first free word. */
        private int start;

        private int free;

        Writer(Forest forest, RankSlots slots, double scale, int[] words) {
            this.forest = forest;
            this.slots = slots;
            this.scale = scale;
            this.words = words;
        }

        void chunk(List<Tree> trees, int first, int end, int size) {
            free = (end - first) * RECORD_WORDS;
            for (int i = end - 1, run = 0; i >= first; i--) {
                boolean endsOutput = i + 1 == trees.size()
                        || trees.get(i + 1).output() != trees.get(i).output();
                run = endsOutput ? 1 : run + 1;
                tree(trees.get(i), (i - first) * RECORD_WORDS, run << RUN_SHIFT | (endsOutput ? ENDS_OUTPUT : 0));
            }
            start += size;
        }

        /** Nodes lie level by level, so that the few of an upper level are in different banks. */
        private void tree(Tree tree, int record, int header) {
            int[] places = new int[tree.size()];
            // The record holds only a numeric test. Any other root is both of the record's children.
            boolean inRecord = !tree.isLeaf(0) && tree.kind(0) != Tree.Kind.CATEGORY;
            words[start + record] = header | (tree.depth() - (inRecord ? 1 : 0));
            if (inRecord) {
                words[start + record + 1] = slots.test(tree, 0);
                places[1] = record + 2;
                places[2] = record + 3;
            } else {
                places[0] = record + 2;
            }
            for (int node = inRecord ? 1 : 0; node < tree.size(); node++) {
                if (!tree.isLeaf(node)) {
                    words[start + places[node]] = split(tree, node, places);
                }
            }
            free += forest.precision() == Precision.FLOAT64 ? free % 2 : 0;
            for (int node = 0; node < tree.size(); node++) {
                if (tree.isLeaf(node)) {
                    words[start + places[node]] = leaf(tree.value(node));
                }
            }
            if (!inRecord) {
                words[start + record + 3] = words[start + record + 2];
            }
        }

        private int split(Tree tree, int node, int[] places) {
            int left = free;
            places[tree.left(node)] = free++;
            places[tree.left(node) + 1] = free++;
            if (tree.kind(node) == Tree.Kind.CATEGORY) {
                CategoryBits.write(tree, node, forest.columns().of(tree, node), words, start + free);
                free += bitWords(forest, tree, node);
            }
            return (SPLIT_BIT | left) << 16 | (slots.test(tree, node) ^ 0xff00);
        }

        private int leaf(double value) {
            if (forest.precision() == Precision.FLOAT32) {
                return Integer.rotateLeft(Float.floatToRawIntBits((float) (value / scale)), 1);
            }
            long bits = Double.doubleToRawLongBits(value);
            words[start + free++] = (int) bits;
            words[start + free++] = (int) (bits >>> Integer.SIZE);
            return (free - 2) * Integer.BYTES;
        }
    }
}
