package dev.coppice.executor.training;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.Floats;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One worker's part of a sample of a job's rows, on the host. Rows are chosen by their places among all the workers'
 * rows, so the sample depends on neither the workers, the device nor the sizes of the blocks.
 */
final class RowSample {
    private final Matrix features;
    private final float[] weights;

    /**
     * @param places of the whole sample, ascending
     * @param first the place of the first row of {@code blocks}
     * @param device where the blocks lie
     */
    RowSample(long[] places, long first, Blocks blocks, int width, Device device) {
        long[] wanted = Arrays.stream(places).filter(place -> place >= first).toArray();
        float[] values = new float[Math.multiplyExact(wanted.length, width)];
        weights = new float[wanted.length];
        int taken = 0;
        long start = first;
        for (int i = 0; i < blocks.size() && taken < wanted.length; i++) {
            try (Block block = blocks.open(i)) {
                for (; taken < wanted.length && wanted[taken] < start + block.rows(); taken++) {
                    long offset = (wanted[taken] - start) * Float.BYTES;
                    float[] row = Floats.read(block.features() + offset * width, width, device);
                    System.arraycopy(row, 0, values, taken * width, width);
                    long lane = block.address(SideColumn.WEIGHT);
                    weights[taken] = lane == 0 ? 1 : Floats.read(lane + offset, 1, device)[0];
                }
                start += block.rows();
            }
        }
        features = Matrix.of(values, taken, width);
    }

    /**
     * One place from each of {@code count} equal parts of the rows, since files are often sorted. Within its part a
     * place is random, with a fixed seed, since even steps could fall in with a period of the data.
     */
    static long[] places(long rows, int count) {
        SplittableRandom random = new SplittableRandom(0);
        return IntStream.range(0, count)
                .mapToLong(part -> random.nextLong(rows * part / count, rows * (part + 1) / count))
                .toArray();
    }

    Matrix features() {
        return features;
    }

    double weight(int row) {
        return weights[row];
    }
}
