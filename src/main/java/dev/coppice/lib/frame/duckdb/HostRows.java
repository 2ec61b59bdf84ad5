package dev.coppice.lib.frame.duckdb;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.frame.ByteBudget;
import dev.coppice.lib.frame.HostBlocks;
import dev.coppice.lib.frame.PreparedRows;
import dev.coppice.lib.frame.RowCounts;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.frame.duckdb.binding.Chunk;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.pipeline.evaluator.FeatureEvaluator;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Sorts DuckDB's chunks into training and validation rows, turning columns into rows as it goes. */
final class HostRows implements PreparedRows {
    private final int width;
    private final int targets;
    private final Side train;
    private final Side validation;
    private final float[] column = new float[Chunk.MAX_ROWS];
    private long read;
    private long missingLabel;
    private ReadReport report = ReadReport.NONE;

    HostRows(int width, List<SideColumn> lanes, long expectedRows, ByteBudget budget, Path scratch) {
        this.width = width;
        this.targets = lanes.size();
        train = new Side(new HostBlocks(width, lanes, expectedRows, budget, scratch));
        validation = new Side(new HostBlocks(width, lanes, expectedRows, budget, scratch));
    }

    /** SQL for a double as a float that is never NULL. DuckDB's cast fails where IEEE 754 rounds to infinity. */
    static String asFloat(String column) {
        return "coalesce(TRY_CAST(%1$s AS FLOAT), CAST(%1$s * 'inf'::DOUBLE AS FLOAT), 'NaN'::FLOAT)".formatted(column);
    }

    void count(WrittenRows input) {
        read += input.read();
        report = report.plus(input.report());
    }

    /** The chunk holds the features and the side columns as floats without NULL, and then whether the row is held out. */
    void add(Chunk chunk) {
        MemorySegment heldOut = chunk.data(width + targets);
        load(chunk, width);
        for (int row = 0; row < chunk.rows(); row++) {
            if (Float.isNaN(column[row])) {
                missingLabel++;
            } else {
                (heldOut.get(JAVA_BYTE, row) == 0 ? train : validation).take(row);
            }
        }
        for (int feature = 0; feature < width; feature++) {
            load(chunk, feature);
            train.gather(feature);
            validation.gather(feature);
        }
        for (int lane = 0; lane < targets; lane++) {
            load(chunk, width + lane);
            train.gatherLane(lane);
            validation.gatherLane(lane);
        }
        train.flush();
        validation.flush();
    }

    private void load(Chunk chunk, int index) {
        MemorySegment.copy(chunk.data(index), JAVA_FLOAT_UNALIGNED, 0, column, 0, chunk.rows());
    }

    void finish() {
        train.blocks.finish();
        validation.blocks.finish();
    }

    @Override
    public RowCounts counts() {
        long kept = train.total + validation.total + missingLabel;
        return new RowCounts(read, kept, train.total, validation.total, missingLabel, report);
    }

    @Override
    public Blocks train() {
        return train.blocks;
    }

    @Override
    public Blocks validation() {
        return validation.blocks;
    }

    @Override
    public void close() {
        try (validation.blocks) {
            train.blocks.close();
        }
    }

    /** One side's rows of the present chunk. */
    private final class Side {
        private final HostBlocks blocks;
        private final int[] rows = new int[Chunk.MAX_ROWS];
        private final float[][] lanes = new float[targets][Chunk.MAX_ROWS];
        private final float[] features = new float[Chunk.MAX_ROWS * width];
        private int count;
        private long total;

        Side(HostBlocks blocks) {
            this.blocks = blocks;
        }

        void take(int row) {
            rows[count++] = row;
        }

        void gather(int feature) {
            for (int i = 0; i < count; i++) {
                features[i * width + feature] = FeatureEvaluator.finite(column[rows[i]]);
            }
        }

        void gatherLane(int lane) {
            for (int i = 0; i < count; i++) {
                lanes[lane][i] = column[rows[i]];
            }
        }

        void flush() {
            blocks.append(
                    MemorySegment.ofArray(features),
                    Arrays.stream(lanes).map(MemorySegment::ofArray).toList(),
                    count);
            total += count;
            count = 0;
        }
    }
}
