package dev.coppice.lib.frame;

import dev.coppice.lib.pipeline.SideColumn;
import java.util.Arrays;
import java.util.List;

/**
 * Some encoded rows: in host memory from DuckDB, and in device memory, with no work pending on it, from cuDF.
 *
 * @param features their address: row-major float32, unless a {@link Scorer} asks for doubles, with NaN for missing
 * @param lanes what each lane of side values belongs to
 * @param addresses of each lane: a float32 for each row, with NaN for missing
 */
public record Block(int rows, long features, List<SideColumn> lanes, long[] addresses, Runnable release)
        implements AutoCloseable {
    /** A block in memory that someone else frees. */
    public static Block borrowed(int rows, long features, List<SideColumn> lanes, long... addresses) {
        return new Block(rows, features, lanes, addresses, () -> {});
    }

    /** The addresses of a side column's lanes: none if the rows lack it. */
    public long[] addresses(SideColumn side) {
        int first = lanes.indexOf(side);
        return first < 0 ? new long[0] : Arrays.copyOfRange(addresses, first, lanes.lastIndexOf(side) + 1);
    }

    /** The address of a side column's first lane, or 0 if the rows lack it. */
    public long address(SideColumn side) {
        int first = lanes.indexOf(side);
        return first < 0 ? 0 : addresses[first];
    }

    /** Some of the rows, whose features take {@code rowBytes} each. Closing it closes this block. */
    public Block slice(int from, int count, long rowBytes) {
        long[] later = Arrays.stream(addresses)
                .map(lane -> lane + (long) from * Float.BYTES)
                .toArray();
        return new Block(count, features + from * rowBytes, lanes, later, release);
    }

    @Override
    public void close() {
        release.run();
    }
}
