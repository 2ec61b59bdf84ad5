package dev.coppice.driver.training;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.WrittenDatasets;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.training.FeatureWarnings;
import dev.coppice.executor.training.TrainingProgress;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.lib.csv.TrainedReading;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.model.CrossValidation;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.OutputStage;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.lib.model.TrainedRows;
import dev.coppice.lib.pipeline.DroppedRows;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what the workers trained into a stored bundle and a result. */
public record BundleWriter(
        DriverRequest.Train request, JobContext context, PipelineFitting fitting, TrainingPreparation preparation) {
    /** {@code outputs} come from the workers that trained the model together, by rank. */
    public DriverRequest.Trained save(List<WorkerTraining.Output> outputs, @Nullable Integer resumedFromRound) {
        context.stages().report(JobEvent.phase("saving", TrainingProgress.END));
        return store(
                outputs,
                result(outputs, List.of(), resumedFromRound),
                preparation.trainPlan().heldOutDataset() == null
                        ? null
                        : WrittenDatasets.ofFiles(context, context.storage().list(request.heldOutFolder())));
    }

    /** The same after a cross-validation. {@code folds} has each one's first output. */
    DriverRequest.Trained save(
            List<WorkerTraining.Output> outputs, List<WorkerTraining.Output> folds, @Nullable Snapshot predictions) {
        context.stages().report(JobEvent.phase("saving", TrainingProgress.END));
        return store(outputs, result(outputs, folds, null), predictions);
    }

    private DriverRequest.Trained store(
            List<WorkerTraining.Output> outputs, TrainResult result, @Nullable Snapshot heldOut) {
        write(outputs, result, request.bundle());
        return new DriverRequest.Trained(
                result, heldOut, fitting.save(preparation.trainPlan().snapshot().schema(), preparation.pipeline()));
    }

    /** Writes a model that is not to become a version. */
    void write(List<WorkerTraining.Output> outputs, Location bundle) {
        write(outputs, result(outputs, List.of(), null), bundle);
    }

    private void write(List<WorkerTraining.Output> outputs, TrainResult result, Location bundle) {
        if (outputs.stream().map(WorkerTraining.Output::modelHash).distinct().count() > 1) {
            throw new CoppiceException(ErrorCode.TRAINING_FAILED, "The workers ended with different models.");
        }
        TrainPlan trainPlan = preparation.trainPlan();
        FittedPipeline pipeline = preparation.pipeline();
        Trainer.Outputs answers = outputs.getFirst().trained().outputs();
        String offset = trainPlan.sides().get(SideColumn.OFFSET);
        List<Feature> features = Stream.concat(
                        preparation.features().stream(),
                        Stream.ofNullable(offset).map(name -> new Feature(name, ColumnType.DOUBLE, null)))
                .toList();
        Manifest manifest = new Manifest(
                StoredFormat.MANIFEST.version(),
                trainPlan.snapshot().schema(),
                trainPlan.snapshot().rename(),
                pipeline.steps(),
                features,
                answers.classes(),
                Manifest.RoundsServed.ALL,
                provenance(trainPlan, result),
                TrainedReading.of(trainPlan.snapshot()).layouts(),
                trainedOn(result),
                offset != null,
                answers.intervals());
        new ModelBundle(manifest, outputs.getFirst().trained().model().getBytes(UTF_8), fitting.vocabularies(pipeline))
                .withBaseline(
                        outputs.stream().map(WorkerTraining.Output::sketch).toList())
                .write(context.storage(), bundle);
    }

    /** A model that is measured out of fold was trained on every row, whatever the plan held out. */
    private List<TrainedRows> trainedOn(TrainResult result) {
        List<TrainedRows> all = new ArrayList<>(preparation.trainedOn());
        if (result.recipe() != null && result.recipe().outOfFold()) {
            TrainedRows own = all.removeLast();
            all.add(new TrainedRows(own.dataset(), own.replaced(), new Holdout.None(), own.files()));
        }
        return all;
    }

    private Provenance provenance(TrainPlan trainPlan, TrainResult result) {
        Snapshot validation = trainPlan.validationSnapshot();
        Snapshot test = trainPlan.testSnapshot();
        return new Provenance(
                trainPlan.clusters() ? "Coppice" : "XGBoost " + Trainer.libraryVersion(),
                null,
                null,
                new Provenance.Training(
                        request.jobId(),
                        StoredRequest.of(trainPlan.request()),
                        Provenance.Data.of(trainPlan.snapshot()),
                        validation == null ? null : Provenance.Data.of(validation),
                        test == null ? null : Provenance.Data.of(test),
                        result.continuedFrom(),
                        result.device(),
                        result.workers(),
                        result.rows(),
                        result.params(),
                        result.rounds(),
                        result.recipe(),
                        result.crossValidation(),
                        result.calibration(),
                        result.metrics(),
                        result.classification(),
                        result.importance(),
                        result.clusterSizes()));
    }

    private TrainResult result(
            List<WorkerTraining.Output> outputs,
            List<WorkerTraining.Output> folds,
            @Nullable Integer resumedFromRound) {
        WorkerTraining.Output first = outputs.getFirst();
        Trainer.Trained trained = first.trained();
        List<Feature> features = preparation.features();
        List<String> warnings = new ArrayList<>(preparation.warnings());
        warnings.addAll(first.warnings());
        warnings.addAll(FeatureWarnings.leaks(trained.importance()));
        ParentVersion parent = preparation.trainPlan().parent();
        boolean clusters = preparation.trainPlan().clusters();
        if (trained.metrics().keySet().equals(Set.of("train")) && !clusters) {
            warnings.add("No rows were held out, so the metrics are those of the training rows.");
        }
        ReadReport report =
                outputs.stream().map(WorkerTraining.Output::report).reduce(ReadReport.NONE, ReadReport::plus);
        Plan plan = Plan.compile(
                preparation.trainPlan().snapshot().schema(),
                preparation.pipeline().steps(),
                new Holdout.None());
        return new TrainResult(
                preparation.trainPlan().request().model(),
                0,
                trained.device(),
                new TrainResult.Devices(preparation.device(), trained.device(), null),
                outputs.size(),
                first.rows(),
                DroppedRows.ifAny(plan.dropped(first.rows().read(), first.rows().kept(), report.dropped())),
                report.badRows(),
                report.textRowsIfAny(),
                trained.metrics(),
                trained.classification().isEmpty() ? null : trained.classification(),
                clusters ? null : trained.importance(),
                first.clusterSizes(),
                new TrainResult.Seconds(
                        millis(preparation.seconds()
                                + first.etlSeconds()
                                + folds.stream()
                                        .mapToDouble(WorkerTraining.Output::etlSeconds)
                                        .sum()),
                        millis(first.trainSeconds()
                                + folds.stream()
                                        .mapToDouble(WorkerTraining.Output::trainSeconds)
                                        .sum()),
                        0),
                features.stream().map(Feature::name).toList(),
                first.params(),
                trained.rounds(),
                first.recipe(),
                folds.isEmpty() ? null : crossValidation(folds),
                trained.outputs().calibration(),
                preparation.outputs().goal() == null
                        ? null
                        : OutputStage.threshold(trained.outputs().classes()),
                stoppedEarly(first) ? trained.rounds() - 1 : null,
                parent == null ? null : parent.reference(),
                resumedFromRound,
                trained.externalMemory(),
                null,
                null,
                warnings);
    }

    private static CrossValidation crossValidation(List<WorkerTraining.Output> folds) {
        return CrossValidation.of(folds.stream()
                .map(fold -> new CrossValidation.Fold(
                        fold.rows().train(),
                        fold.rows().validation(),
                        fold.trained().rounds(),
                        requireNonNull(fold.trained().metrics().get("validation"))))
                .toList());
    }

    private boolean stoppedEarly(WorkerTraining.Output output) {
        return preparation.trainPlan().earlyStoppingRounds() > 0
                || (output.recipe() != null
                        && output.recipe().members().getFirst().loss() != null);
    }

    public static double millis(double seconds) {
        return Math.round(seconds * 1000) / 1000.0;
    }
}
