package dev.coppice.lib.frame;

import dev.coppice.lib.pipeline.SideColumn;
import java.util.Arrays;
import java.util.List;

/**
 * Where the parts of a block lie in one piece of memory: the features, and then each lane of the side columns.
 *
 * @param width the features of a row
 * @param capacity the rows that there is room for
 */
public record BlockLayout(int width, List<SideColumn> lanes, int capacity) {
    public long bytes() {
        return offset(lanes.size());
    }

    /** Where a lane starts. */
    public long offset(int lane) {
        return (long) capacity * (width + lane) * Float.BYTES;
    }

    /** The first rows of such memory. Closing the block runs {@code release}. */
    public Block at(long address, int rows, Runnable release) {
        long[] addresses = new long[lanes.size()];
        Arrays.setAll(addresses, lane -> address + offset(lane));
        return new Block(rows, address, lanes, addresses, release);
    }
}
