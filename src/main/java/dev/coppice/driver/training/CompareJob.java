package dev.coppice.driver.training;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.executor.training.CompareTask;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.TrainedRows;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.DriverRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Measures a new version and the one that it would replace on the same validation rows, for a promotion. */
public final class CompareJob {
    private CompareJob() {}

    public static DriverRequest.Compared run(DriverRequest.Compare request, JobContext context) {
        UnseenRows unseen = unseenRows(request, context.storage());
        WorkerAllocation allocation = context.stages()
                .acquire(request.trainPlan().device(), request.trainPlan().workers());
        List<CompareTask.Input> inputs = context.splits().shares(unseen.snapshot(), allocation.workers()).stream()
                .map(splits -> new CompareTask.Input(request, parts(splits, unseen), allocation.device()))
                .toList();
        CompareTask.Output all = context.stages().run(new CompareTask(), inputs).stream()
                .reduce((a, b) -> new CompareTask.Output(
                        a.fresh().plus(b.fresh()), a.present().plus(b.present())))
                .orElseThrow();
        return new DriverRequest.Compared(
                all.fresh().rows(),
                all.fresh().metrics().get(request.metric()),
                all.present().metrics().get(request.metric()),
                unseen.isNarrowed());
    }

    private static UnseenRows unseenRows(DriverRequest.Compare request, Storage storage) {
        Manifest fresh = ModelBundle.readManifest(storage, request.fresh());
        UnseenRows unseen =
                new UnseenRows(request.trainPlan(), fresh.trainedOn().getLast().holdout(), storage);
        Manifest present = ModelBundle.readManifest(storage, request.present());
        // The last of the new version's own is this job, whose validation rows these are.
        fresh.trainedOn()
                .subList(0, fresh.trainedOn().size() - 1)
                .forEach(rows -> unseen.remove(rows, fresh.steps(), fresh.steps()));
        TrainedRows.of(present, request.trainPlan().snapshot())
                .forEach(rows -> unseen.remove(rows, present.steps(), fresh.steps()));
        return unseen;
    }

    private static List<CompareTask.Part> parts(List<Split> splits, UnseenRows unseen) {
        return splits.stream()
                .collect(Collectors.groupingBy(
                        split -> unseen.holdout(split.file()), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .filter(part -> !(part.getKey() instanceof Holdout.None))
                .map(part -> new CompareTask.Part(part.getKey(), part.getValue()))
                .toList();
    }
}
