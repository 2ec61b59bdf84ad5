package dev.coppice.service.jobs.training;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.JobResult;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.training.PromotionResult;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.messages.training.TrainResult;
import dev.coppice.service.catalog.DatasetCatalog;
import dev.coppice.service.datasets.Datasets;
import dev.coppice.service.jobs.JobAttempt;
import dev.coppice.service.jobs.JobHandler;
import dev.coppice.service.jobs.OutputDataset;
import dev.coppice.service.jobs.PinnedInputs;
import dev.coppice.service.jobs.SavedPipelines;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.ModelPublisher;
import dev.coppice.service.serving.StoredModel;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code train} jobs. The version, its alias, the held-out dataset and the job's end are committed together. */
@Singleton
public final class TrainHandler implements JobHandler<TrainRequest> {
    private final DatasetCatalog datasets;
    private final ModelDirectory models;
    private final ModelPublisher publisher;
    private final Promoter promoter;
    private final SavedPipelines pipelines;
    private final Storage storage;

    TrainHandler(
            DatasetCatalog datasets,
            ModelDirectory models,
            ModelPublisher publisher,
            Promoter promoter,
            SavedPipelines pipelines,
            Storage storage) {
        this.storage = storage;
        this.datasets = datasets;
        this.models = models;
        this.publisher = publisher;
        this.promoter = promoter;
        this.pipelines = pipelines;
    }

    @Override
    public Optional<String> model(TrainRequest request) {
        return Optional.ofNullable(request.continueFrom());
    }

    @Override
    public List<String> inputs(TrainRequest request, Optional<StoredModel> model) {
        return model.map(parent -> new Continuation(parent, request).inherit(request))
                .orElse(request)
                .inputs();
    }

    @Override
    public void check(TrainRequest request, PinnedInputs pinned) {
        TrainPlan trainPlan = planner(request, pinned).plan(request);
        SharedFiles.check(trainPlan, storage);
        OutputDataset.heldOutBy(request).ifPresent(output -> output.check(datasets));
        promoter.check(trainPlan);
    }

    /** At submission: checks requests that have the steps and the datasets of this one. */
    public TrainPlanner planner(TrainRequest request, PinnedInputs pinned) {
        Map<String, Snapshot> inputs = pinned.inputs();
        if (pinned.model().isEmpty()) {
            return new TrainPlanner(pipelines.checkRowWise(request, inputs), inputs, null);
        }
        Continuation parent = new Continuation(pinned.model().get(), request);
        FittedPipeline asked = new FittedPipeline(pipelines.checkUncompiled(request, inputs), List.of());
        return new TrainPlanner(parent.pipeline(asked).steps(), inputs, parent);
    }

    /** The same for a job that has begun, whose steps are settled. */
    public TrainPlanner planner(TrainRequest request, PipelinePlan pipeline, JobAttempt attempt) {
        return new TrainPlanner(pipeline.start().steps(), attempt.pinned().inputs(), parent(attempt.pinned(), request));
    }

    private static @Nullable Continuation parent(PinnedInputs pinned, TrainRequest request) {
        return pinned.model().map(model -> new Continuation(model, request)).orElse(null);
    }

    @Override
    public void run(TrainRequest request, JobAttempt attempt) {
        DriverRequest.Train work = begin(request, attempt);
        publish(work, attempt.ask(work), attempt, result -> result);
    }

    /** What the driver is to do, with the places that the attempt may write to. */
    public DriverRequest.Train begin(TrainRequest request, JobAttempt attempt) {
        PipelinePlan asked = pipelines.begin(request, attempt);
        Continuation parent = parent(attempt.pinned(), request);
        PipelinePlan pipeline = parent == null ? asked : asked.withStart(parent.pipeline(asked.start()));
        OutputDataset.heldOutBy(request).ifPresent(output -> output.check(datasets));
        TrainPlanner planner = planner(request, pipeline, attempt);
        TrainPlan trainPlan = planner.plan(request);
        return new DriverRequest.Train(
                Long.toString(attempt.job().id()),
                trainPlan.withEarlierCodes(
                        parent == null
                                ? PreviousCategoryCodes.of(trainPlan, models.find(request.model()), storage)
                                : Map.of()),
                pipeline.withStart(new FittedPipeline(
                        planner.steps(trainPlan), pipeline.start().archives())),
                attempt.output(ModelBundle.freshLocation()),
                attempt.output(Location.stored(Datasets.freshFolder())),
                JobAttempt.checkpoints(attempt.job()));
    }

    /** Makes a version of what was trained, and ends the job with what {@code result} makes of its result. */
    public void publish(
            DriverRequest.Train work,
            DriverRequest.Trained trained,
            JobAttempt attempt,
            Function<TrainResult, JobResult> result) {
        TrainRequest request = work.trainPlan().request();
        PromotionResult decided = request.promote() == null ? null : promoter.decide(request.promote(), work, attempt);
        boolean csv =
                OutputDataset.heldOutBy(request).filter(OutputDataset::csv).isPresent();
        Location folder = csv ? attempt.output(Location.stored(Datasets.freshFolder())) : work.heldOutFolder();
        Snapshot heldOut = csv && trained.heldOut() != null
                ? attempt.ask(new DriverRequest.WriteCsv(trained.heldOut(), work.heldOutFolder(), folder))
                : trained.heldOut();
        attempt.report(JobEvent.phase("loading", 0.99));
        publisher.publish(request.model(), work.bundle(), served -> {
            if (heldOut != null) {
                OutputDataset.heldOutBy(request).orElseThrow().register(datasets, heldOut, folder);
            }
            attempt.succeed(result.apply(trained.result()
                    .published(
                            served.version().version(),
                            served.loaded().device(),
                            pipelines.commit(request, attempt, trained.saved()),
                            decided == null
                                    ? null
                                    : promoter.commit(requireNonNull(request.promote()), decided, served, attempt),
                            attempt.seconds())));
        });
    }
}
