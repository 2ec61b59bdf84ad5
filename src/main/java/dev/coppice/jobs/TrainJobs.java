package dev.coppice.jobs;

import static java.util.Objects.requireNonNull;

import dev.coppice.catalog.DatasetCatalog;
import dev.coppice.model.ModelBundle;
import dev.coppice.serving.ModelPublisher;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.PipelineTask;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.TrainRequest;
import dev.coppice.spec.TrainTask;
import dev.coppice.storage.Location;
import jakarta.inject.Singleton;
import java.util.Map;

/** {@code train} jobs. The version, its alias, the held-out dataset and the job's end are committed together. */
@Singleton
final class TrainJobs implements JobKind<TrainRequest> {
    private final DatasetCatalog datasets;
    private final ModelPublisher publisher;
    private final Pipelines pipelines;

    TrainJobs(DatasetCatalog datasets, ModelPublisher publisher, Pipelines pipelines) {
        this.pipelines = pipelines;
        this.datasets = datasets;
        this.publisher = publisher;
    }

    @Override
    public Class<TrainRequest> requestType() {
        return TrainRequest.class;
    }

    @Override
    public void check(TrainRequest request, Map<String, Snapshot> inputs) {
        TrainPlanner.plan(request, pipelines.checkRowWise(request, inputs), inputs);
    }

    @Override
    public void run(TrainRequest request, Attempt attempt) {
        PipelineTask pipeline = pipelines.begin(request, attempt);
        TrainTask task = TrainPlanner.plan(request, pipeline.start().steps(), attempt.inputs());
        Location bundle = attempt.output(ModelBundle.freshLocation());
        Location folder = attempt.output(Location.stored(Datasets.freshFolder()));
        DriverRequest.Trained trained = attempt.ask(new DriverRequest.Train(
                Long.toString(attempt.job().id()), task, pipeline, bundle, folder, Attempt.checkpoints(attempt.job())));

        attempt.report(JobEvent.phase("loading", 0.99));
        String alias = request.promote() == null ? null : request.promote().alias();
        publisher.publish(request.model(), bundle, alias, served -> {
            Snapshot heldOut = trained.heldOut();
            if (heldOut != null) {
                datasets.put(requireNonNull(task.heldOutDataset()), heldOut, folder);
            }
            attempt.succeed(trained.result()
                    .published(
                            served.version().version(),
                            served.loaded().device(),
                            pipelines.commit(request, attempt, trained.saved()),
                            attempt.seconds()));
        });
    }
}
