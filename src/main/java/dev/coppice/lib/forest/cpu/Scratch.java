package dev.coppice.lib.forest.cpu;

import static dev.coppice.lib.forest.cpu.CpuForest.TILE_ROWS;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;

/** The working memory of one call of {@link SliceKernel} or {@link LevelKernel}. Up to one a core is kept for later calls, of any forest. */
final class Scratch {
    /** A mask has a bit for each row of a tile: row r is bit {@code r / 64} of byte {@code r % 64}. */
    static final int MASK_BYTES = TILE_ROWS / Byte.SIZE;

    /**
     * The distance between two columns' values. It is a little over a tile, so that they fall in different cache sets.
     */
    static final int COLUMN_STRIDE = TILE_ROWS + 8;

    private static final BlockingDeque<Scratch> IDLE =
            new LinkedBlockingDeque<>(Runtime.getRuntime().availableProcessors());

    /** Masks are off the heap, where they can be aligned to cache lines. */
    final MemorySegment steps = aligned(LeafCodes.STEP_BYTES);

    final int[] ranks = new int[TILE_ROWS];
    /** The low bytes of the leaf codes of a group of trees, then their high bytes. */
    final byte[] codes = new byte[2 * LeafSums.TREES * TILE_ROWS];

    final float[] floatSums = new float[TILE_ROWS];
    final double[] doubleSums = new double[TILE_ROWS];

    /** Masks, or for {@link LevelKernel} a byte for each slot and row. */
    MemorySegment masks = aligned(0);
    /** All zeros between uses. */
    byte[] buckets = {};

    double[] columns = {};
    double[] rows = {};
    float[] spare = {};

    private Scratch() {}

    static Scratch take(int masks, int buckets, int columns, int numbers) {
        Scratch idle = IDLE.pollFirst();
        Scratch scratch = idle == null ? new Scratch() : idle;
        if (scratch.masks.byteSize() < (long) masks * MASK_BYTES) {
            scratch.masks = aligned((long) masks * MASK_BYTES);
        }
        if (scratch.buckets.length < buckets * MASK_BYTES) {
            scratch.buckets = new byte[buckets * MASK_BYTES];
        }
        if (scratch.columns.length < columns * COLUMN_STRIDE) {
            scratch.columns = new double[columns * COLUMN_STRIDE];
        }
        if (scratch.rows.length < numbers) {
            scratch.rows = new double[numbers];
            scratch.spare = new float[numbers];
        }
        return scratch;
    }

    private static MemorySegment aligned(long bytes) {
        return Arena.ofAuto().allocate(bytes, MASK_BYTES);
    }

    /**
     * Returns this scratch to the pool. Only a call that ended normally may do so, since only then are the buckets
     * clear.
     */
    void giveBack() {
        IDLE.offerFirst(this);
    }
}
