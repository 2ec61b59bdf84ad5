package dev.coppice.cluster;

import dev.coppice.frame.Scan;
import dev.coppice.pipeline.FittedPipeline;
import dev.coppice.pipeline.Holdout;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.Split;
import dev.coppice.spec.Splits;
import dev.coppice.spec.TrainTask;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part of a training job's files.
 *
 * @param validation its part of the validation dataset, if the job has one
 */
record Share(Scan train, @Nullable Scan validation) {
    static List<Share> of(TrainTask task, FittedPipeline pipeline, int workers) {
        List<List<Split>> train = Splits.balance(task.snapshot(), workers);
        Snapshot other = task.validationSnapshot();
        List<List<Split>> validation = other == null ? List.of() : Splits.balance(other, workers);
        return IntStream.range(0, workers)
                .mapToObj(rank -> new Share(
                        new Scan(
                                task.snapshot(),
                                train.get(rank),
                                pipeline.steps(),
                                task.holdout(),
                                pipeline.archives()),
                        other == null
                                ? null
                                : new Scan(
                                        other,
                                        validation.get(rank),
                                        pipeline.steps(),
                                        new Holdout.All(),
                                        pipeline.archives())))
                .toList();
    }

    List<Scan> scans() {
        return validation == null ? List.of(train) : List.of(train, validation);
    }
}
