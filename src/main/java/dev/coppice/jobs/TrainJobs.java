package dev.coppice.jobs;

import static java.util.Objects.requireNonNull;

import dev.coppice.catalog.DatasetCatalog;
import dev.coppice.model.ModelBundle;
import dev.coppice.pipeline.Step;
import dev.coppice.serving.ModelPublisher;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.JobResult;
import dev.coppice.spec.PipelineTask;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.TrainRequest;
import dev.coppice.spec.TrainResult;
import dev.coppice.spec.TrainTask;
import dev.coppice.storage.Location;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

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
        var _ = planner(request, inputs).apply(request);
    }

    /** Checks requests that have the steps and the datasets of this one. */
    Function<TrainRequest, TrainTask> planner(TrainRequest request, Map<String, Snapshot> inputs) {
        List<Step> steps = pipelines.checkRowWise(request, inputs);
        return each -> TrainPlanner.plan(each, steps, inputs);
    }

    @Override
    public void run(TrainRequest request, Attempt attempt) {
        DriverRequest.Train work = begin(request, attempt);
        publish(work, attempt.ask(work), attempt, result -> result);
    }

    /** What the driver is to do, with the places that the attempt may write to. */
    DriverRequest.Train begin(TrainRequest request, Attempt attempt) {
        PipelineTask pipeline = pipelines.begin(request, attempt);
        return new DriverRequest.Train(
                Long.toString(attempt.job().id()),
                TrainPlanner.plan(request, pipeline.start().steps(), attempt.inputs()),
                pipeline,
                attempt.output(ModelBundle.freshLocation()),
                attempt.output(Location.stored(Datasets.freshFolder())),
                Attempt.checkpoints(attempt.job()));
    }

    /** Makes a version of what was trained, and ends the job with what {@code result} makes of its result. */
    void publish(
            DriverRequest.Train work,
            DriverRequest.Trained trained,
            Attempt attempt,
            Function<TrainResult, JobResult> result) {
        TrainRequest request = work.task().request();
        attempt.report(JobEvent.phase("loading", 0.99));

        publisher.publish(request.model(), work.bundle(), served -> {
            if (request.promote() != null) {
                publisher.promote(
                        served, request.promote().alias(), attempt.job().id());
            }
            Snapshot heldOut = trained.heldOut();
            if (heldOut != null) {
                datasets.put(requireNonNull(work.task().heldOutDataset()), heldOut, work.heldOutFolder());
            }
            attempt.succeed(result.apply(trained.result()
                    .published(
                            served.version().version(),
                            served.loaded().device(),
                            pipelines.commit(request, attempt, trained.saved()),
                            attempt.seconds())));
        });
    }
}
