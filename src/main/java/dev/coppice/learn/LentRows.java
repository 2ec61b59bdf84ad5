package dev.coppice.learn;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.Block;
import dev.coppice.frame.BlockLayout;
import dev.coppice.frame.Blocks;
import dev.coppice.spec.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Moves one row to each CPU worker that has none. XGBoost's row sampler draws no random number on an empty worker, which
 * then samples other columns than the rest do, grows other trees, and breaks their exchange.
 */
final class LentRows {
    /** A block less its first rows. */
    private record Rest(int rows, long features, long labels, long weights, Block source) implements Block {
        @Override
        public void close() {
            source.close();
        }
    }

    private record Opened(int size, IntFunction<Block> opener) implements Blocks {
        @Override
        public Block open(int index) {
            return opener.apply(index);
        }
    }

    private LentRows() {}

    /** This worker's rows after the move. Every worker calls it. A row that it borrows lives in {@code arena}. */
    static Blocks share(Blocks own, int width, Collective workers, Arena arena) {
        double[] firstBlocks = new double[(int) workers.sum(1)[0]];
        if (own.size() > 0) {
            try (Block first = own.open(0)) {
                firstBlocks[workers.rank()] = first.rows();
            }
        }
        double[] rows = workers.sum(firstBlocks);
        List<Integer> empty = IntStream.range(0, rows.length)
                .filter(rank -> rows[rank] == 0)
                .boxed()
                .toList();
        if (empty.isEmpty()) {
            return own;
        }
        int lender = IntStream.range(0, rows.length)
                .boxed()
                .max(Comparator.comparingDouble(rank -> rows[rank]))
                .orElseThrow();
        int count = empty.size();
        if (rows[lender] <= count) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot subsample: there are too few rows for " + rows.length + " workers. Use fewer.");
        }
        double[] lent =
                workers.sum(workers.rank() == lender ? firstRows(own, count, width) : new double[count * (width + 2)]);
        if (workers.rank() == lender) {
            return new Opened(own.size(), index -> index == 0 ? without(own.open(0), count, width) : own.open(index));
        }
        int place = empty.indexOf(workers.rank());
        if (place < 0) {
            return own;
        }
        MemorySegment row = arena.allocate(ValueLayout.JAVA_FLOAT, width + 2L);
        for (int i = 0; i < width + 2; i++) {
            row.setAtIndex(ValueLayout.JAVA_FLOAT, i, (float) lent[place * (width + 2) + i]);
        }
        return new Opened(1, _ -> new BlockLayout(width, 2, 1).at(row.address(), 1, () -> {}));
    }

    /** Each row's features, and then its label and its weight. */
    private static double[] firstRows(Blocks own, int count, int width) {
        try (Block first = own.open(0)) {
            float[] features = Floats.read(first.features(), count * width, Device.CPU);
            float[] labels = Floats.read(first.labels(), count, Device.CPU);
            float[] weights = Floats.weights(first, Device.CPU);
            return IntStream.range(0, count)
                    .mapToObj(row -> DoubleStream.concat(
                            IntStream.range(0, width).mapToDouble(i -> features[row * width + i]),
                            DoubleStream.of(labels[row], weights == null ? 1 : weights[row])))
                    .flatMapToDouble(row -> row)
                    .toArray();
        }
    }

    private static Block without(Block block, int firstRows, int width) {
        long skipped = (long) firstRows * Float.BYTES;
        return new Rest(
                block.rows() - firstRows,
                block.features() + skipped * width,
                block.labels() + skipped,
                block.weights() == 0 ? 0 : block.weights() + skipped,
                block);
    }
}
