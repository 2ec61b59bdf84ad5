package dev.coppice.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import dev.coppice.frame.Scan;
import dev.coppice.frame.ValueCounts;
import dev.coppice.frame.duckdb.Inspector;
import dev.coppice.learn.Checkpoint;
import dev.coppice.learn.Tracker;
import dev.coppice.learn.Trainer;
import dev.coppice.learn.TrainingSetup;
import dev.coppice.model.Manifest;
import dev.coppice.model.ModelBundle;
import dev.coppice.model.Provenance;
import dev.coppice.pipeline.Feature;
import dev.coppice.pipeline.FittedPipeline;
import dev.coppice.spec.BadRows;
import dev.coppice.spec.DatasetRequest;
import dev.coppice.spec.Device;
import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.JobEvent;
import dev.coppice.spec.Snapshot;
import dev.coppice.spec.TrainRequest;
import dev.coppice.spec.TrainResult;
import dev.coppice.spec.TrainTask;
import dev.coppice.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@code train} job on the driver: it fits the steps, finds the classes and categories, trains, and stores the model. */
final class TrainJob {
    static final double TRAINING_STARTS = 0.2;
    static final double TRAINING_ENDS = 0.95;

    private final DriverRequest.Train request;
    private final TrainTask task;
    private final Device device;
    private final int workers;
    private final Fitting fitting;
    private final Stages stages;
    private final Storage storage;
    private final Inspector inspector;
    private final List<String> warnings;
    private final @Nullable Checkpoint checkpoint;

    TrainJob(DriverRequest.Train request, JobContext context) {
        this.request = request;
        this.task = request.task();
        this.stages = context.stages();
        this.storage = context.storage();
        this.inspector = context.inspector();
        Crew crew = stages.acquire(task.device(), task.workers());
        this.device = crew.device();
        this.workers = crew.workers();
        this.fitting = new Fitting(context, crew, request.pipeline());
        this.warnings = new ArrayList<>(task.warnings());
        warnings.addAll(crew.warnings());
        this.checkpoint = Checkpoints.latest(storage, request.checkpoints());
    }

    DriverRequest.Trained run() {
        long start = System.nanoTime();
        try (fitting) {
            FittedPipeline pipeline = fitting.fit(
                    task.snapshot(),
                    request.pipeline().start(),
                    task.holdout(),
                    task.label().name(),
                    0.01);
            warnings.addAll(fitting.warnings());
            return run(pipeline, start);
        }
    }

    private DriverRequest.Trained run(FittedPipeline pipeline, long start) {
        List<Share> shares = Share.of(task, pipeline, workers);
        stages.report(JobEvent.phase("reading", 0.02));
        String label = task.label().name();
        Target target = Target.of(
                task,
                count(shares, Share::scans, List.of(label), Target.labelsToCount(task))
                        .get(label));
        Vocabularies vocabularies = Vocabularies.of(
                task, count(shares, share -> List.of(share.train()), task.categorical(), Vocabularies.MAX_CATEGORIES));
        warnings.addAll(vocabularies.warnings());
        double countSeconds = (System.nanoTime() - start) / 1e9;

        List<TrainWork.Output> outputs = train(shares, vocabularies.features(), target);
        stages.report(JobEvent.phase("saving", TRAINING_ENDS));
        TrainResult result = result(outputs, vocabularies.features(), target, countSeconds);
        Manifest manifest = new Manifest(
                Manifest.VERSION,
                task.snapshot().schema(),
                task.snapshot().rename(),
                pipeline.steps(),
                vocabularies.features(),
                target.classes(),
                Manifest.RoundsServed.ALL,
                Provenance.trained(request.jobId(), task, result, "XGBoost " + Trainer.libraryVersion()));
        new ModelBundle(manifest, outputs.getFirst().trained().model().getBytes(UTF_8), fitting.vocabularies(pipeline))
                .write(storage, request.bundle());
        return new DriverRequest.Trained(
                result,
                task.heldOutDataset() == null ? null : heldOut(),
                fitting.save(task.snapshot().schema(), pipeline));
    }

    private Map<String, ValueCounts> count(
            List<Share> shares, Function<Share, List<Scan>> scans, List<String> columns, int limit) {
        return columns.isEmpty() || limit == 0
                ? Map.of()
                : CountWork.total(
                        stages,
                        shares.stream()
                                .map(share -> new CountWork.Input(scans.apply(share), columns, limit, device))
                                .toList());
    }

    private List<TrainWork.Output> train(List<Share> shares, List<Feature> features, Target target) {
        stages.report(JobEvent.phase("etl", 0.05));
        TrainingSetup setup =
                new TrainingSetup(features, target.params(), task.rounds(), task.earlyStoppingRounds(), device);
        try (Tracker tracker = stages.tracker(shares.size())) {
            String address = tracker == null ? null : tracker.address();
            List<TrainWork.Output> outputs = stages.run(
                    new TrainWork(),
                    shares.stream()
                            .map(share -> new TrainWork.Input(
                                    share,
                                    setup,
                                    target.label(),
                                    task.threshold(),
                                    requireNonNullElse(
                                            task.request().onMissingLabel(), TrainRequest.OnMissingLabel.FAIL),
                                    address,
                                    task.heldOutDataset() == null ? null : request.heldOutFolder(),
                                    checkpoint,
                                    request.checkpoints(),
                                    stages.times().checkpoint()))
                            .toList());
            if (outputs.stream().map(TrainWork.Output::modelHash).distinct().count() > 1) {
                throw new CoppiceException(ErrorCode.TRAINING_FAILED, "The workers ended with different models.");
            }
            return outputs;
        }
    }

    private TrainResult result(
            List<TrainWork.Output> outputs, List<Feature> features, Target target, double countSeconds) {
        TrainWork.Output first = outputs.getFirst();
        Trainer.Trained trained = first.trained();
        warnings.addAll(first.warnings());
        warnings.addAll(FeatureWarnings.leaks(features, trained.gains()));
        boolean validated = first.rows().validation() > 0;
        if (!validated) {
            warnings.add("No rows were held out, so the metrics are those of the training rows.");
        }
        return new TrainResult(
                task.request().model(),
                0,
                trained.device(),
                new TrainResult.Devices(device, trained.device(), null),
                workers,
                first.rows(),
                outputs.stream().map(TrainWork.Output::badRows).reduce(BadRows.NONE, BadRows::plus),
                Map.of(validated ? "validation" : "train", trained.metrics()),
                new TrainResult.Seconds(millis(countSeconds + first.etlSeconds()), millis(first.trainSeconds()), 0),
                features.stream().map(Feature::name).toList(),
                target.params(),
                trained.rounds(),
                task.earlyStoppingRounds() > 0 ? trained.rounds() - 1 : null,
                checkpoint == null ? null : checkpoint.rounds(),
                trained.externalMemory(),
                null,
                warnings);
    }

    private Snapshot heldOut() {
        return inspector.inspect(
                new DatasetRequest(List.of(), null, null, null), storage.list(request.heldOutFolder()));
    }

    private static double millis(double seconds) {
        return Math.round(seconds * 1000) / 1000.0;
    }
}
