package dev.coppice.lib.forest.cuda;

import dev.coppice.lib.forest.CategoryBits;
import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.SplitColumns.Column;
import dev.coppice.lib.forest.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Trees padded to complete ones, in groups that a thread descends together, in chunks that fit shared memory.
 *
 * <p>A group holds the nodes of its trees, then their leaves, then the bits of their categorical splits. A tree's root
 * is its word 1, and the children of word i are 2i and 2i + 1; the first tree's word 0 is the group's header. A node's
 * low half is where a thread finds its rank, and its high half the greatest rank that goes left, or its first word of
 * bits.
 *
 * @param chunkStarts in units of 16 bytes, with the end last
 * @param chunkBytes the size of the largest chunk
 */
record TreeGroups(int[] words, int[] chunkStarts, int chunkBytes) {
    static final int TREES = 4;
    static final int DEPTH = 0xf;
    static final int ENDS_OUTPUT = 0x10;
    static final int SIZE_SHIFT = 8;

    private static final int MIN_DEPTH = 2;
    private static final int MAX_DEPTH = 11;
    private static final int UNIT_WORDS = 4;
    private static final int CHUNK_WORDS = 8192;
    private static final int MAX_GROUP_WORDS = 32_768;

    /** Padding may take this many words for each real node, so its memory stays in proportion to the model's. */
    private static final int MAX_WORDS_A_NODE = 128;

    /** {@code offsets} says, for each of the forest's columns, where its ranks lie. */
    static Optional<TreeGroups> of(Forest forest, int[] offsets) {
        if (forest.trees().stream().anyMatch(tree -> tree.depth() > MAX_DEPTH)) {
            return Optional.empty();
        }
        long budget = Math.min(MAX_WORDS_A_NODE * forest.nodes(), 4L * Forest.MAX_NODES);
        List<Group> groups = new ArrayList<>();
        for (int output = 0; output < forest.width(Output.MARGIN); output++) {
            int first = forest.firstTree(output);
            int end = forest.firstTree(output + 1);
            do {
                int next = Math.min(first + TREES, end);
                Group group =
                        new Group(forest, offsets, forest.trees().subList(first, next), next == end ? ENDS_OUTPUT : 0);
                budget -= group.size;
                if (budget < 0 || group.size > MAX_GROUP_WORDS) {
                    return Optional.empty();
                }
                groups.add(group);
                first = next;
            } while (first < end);
        }
        return Optional.of(pack(groups));
    }

    private static TreeGroups pack(List<Group> groups) {
        int[] words =
                new int[(int) groups.stream().mapToLong(group -> group.size).sum()];
        IntStream.Builder starts = IntStream.builder().add(0);

        int start = 0;
        int end = 0;
        int largest = 0;
        for (Group group : groups) {
            if (end > start && end - start + group.size > CHUNK_WORDS) {
                start = end;
                starts.add(start / UNIT_WORDS);
            }
            group.write(words, end);
            end += (int) group.size;
            largest = Math.max(largest, end - start);
        }
        // Ranks follow the chunk in shared memory, and must start at the first bank.
        return new TreeGroups(words, starts.add(end / UNIT_WORDS).build().toArray(), Math.ceilDiv(largest, 32) * 128);
    }

    private static final class Group {
        private static final int ALWAYS_LEFT = RankedLayout.RANK_LIMIT << 16;

        private final Forest forest;
        private final int[] offsets;
        private final List<Tree> trees;
        private final int flags;
        private final int depth;
        private final int leafWords;
        private final long size;
        private int[] words = {};
        private int start;
        private int bitWords;

        Group(Forest forest, int[] offsets, List<Tree> trees, int flags) {
            this.forest = forest;
            this.offsets = offsets;
            this.trees = trees;
            this.flags = flags;
            depth = Math.max(
                    MIN_DEPTH, trees.stream().mapToInt(Tree::depth).max().orElse(0));
            leafWords = forest.precision().bytes() / Integer.BYTES;
            long bits = 0;
            for (Tree tree : trees) {
                for (int node = 0; node < tree.size(); node++) {
                    if (tree.kind(node) == Tree.Kind.CATEGORY) {
                        bits += Math.ceilDiv(forest.columns().of(tree, node).codes(), Integer.SIZE);
                    }
                }
            }
            size = Math.ceilDiv(firstBitWord() + bits, UNIT_WORDS) * UNIT_WORDS;
        }

        private int firstBitWord() {
            return (1 + leafWords) * (TREES << depth);
        }

        void write(int[] into, int at) {
            words = into;
            start = at;
            Arrays.fill(words, start, start + (TREES << depth), ALWAYS_LEFT);
            for (int place = 0; place < TREES; place++) {
                if (place < trees.size()) {
                    write(place, 0, 1);
                } else {
                    writeLeaf(place, 1, -0.0); // the one value that changes no sum
                }
            }
            words[start] = ((int) size / UNIT_WORDS) << SIZE_SHIFT | flags | depth;
        }

        private void write(int place, int node, int position) {
            Tree tree = trees.get(place);
            if (tree.isLeaf(node)) {
                writeLeaf(place, position, tree.value(node));
                return;
            }
            int index = forest.columns().indexOf(tree, node);
            Column column = forest.columns().all().get(index);
            int test = column.kind() == Tree.Kind.CATEGORY
                    ? writeBits(tree, node, column)
                    : column.rank(tree.threshold(node));
            words[start + (place << depth) + position] =
                    test << 16 | (offsets[index] + (tree.missingGoesRight(node) ? 2 : 0));
            write(place, tree.left(node), 2 * position);
            write(place, tree.left(node) + 1, 2 * position + 1);
        }

        /** Every row goes left below a leaf, so only the leftmost place under it is read. */
        private void writeLeaf(int place, int position, double value) {
            int below = depth - (31 - Integer.numberOfLeadingZeros(position));
            int at = start + (TREES << depth) + leafWords * ((place << depth) + (position << below) - (1 << depth));
            if (forest.precision() == Precision.FLOAT32) {
                words[at] = Float.floatToRawIntBits((float) value);
            } else {
                words[at] = (int) Double.doubleToRawLongBits(value);
                words[at + 1] = (int) (Double.doubleToRawLongBits(value) >>> Integer.SIZE);
            }
        }

        private int writeBits(Tree tree, int node, Column column) {
            int first = bitWords;
            CategoryBits.write(tree, node, column, words, start + firstBitWord() + first);
            bitWords += Math.ceilDiv(column.codes(), Integer.SIZE);
            return first;
        }
    }
}
