package dev.coppice.lib.xgboost;

import dev.coppice.lib.cuda.DeviceMemory;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's rows of a small table, on the host, dealt into folds. Each run of as many rows as there are folds, within a class, gives
 * one to each. So every fold has its share of a rare class, and the folds depend on neither the workers nor the device.
 */
final class FoldRows {
    private final int width;
    private final int folds;
    private final List<Part> parts = new ArrayList<>();

    /** One block, with each row's fold. */
    private record Part(float[] features, float[] labels, float @Nullable [] weights, byte[] folds) {}

    /** Some rows in one block on the training device. Whoever takes it closes it. */
    static final class Subset implements Blocks, AutoCloseable {
        private final Arena arena = Arena.ofShared();
        private final BlockLayout layout;
        private final long address;
        private final @Nullable DeviceMemory onDevice;

        private Subset(BlockLayout layout, float[] numbers, Device device) {
            this.layout = layout;
            onDevice = device == Device.CUDA ? Gpu.get().upload(MemorySegment.ofArray(numbers)) : null;
            address = onDevice == null
                    ? arena.allocateFrom(ValueLayout.JAVA_FLOAT, numbers).address()
                    : onDevice.address();
        }

        int rows() {
            return layout.capacity();
        }

        @Override
        public int size() {
            return Math.min(1, rows());
        }

        @Override
        public Block open(int index) {
            return layout.at(address, rows(), () -> {});
        }

        @Override
        public void close() {
            arena.close();
            if (onDevice != null) {
                onDevice.close();
            }
        }
    }

    /**
     * Every worker calls this together.
     *
     * @param classes how many the labels number, or 1 for a regression
     */
    FoldRows(List<Blocks> sources, int folds, int classes, TrainingSetup setup, Collective workers) {
        this.folds = folds;
        width = setup.features().size();
        long[] earlier = new long[classes];
        for (Blocks blocks : sources) {
            List<Part> read = new ArrayList<>();
            workers.together(() ->
                    IntStream.range(0, blocks.size()).forEach(i -> read.add(read(blocks, i, setup.device()))));
            long[] counts = new long[classes];
            read.forEach(part ->
                    IntStream.range(0, part.labels().length).forEach(row -> counts[classOf(part, row, classes)]++));
            long[] places = workers.sumBefore(counts);
            Arrays.setAll(places, i -> places[i] + earlier[i]);
            for (Part part : read) {
                for (int row = 0; row < part.labels().length; row++) {
                    int label = classOf(part, row, classes);
                    part.folds()[row] = (byte) fold(label, places[label]++);
                }
            }
            long[] all = workers.sum(counts);
            Arrays.setAll(earlier, i -> earlier[i] + all[i]);
            parts.addAll(read);
        }
    }

    private Part read(Blocks blocks, int index, Device device) {
        try (Block block = blocks.open(index)) {
            return new Part(
                    Floats.read(block.features(), block.rows() * width, device),
                    Floats.read(block.labels(), block.rows(), device),
                    Floats.weights(block, device),
                    new byte[block.rows()]);
        }
    }

    private static int classOf(Part part, int row, int classes) {
        return classes == 1 ? 0 : (int) part.labels()[row];
    }

    /** A run starts at a random fold, since a file may repeat with the period of the folds. */
    private int fold(int label, long place) {
        return (int) ((new SplittableRandom(place / folds * 31 + label).nextInt(folds) + place) % folds);
    }

    /** How many features all its rows have together. */
    long values() {
        return parts.stream().mapToLong(part -> part.features().length).sum();
    }

    /** The rows whose fold is wanted. */
    Subset subset(IntPredicate wanted, Device device) {
        int rows = parts.stream()
                .mapToInt(part -> (int) IntStream.range(0, part.folds().length)
                        .filter(row -> wanted.test(part.folds()[row]))
                        .count())
                .sum();
        BlockLayout layout =
                new BlockLayout(width, parts.stream().anyMatch(part -> part.weights() != null) ? 2 : 1, rows);
        float[] numbers = new float[(int) (layout.bytes() / Float.BYTES)];
        int at = 0;
        for (Part part : parts) {
            for (int row = 0; row < part.folds().length; row++) {
                if (wanted.test(part.folds()[row])) {
                    System.arraycopy(part.features(), row * width, numbers, at * width, width);
                    numbers[rows * width + at] = part.labels()[row];
                    if (part.weights() != null) {
                        numbers[rows * (width + 1) + at] = part.weights()[row];
                    }
                    at++;
                }
            }
        }
        return new Subset(layout, numbers, device);
    }
}
