package dev.coppice.lib.xgboost;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.BlockLayout;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Objectives;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Moves one row to each worker that has none, since XGBoost goes wrong there in several ways. Its CPU's row sampler draws no random
 * number, so that worker samples other columns than the rest do, and grows other trees. A worker with no weights takes part in the
 * intercept by another exchange than those with some, which gives a wrong one. And the objectives that fit a quantile fail.
 */
final class EmptyRankRows {
    private EmptyRankRows() {}

    /** This worker's rows after the move. Every worker calls it. */
    static Blocks share(Blocks own, TrainingSetup setup, Collective workers) {
        int size = (int) workers.sum(1)[0];
        if (workers.sum(own.size() == 0 ? 1 : 0)[0] == 0) {
            return own;
        }
        double[] firstBlocks = new double[size];
        if (own.size() > 0) {
            try (Block first = own.open(0)) {
                firstBlocks[workers.rank()] = first.rows();
            }
        }
        double[] rows = workers.sum(firstBlocks);
        List<Integer> empty =
                IntStream.range(0, size).filter(rank -> rows[rank] == 0).boxed().toList();
        int lender = IntStream.range(0, size)
                .boxed()
                .max(Comparator.comparingDouble(rank -> rows[rank]))
                .orElseThrow();
        int count = empty.size();
        if (rows[lender] <= count) {
            if (setup.lanes().size() == 1
                    && setup.classWeights().isEmpty()
                    && !setup.params().containsKey("subsample")
                    && !String.valueOf(setup.params().get("objective")).matches("reg:(absolute|quantile)error")) {
                return own;
            }
            throw invalidData(
                    "Cannot train: %d of the %d workers would have no rows. Use fewer workers.".formatted(count, size));
        }
        int width = setup.features().size();
        long rowBytes = (long) width * Float.BYTES;
        int recordSize = width + setup.lanes().size();
        double[] offered = new double[count * recordSize];
        if (workers.rank() == lender) {
            try (Block first = own.open(0).slice(0, count, rowBytes)) {
                float[] records = Floats.records(first, width, setup.device());
                Arrays.setAll(offered, i -> records[i]);
            }
        }
        double[] lent = workers.sum(offered);
        // A ranker's row stays in its group. Its copy is a group of one, from which nothing is learnt.
        if (workers.rank() == lender && setup.kind() != Objectives.Kind.RANKING) {
            return Blocks.of(
                    own.size(),
                    index -> index > 0
                            ? own.open(index)
                            : own.open(0).slice(count, (int) rows[lender] - count, rowBytes));
        }
        int place = empty.indexOf(workers.rank());
        if (place < 0) {
            return own;
        }
        float[] row = new float[recordSize];
        IntStream.range(0, recordSize).forEach(i -> row[i] = (float) lent[place * recordSize + i]);
        return Blocks.of(1, _ -> RowStore.place(new BlockLayout(width, setup.lanes(), 1), row, setup.device()));
    }
}
