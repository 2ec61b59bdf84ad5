package dev.coppice.lib.xgboost;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Moves one row to each worker that has none, since XGBoost goes wrong there in several ways. Its CPU's row sampler draws no random
 * number, so that worker samples other columns than the rest do, and grows other trees. A worker with no weights takes part in the
 * intercept by another exchange than those with some, which gives a wrong one. And the objectives that fit a quantile fail.
 */
final class EmptyRankRows {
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

    private EmptyRankRows() {}

    /** This worker's rows after the move. Every worker calls it. A row that it borrows lives in {@code arena}. */
    static Blocks share(Blocks own, TrainingSetup setup, Collective workers, Arena arena) {
        int width = setup.features().size();
        double[] firstBlocks = new double[(int) workers.sum(1)[0]];
        boolean ownWeights = false;
        if (own.size() > 0) {
            try (Block first = own.open(0)) {
                firstBlocks[workers.rank()] = first.rows();
                ownWeights = first.weights() != 0;
            }
        }
        boolean weighted = workers.sum(ownWeights ? 1 : 0)[0] > 0;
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
            boolean fitsQuantile =
                    String.valueOf(setup.params().get("objective")).matches("reg:(absolute|quantile)error");
            if (weighted || setup.samplesRowsOnCpu() || fitsQuantile) {
                throw invalidData("Cannot train: %d of the %d workers would have no rows. Use fewer workers."
                        .formatted(count, rows.length));
            }
            return own;
        }
        double[] lent = workers.sum(
                workers.rank() == lender
                        ? firstRows(own, count, width, setup.device())
                        : new double[count * (width + 2)]);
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
        long address = setup.device() == Device.CUDA ? upload(row, arena) : row.address();
        return new Opened(1, _ -> new BlockLayout(width, weighted ? 2 : 1, 1).at(address, 1, () -> {}));
    }

    /** The address of a copy on the GPU, which is freed with the arena. */
    private static long upload(MemorySegment row, Arena arena) {
        DeviceMemory copy = Gpu.get().upload(row);
        return MemorySegment.ofAddress(copy.address())
                .reinterpret(arena, _ -> copy.close())
                .address();
    }

    /** Each row's features, and then its label and its weight. */
    private static double[] firstRows(Blocks own, int count, int width, Device device) {
        try (Block first = own.open(0)) {
            float[] features = Floats.read(first.features(), count * width, device);
            float[] labels = Floats.read(first.labels(), count, device);
            float[] weights = Floats.weights(first, device);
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
