package dev.coppice.lib.forest;

import java.util.Arrays;
import java.util.BitSet;

/** Packs categorical splits end to end: a bit for each {@link SplitColumns.Column#code}, set if it goes right. */
public final class CategoryBits {
    private final BitSet bits = new BitSet();

    /** Bit 0 stays clear, for the numeric splits of a kernel that looks at a bit without branching. */
    private int size = 1;

    /** Adds a split, and returns the place of its first bit. */
    public int add(Tree tree, int node, SplitColumns.Column column) {
        int first = size;
        for (int code : tree.codes(node)) {
            bits.set(first + code);
        }
        size += column.codes();
        bits.set(size - 1, tree.missingGoesRight(node));
        return first;
    }

    /** Writes one split's bits on their own, from the start of {@code words[first]} on. */
    public static void write(Tree tree, int node, SplitColumns.Column column, int[] words, int first) {
        for (int code : tree.codes(node)) {
            words[first + code / Integer.SIZE] |= 1 << code;
        }
        int missing = column.codes() - 1;
        words[first + missing / Integer.SIZE] |= tree.missingGoesRight(node) ? 1 << missing : 0;
    }

    /** Bit i is bit {@code i % 64} of word {@code i / 64}. */
    public long[] words() {
        return Arrays.copyOf(bits.toLongArray(), Math.ceilDiv(size, Long.SIZE));
    }
}
