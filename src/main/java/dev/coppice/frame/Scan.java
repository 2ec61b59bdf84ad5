package dev.coppice.frame;

import dev.coppice.pipeline.Holdout;
import dev.coppice.pipeline.Plan;
import dev.coppice.pipeline.Step;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.Split;
import java.util.List;

/** One worker's share of a dataset, and what to do to its rows. */
public record Scan(Snapshot snapshot, List<Split> splits, List<Step> steps, Holdout holdout) {
    public Scan {
        splits = List.copyOf(splits);
        steps = List.copyOf(steps);
    }

    public Plan compile() {
        return Plan.compile(snapshot.schema(), steps, holdout);
    }

    public long estimatedRows() {
        return splits.stream().mapToLong(Split::rows).sum();
    }
}
