package dev.coppice.executor.training;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.RowStore;
import dev.coppice.lib.xgboost.RowSubsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Brings each of a ranker's groups onto one worker, with its rows one after another, wherever they lay in the files. The rows travel
 * through shared storage. Every worker makes the same calls. Closing it frees the rows.
 */
final class GroupExchange implements AutoCloseable {
    private final WorkerRows.Input input;
    private final TaskContext context;
    private final Collective workers;
    private final int size;
    private final Location folder;
    private final List<RowStore> stores = new ArrayList<>();

    GroupExchange(WorkerRows.Input input, TaskContext context, Collective workers) {
        this.input = input;
        this.context = context;
        this.workers = workers;
        size = (int) workers.sum(1)[0];
        // Each team and each attempt has a folder of its own.
        folder = input.workFolder()
                .child("groups-" + workers.sum(new long[] {new SplittableRandom().nextLong(1L << 48)})[0]);
    }

    /** Some rows, and how many they are. */
    record Grouped(Blocks blocks, int rows) {}

    /** This worker's groups, in the order of their first rows. */
    Grouped regroup(Blocks own) {
        int part = stores.size();
        RowStore received = new RowStore(input.setup(), context.share().scratchDir());
        stores.add(received);
        if (size == 1) {
            received.append(own);
        } else {
            workers.together(() -> send(own, part));
            workers.together(() -> IntStream.range(0, size).forEach(sender -> {
                received.append(context.storage().open(file(part, sender, workers.rank())));
                context.storage().delete(file(part, sender, workers.rank()));
            }));
        }
        Map<Long, Integer> numbers = new HashMap<>();
        int[] groupOfRow = IntStream.range(0, received.rows())
                .map(row -> numbers.computeIfAbsent(received.group(row), _ -> numbers.size()))
                .toArray();
        int[][] groups = RowSubsets.byKey(groupOfRow, numbers.size());
        checkWeights(received, groups);
        return new Grouped(
                received.select(
                        Arrays.stream(groups).flatMapToInt(Arrays::stream).toArray()),
                received.rows());
    }

    private void send(Blocks own, int part) {
        try (RowStore rows = new RowStore(input.setup(), context.share().scratchDir())) {
            rows.append(own);
            int[] receivers = IntStream.range(0, rows.rows())
                    .map(row -> new SplittableRandom(~rows.group(row)).nextInt(size))
                    .toArray();
            int[][] byReceiver = RowSubsets.byKey(receivers, size);
            for (int receiver = 0; receiver < size; receiver++) {
                context.throwIfStopped();
                rows.write(byReceiver[receiver], context.storage(), file(part, workers.rank(), receiver));
            }
        }
    }

    private Location file(int part, int sender, int receiver) {
        return folder.child(part + "-" + sender + "-" + receiver);
    }

    private void checkWeights(RowStore rows, int[][] groups) {
        String weight = input.label().sides().get(SideColumn.WEIGHT);
        if (weight == null) {
            return;
        }
        long mixed = Arrays.stream(groups)
                .filter(group -> Arrays.stream(group)
                        .anyMatch(row -> rows.value(row, SideColumn.WEIGHT) != rows.value(group[0], SideColumn.WEIGHT)))
                .count();
        long all = workers.sum(new long[] {mixed})[0];
        if (all > 0) {
            throw CoppiceException.invalidData(
                    "Cannot train: the weight '%s' differs within %d groups. A ranker weighs whole groups."
                            .formatted(weight, all));
        }
    }

    @Override
    public void close() {
        stores.forEach(RowStore::close);
    }
}
