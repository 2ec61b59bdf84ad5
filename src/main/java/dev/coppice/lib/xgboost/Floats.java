package dev.coppice.lib.xgboost;

import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.SideColumn;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads float32 values where a block or XGBoost keeps them. */
public final class Floats {
    private Floats() {}

    public static float[] read(long address, int count, Device device) {
        if (device != Device.CUDA) {
            return MemorySegment.ofAddress(address)
                    .reinterpret((long) count * Float.BYTES)
                    .toArray(ValueLayout.JAVA_FLOAT);
        }
        float[] values = new float[count];
        Gpu.get().copyToHost(address, MemorySegment.ofArray(values));
        return values;
    }

    /** A side column's lanes, a row after another, or null if the block lacks it. */
    public static float @Nullable [] side(Block block, SideColumn side, Device device) {
        long[] lanes = block.addresses(side);
        if (lanes.length < 2) {
            return lanes.length == 0 ? null : read(lanes[0], block.rows(), device);
        }
        float[] rows = new float[block.rows() * lanes.length];
        interleave(lanes, block.rows(), device, rows, 0);
        return rows;
    }

    /** Each row's key, or null if the block has no groups. */
    static long @Nullable [] groups(Block block, Device device) {
        float[] pieces = side(block, SideColumn.GROUP, device);
        return pieces == null
                ? null
                : IntStream.range(0, block.rows())
                        .mapToLong(row -> key(pieces, 3 * row))
                        .toArray();
    }

    /** The key whose pieces start there. A missing one is 0. */
    public static long key(float[] pieces, int at) {
        int bits = SideColumn.KEY_PIECE_BITS;
        return (long) pieces[at] | ((long) pieces[at + 1] << bits) | ((long) pieces[at + 2] << (2 * bits));
    }

    /** The rows as records: each one's features, and then its lanes. */
    public static float[] records(Block block, int width, Device device) {
        int size = width + block.lanes().size();
        float[] features = read(block.features(), block.rows() * width, device);
        float[] records = new float[block.rows() * size];
        for (int row = 0; row < block.rows(); row++) {
            System.arraycopy(features, row * width, records, row * size, width);
        }
        interleave(block.addresses(), block.rows(), device, records, width);
        return records;
    }

    /** Fills the end of each row, from its place {@code first}. */
    private static void interleave(long[] lanes, int rows, Device device, float[] target, int first) {
        for (int lane = 0; lane < lanes.length; lane++) {
            float[] values = read(lanes[lane], rows, device);
            for (int row = 0; row < rows; row++) {
                target[row * (first + lanes.length) + first + lane] = values[row];
            }
        }
    }
}
