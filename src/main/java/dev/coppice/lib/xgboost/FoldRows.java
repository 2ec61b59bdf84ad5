package dev.coppice.lib.xgboost;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.SideColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * A worker's rows, dealt into folds. Each run of as many rows as there are folds, within a class, gives one to each. So every fold
 * has its share of a rare class. Rows that have a group go by its key. Either way the folds depend on neither the workers nor the device.
 */
final class FoldRows implements AutoCloseable {
    private final RowStore store;
    private final int count;
    private final long seed;
    private final byte[] folds;

    /** Every worker calls this together. */
    FoldRows(Folds.Deal deal, TrainingSetup setup, String scratchDir, Collective workers) {
        count = deal.folds();
        seed = deal.seed();
        store = new RowStore(setup, scratchDir);
        try {
            List<Integer> ends = new ArrayList<>();
            workers.together(() -> deal.rows().forEach(blocks -> {
                store.append(blocks);
                ends.add(store.rows());
            }));
            folds = new byte[store.rows()];
            if (setup.lanes().contains(SideColumn.GROUP)) {
                dealGroups(workers);
            } else {
                dealRows(
                        ends, setup.kind().hasClasses() ? Math.max(2, Objectives.outputs(setup.params())) : 1, workers);
            }
        } catch (RuntimeException | Error e) {
            store.close();
            throw e;
        }
    }

    private void dealGroups(Collective workers) {
        long[] sizes = new long[count];
        for (int row = 0; row < folds.length; row++) {
            folds[row] = (byte) new SplittableRandom(store.group(row) ^ (seed << 32)).nextInt(count);
            sizes[folds[row]]++;
        }
        if (Arrays.stream(workers.sum(sizes)).filter(size -> size > 0).count() < 2) {
            throw CoppiceException.invalidData(
                    "Cannot train: the rows have too few groups for folds. Give 'rounds' to train one model.");
        }
    }

    /** {@code ends} are where each source's rows end. Over all workers, a source's rows come before the next one's. */
    private void dealRows(List<Integer> ends, int classes, Collective workers) {
        IntUnaryOperator classOf = row -> classes == 1 ? 0 : (int) store.value(row, SideColumn.LABEL);
        long[] earlier = new long[classes];
        int from = 0;
        for (int to : ends) {
            long[] sizes = new long[classes];
            IntStream.range(from, to).forEach(row -> sizes[classOf.applyAsInt(row)]++);
            long[] places = workers.sumBefore(sizes);
            for (int row = from; row < to; row++) {
                int label = classOf.applyAsInt(row);
                folds[row] = (byte) fold(label, earlier[label] + places[label]++);
            }
            long[] all = workers.sum(sizes);
            Arrays.setAll(earlier, i -> earlier[i] + all[i]);
            from = to;
        }
    }

    /** A run starts at a random fold, since a file may repeat with the period of the folds. */
    private int fold(int label, long place) {
        return (int) ((new SplittableRandom(place / count * 31 + label + (seed << 32)).nextInt(count) + place) % count);
    }

    int rows() {
        return folds.length;
    }

    /** The rows whose fold is wanted. */
    Blocks select(IntPredicate wanted) {
        return store.select(IntStream.range(0, folds.length)
                .filter(row -> wanted.test(folds[row]))
                .toArray());
    }

    @Override
    public void close() {
        store.close();
    }
}
