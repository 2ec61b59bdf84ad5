package dev.coppice.lib.forest.cpu;

import static dev.coppice.lib.forest.cpu.CpuForest.TILE_ROWS;
import static dev.coppice.lib.forest.cpu.Scratch.COLUMN_STRIDE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.RankSlots;
import dev.coppice.lib.forest.Tree;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Optional;

/**
 * Takes a tile of rows down one tree at a time, a level at a time. It serves large trees, where a row meets few of the splits:
 * the tile's {@link RankSlots} and one level of one tree fit a first-level cache, and no step waits for another.
 *
 * <p>A node is one int. From the top it holds its left child, the complement of its limit, and its slot, so adding a rank to the second
 * byte carries into the child exactly when the row goes right. A leaf never carries, and is its own child. So any rank keeps a
 * row in its tree, and the unused rows of a block need none.
 */
final class LevelKernel implements Kernel {
    private static final int MAX_TREE_NODES = 1 << 16;
    private static final int MAX_SLOTS = 256;
    private static final int SLOTS_BYTES = MAX_SLOTS * TILE_ROWS;

    /** Ranks lie by block, slot and row, so that a processor scales a slot as it forms the address. */
    private static final int BLOCK_ROWS = 8;

    private final Forest forest;
    private final RankSlots.Slot[] slots;
    private final Ranks[] searches;
    private final TileColumns columns;
    private final MemorySegment nodes;

    /** A leaf's value, at the place of its node. */
    private final MemorySegment leaves;

    private final double cyclesPerRow;

    /** Empty for a forest with categories, too many slots, or a tree that is too large. */
    static Optional<Kernel> of(Forest forest) {
        if (forest.columns().has(Tree.Kind.CATEGORY)
                || forest.trees().stream().anyMatch(tree -> tree.size() > MAX_TREE_NODES)) {
            return Optional.empty();
        }
        return RankSlots.of(forest).map(slots -> new LevelKernel(forest, slots));
    }

    private LevelKernel(Forest forest, RankSlots ranked) {
        this.forest = forest;
        slots = ranked.all().toArray(RankSlots.Slot[]::new);
        searches = forest.columns().all().stream()
                .map(column -> new Ranks(column.thresholds(), forest.precision()))
                .toArray(Ranks[]::new);
        columns = new TileColumns(forest);
        int[] words = new int[(int) forest.nodes()];
        double[] values = new double[words.length];
        int at = 0;
        for (Tree tree : forest.trees()) {
            for (int node = 0; node < tree.size(); node++, at++) {
                words[at] = tree.isLeaf(node) ? node << 16 : tree.left(node) << 16 | (ranked.test(tree, node) ^ 0xff00);
                values[at] = tree.value(node);
            }
        }
        nodes = Arena.ofAuto().allocateFrom(JAVA_INT, words);
        leaves = Arena.ofAuto()
                .allocate((long) values.length * forest.precision().bytes(), Long.BYTES);
        Transfers.write(
                values,
                values.length,
                new Matrix(leaves, forest.precision(), values.length, 1),
                0,
                new float[values.length]);
        cyclesPerRow = 20.0 * searches.length
                + 3.0 * slots.length
                + forest.trees().stream()
                        .mapToDouble(tree -> 2.0 * (tree.depth() + 1))
                        .sum();
    }

    @Override
    public void predict(Matrix rows, Output output, Matrix out) {
        int outputs = forest.width(Output.MARGIN);
        Scratch scratch = Scratch.take(
                SLOTS_BYTES / Scratch.MASK_BYTES, 0, searches.length, Math.max(columns.numbers(), TILE_ROWS * outputs));
        try {
            for (int first = 0, count; first < rows.rows(); first += count) {
                count = Math.min(TILE_ROWS, rows.rows() - first);
                columns.read(rows, first, count, scratch);
                fillSlots(scratch, count);
                sumTrees(scratch, outputs, count);
                Transfers.write(scratch.rows, outputs, forest.link(output), out, first, count, scratch.spare);
            }
        } finally {
            Reference.reachabilityFence(this);
        }
        scratch.giveBack();
    }

    private void fillSlots(Scratch scratch, int rows) {
        for (int slot = 0; slot < slots.length; slot++) {
            int column = slots[slot].column();
            if (slot == 0 || slots[slot - 1].column() != column) {
                searches[column].of(scratch.columns, column * COLUMN_STRIDE, rows, scratch.ranks);
            }
            double least = forest.columns().all().get(column).kind() == Tree.Kind.NONZERO_NUMBER ? Tree.ZERO : -1;
            slotLoop(
                    slots[slot],
                    least,
                    scratch.columns,
                    scratch.ranks,
                    rows,
                    scratch.masks.address() + (long) slot * BLOCK_ROWS);
        }
    }

    private void slotLoop(RankSlots.Slot slot, double least, double[] values, int[] ranks, int rows, long address) {
        MemorySegment bytes = Vectors.view(address, SLOTS_BYTES);
        int start = slot.column() * COLUMN_STRIDE;
        int missing = slot.mode() == RankSlots.Mode.MISSING_RIGHT ? 255 : 0;
        for (int row = 0; row < rows; row++) {
            int rank = Math.min(Math.max(ranks[row] - slot.firstRank(), 0), 255);
            bytes.set(JAVA_BYTE, (long) (row & -BLOCK_ROWS) * slots.length + (row & BLOCK_ROWS - 1), (byte)
                    (Math.abs(values[start + row]) > least ? rank : missing));
        }
    }

    private void sumTrees(Scratch scratch, int outputs, int rows) {
        int[] lanes = scratch.ranks;
        double[] sums = scratch.doubleSums;
        long root = 0;
        for (int output = 0; output < outputs; output++) {
            Arrays.fill(sums, forest.intercept(output));
            for (int index = forest.firstTree(output); index < forest.firstTree(output + 1); index++) {
                Tree tree = forest.trees().get(index);
                Arrays.fill(lanes, 0, Math.ceilDiv(rows, BLOCK_ROWS) * BLOCK_ROWS, nodes.getAtIndex(JAVA_INT, root));
                for (int level = 0; level < tree.depth(); level++) {
                    levelLoop(
                            nodes.address() + root * Integer.BYTES, scratch.masks.address(), slots.length, lanes, rows);
                }
                if (forest.precision() == Precision.FLOAT32) {
                    floatLoop(leaves.address() + root * Float.BYTES, lanes, sums, rows);
                } else {
                    doubleLoop(leaves.address() + root * Double.BYTES, lanes, sums, rows);
                }
                root += tree.size();
            }
            for (int row = 0; row < rows; row++) {
                scratch.rows[row * outputs + output] = sums[row];
            }
        }
    }

    private static void levelLoop(long treeAddress, long slotsAddress, int slots, int[] lanes, int rows) {
        MemorySegment tree = Vectors.view(treeAddress, (long) Integer.BYTES * MAX_TREE_NODES);
        for (int row = 0; row < rows; row += BLOCK_ROWS) {
            MemorySegment block = Vectors.view(slotsAddress + (long) row * slots, MAX_SLOTS * BLOCK_ROWS);
            lanes[row + 0] = stepInline(tree, block, lanes[row + 0], 0);
            lanes[row + 1] = stepInline(tree, block, lanes[row + 1], 1);
            lanes[row + 2] = stepInline(tree, block, lanes[row + 2], 2);
            lanes[row + 3] = stepInline(tree, block, lanes[row + 3], 3);
            lanes[row + 4] = stepInline(tree, block, lanes[row + 4], 4);
            lanes[row + 5] = stepInline(tree, block, lanes[row + 5], 5);
            lanes[row + 6] = stepInline(tree, block, lanes[row + 6], 6);
            lanes[row + 7] = stepInline(tree, block, lanes[row + 7], 7);
        }
    }

    private static int stepInline(MemorySegment tree, MemorySegment block, int node, int row) {
        int rank = Byte.toUnsignedInt(block.get(JAVA_BYTE, (node & 0xffL) * BLOCK_ROWS + row));
        return tree.getAtIndex(JAVA_INT_UNALIGNED, (node + (rank << 8)) >>> 16);
    }

    private static void floatLoop(long address, int[] lanes, double[] sums, int rows) {
        MemorySegment values = Vectors.view(address, (long) Float.BYTES * MAX_TREE_NODES);
        for (int row = 0; row < rows; row++) {
            sums[row] = (float) sums[row] + values.getAtIndex(JAVA_FLOAT_UNALIGNED, lanes[row] >>> 16);
        }
    }

    private static void doubleLoop(long address, int[] lanes, double[] sums, int rows) {
        MemorySegment values = Vectors.view(address, (long) Double.BYTES * MAX_TREE_NODES);
        for (int row = 0; row < rows; row++) {
            sums[row] += values.getAtIndex(JAVA_DOUBLE_UNALIGNED, lanes[row] >>> 16);
        }
    }

    /** With few rows, a level's steps no longer hide its cache misses. */
    @Override
    public double cycles(int rows) {
        return cyclesPerRow * (rows + 64.0 * Math.ceilDiv(rows, TILE_ROWS));
    }

    @Override
    public long bytes() {
        return nodes.byteSize()
                + leaves.byteSize()
                + Arrays.stream(searches).mapToLong(Ranks::bytes).sum();
    }
}
