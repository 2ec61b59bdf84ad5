package dev.coppice.forest.cpu;

import static dev.coppice.forest.cpu.CpuForest.TILE_ROWS;
import static dev.coppice.forest.cpu.Scratch.MASK_BYTES;
import static dev.coppice.forest.cpu.Vectors.WIDTH;
import static dev.coppice.forest.cpu.Vectors.load;
import static dev.coppice.forest.cpu.Vectors.store;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.XOR;

import dev.coppice.forest.Tree;
import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;
import jdk.incubator.vector.LongVector;

/**
 * Finds the leaves of a whole tile with one bitwise operation a split, whatever the tree's shape.
 *
 * <p>Number the leaves from the left, and let step s be the mask of the rows that end in leaf s or beyond. A split over
 * leaves a to b - 1, whose right side starts at s, gives {@code step[s] = step[b] | step[a] & goesRight}, and steps a and
 * b belong to its ancestors. Bit k of the Gray code of a row's leaf flips at each s with k trailing zeros, so it is the
 * XOR of those steps. Eight such masks, transposed, are a byte a row.
 */
final class SlicedTrees {
    static final int MAX_LEAVES = 4096;
    static final int MAX_MASKS = 1 << 18;
    static final int BYTE_LEAVES = 1 << Byte.SIZE;

    /** After the steps come a mask of zeros, and the bits of the leaf codes. */
    private static final int ZEROS = MAX_LEAVES;

    private static final int PLANES = (ZEROS + 1) * MASK_BYTES;
    private static final int FIELD_BITS = 13;
    private static final long FIELD = ((1L << FIELD_BITS) - 1) * MASK_BYTES;

    /** Room for any offset that a field can hold, so the JIT needs no bounds check. */
    static final long STEP_BYTES = FIELD + MASK_BYTES;

    private SlicedTrees() {}

    /** A tree's operations, parents first, and for each leaf node its code. */
    record Program(long[] operations, int[] codes) {}

    static Program compile(Tree tree, IntUnaryOperator maskOfNode) {
        int[] leaves = new int[tree.size()];
        for (int node = tree.size() - 1; node >= 0; node--) {
            leaves[node] = tree.isLeaf(node) ? 1 : leaves[tree.left(node)] + leaves[tree.left(node) + 1];
        }
        // Steps are read eight at a time, so those past the last leaf are cleared.
        long[] operations = new long[Math.ceilDiv(tree.leaves(), 8) * 8 - 1];
        int[] firstLeaves = new int[tree.size()];
        int[] codes = new int[tree.size()];
        int count = 0;
        for (int node = 0; node < tree.size(); node++) {
            int first = firstLeaves[node];
            codes[node] = first ^ first >> 1;
            if (!tree.isLeaf(node)) {
                int middle = first + leaves[tree.left(node)];
                int end = first + leaves[node];
                firstLeaves[tree.left(node)] = first;
                firstLeaves[tree.left(node) + 1] = middle;
                operations[count++] =
                        operation(middle, first, end == tree.leaves() ? ZEROS : end, maskOfNode.applyAsInt(node));
            }
        }
        for (; count < operations.length; count++) {
            operations[count] = operation(count + 1, ZEROS, ZEROS, 0);
        }
        return new Program(operations, codes);
    }

    private static long operation(long step, long from, long beyond, long mask) {
        return (step | from << FIELD_BITS | beyond << (2 * FIELD_BITS) | mask << (3 * FIELD_BITS)) * MASK_BYTES;
    }

    /** Sets step 0, which every row reaches. */
    static void prepare(Scratch scratch) {
        scratch.steps.asSlice(0, MASK_BYTES).fill((byte) -1);
    }

    /** Writes each row's code to the {@code place}-th run of {@link Scratch#codes}; its high byte too, if it has one. */
    static void run(long[] operations, Scratch scratch, int place) {
        MemorySegment steps = scratch.steps;
        descend(operations, scratch.masks, steps);
        int count = operations.length + 1;
        boolean wide = count > BYTE_LEAVES;
        for (int part = 0; part < MASK_BYTES; part += WIDTH) {
            encode(steps, count, part);
            transpose(steps, PLANES + part, scratch.codes, place * TILE_ROWS + part);
            if (wide) {
                transpose(
                        steps,
                        PLANES + 8 * MASK_BYTES + part,
                        scratch.codes,
                        (LeafSums.TREES + place) * TILE_ROWS + part);
            }
        }
    }

    private static void descend(long[] operations, MemorySegment masks, MemorySegment memory) {
        MemorySegment steps = memory.asSlice(0, STEP_BYTES);
        for (long operation : operations) {
            long step = operation & FIELD;
            long from = operation >>> FIELD_BITS & FIELD;
            long beyond = operation >>> (2 * FIELD_BITS) & FIELD;
            long mask = operation >>> (3 * FIELD_BITS) & -MASK_BYTES;
            for (int part = 0; part < MASK_BYTES; part += WIDTH) {
                LongVector right = load(masks, mask + part).and(load(steps, from + part));
                store(right.or(load(steps, beyond + part)), steps, step + part);
            }
        }
    }

    private static void encode(MemorySegment memory, int count, int part) {
        MemorySegment steps = memory.asSlice(0, STEP_BYTES);
        LongVector bit0 = LongVector.zero(Vectors.LONGS);
        LongVector bit1 = bit0;
        LongVector bit2 = bit0;
        for (int plane = 3; plane < 13; plane++) {
            store(bit0, steps, PLANES + plane * MASK_BYTES + part);
        }
        for (int first = 0; first < count; first += 8) {
            long at = (long) (first & MAX_LEAVES - 1) * MASK_BYTES + (part & MASK_BYTES - 1);
            bit0 = bit0.lanewise(XOR, pair(steps, at + MASK_BYTES)).lanewise(XOR, pair(steps, at + 3 * MASK_BYTES));
            bit1 = bit1.lanewise(XOR, pair(steps, at + 2 * MASK_BYTES));
            bit2 = bit2.lanewise(XOR, load(steps, at + 4 * MASK_BYTES));
            // Step 0 falls to bit 12, which no code has.
            long plane = PLANES + (long) Integer.numberOfTrailingZeros(first | MAX_LEAVES) * MASK_BYTES + part;
            store(load(steps, plane).lanewise(XOR, load(steps, at)), steps, plane);
        }
        store(bit0, steps, PLANES + part);
        store(bit1, steps, PLANES + MASK_BYTES + part);
        store(bit2, steps, PLANES + 2 * MASK_BYTES + part);
    }

    private static LongVector pair(MemorySegment steps, long at) {
        return load(steps, at).lanewise(XOR, load(steps, at + 4 * MASK_BYTES));
    }

    /** Transposes the 8 x 8 bits that eight masks have at each byte, by swapping ever smaller corners. */
    private static void transpose(MemorySegment steps, long planes, byte[] codes, int at) {
        for (int i = 0; i < 2; i++) {
            long first = planes + (long) i * MASK_BYTES;
            LongVector a = load(steps, first);
            LongVector b = load(steps, first + 2 * MASK_BYTES);
            LongVector c = load(steps, first + 4 * MASK_BYTES);
            LongVector d = load(steps, first + 6 * MASK_BYTES);
            LongVector ac = a.lanewise(LSHR, 4).lanewise(XOR, c).and(0x0f0f0f0f0f0f0f0fL);
            LongVector bd = b.lanewise(LSHR, 4).lanewise(XOR, d).and(0x0f0f0f0f0f0f0f0fL);
            a = a.lanewise(XOR, ac.lanewise(LSHL, 4));
            b = b.lanewise(XOR, bd.lanewise(LSHL, 4));
            c = c.lanewise(XOR, ac);
            d = d.lanewise(XOR, bd);
            LongVector ab = a.lanewise(LSHR, 2).lanewise(XOR, b).and(0x3333333333333333L);
            LongVector cd = c.lanewise(LSHR, 2).lanewise(XOR, d).and(0x3333333333333333L);
            store(a.lanewise(XOR, ab.lanewise(LSHL, 2)), steps, first);
            store(b.lanewise(XOR, ab), steps, first + 2 * MASK_BYTES);
            store(c.lanewise(XOR, cd.lanewise(LSHL, 2)), steps, first + 4 * MASK_BYTES);
            store(d.lanewise(XOR, cd), steps, first + 6 * MASK_BYTES);
        }
        for (int i = 0; i < 8; i += 2) {
            LongVector a = load(steps, planes + (long) i * MASK_BYTES);
            LongVector b = load(steps, planes + (i + 1L) * MASK_BYTES);
            LongVector ab = a.lanewise(LSHR, 1).lanewise(XOR, b).and(0x5555555555555555L);
            store(a.lanewise(XOR, ab.lanewise(LSHL, 1)), codes, at + i * MASK_BYTES);
            store(b.lanewise(XOR, ab), codes, at + (i + 1) * MASK_BYTES);
        }
    }
}
