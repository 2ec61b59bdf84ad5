package dev.coppice.frame;

import dev.coppice.pipeline.Holdout;
import dev.coppice.pipeline.Plan;
import dev.coppice.pipeline.Step;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.Split;
import dev.coppice.storage.Location;
import java.util.List;

/**
 * One worker's share of a dataset, and what to do to its rows.
 *
 * @param archives the zip files, such as a model's bundle, that hold the vocabularies of fitted steps
 */
public record Scan(Snapshot snapshot, List<Split> splits, List<Step> steps, Holdout holdout, List<Location> archives) {
    public Scan {
        splits = List.copyOf(splits);
        steps = List.copyOf(steps);
        archives = List.copyOf(archives);
    }

    public Scan(Snapshot snapshot, List<Split> splits, List<Step> steps, Holdout holdout) {
        this(snapshot, splits, steps, holdout, List.of());
    }

    public Scan withSplits(List<Split> others) {
        return new Scan(snapshot, others, steps, holdout, archives);
    }

    public Plan compile() {
        return Plan.compile(snapshot.schema(), steps, holdout);
    }

    public long estimatedRows() {
        return splits.stream().mapToLong(Split::rows).sum();
    }
}
