package dev.coppice.driver;

import dev.coppice.driver.cluster.Stages;
import dev.coppice.executor.RangeCountTask;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.text.RangePlanner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shares datasets among one job's workers. Cutting a text file takes a stage, so each answer is kept for the job. */
public final class SplitPlanner {
    private record Key(Snapshot snapshot, int workers) {}

    private final Stages stages;
    private final Map<Key, List<List<Split>>> known = new HashMap<>();

    public SplitPlanner(Stages stages) {
        this.stages = stages;
    }

    /** One list for each worker. End to end they hold the dataset's rows in order. */
    public synchronized List<List<Split>> shares(Snapshot snapshot, int workers) {
        return known.computeIfAbsent(
                new Key(snapshot, workers),
                _ -> RangePlanner.shares(
                        snapshot,
                        workers,
                        requests -> stages
                                .run(
                                        new RangeCountTask(),
                                        requests.stream()
                                                .map(own -> new RangeCountTask.Input(snapshot, own))
                                                .toList())
                                .stream()
                                .map(RangeCountTask.Output::counts)
                                .toList()));
    }
}
