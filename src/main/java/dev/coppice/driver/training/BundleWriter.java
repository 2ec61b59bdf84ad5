package dev.coppice.driver.training;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.lib.model.TrainedRows;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what the workers trained into a stored bundle and a result. */
public record BundleWriter(
        DriverRequest.Train request, JobContext context, PipelineFitting fitting, TrainingPreparation preparation) {
    /** {@code outputs} come from the workers that trained the model together, by rank. */
    public DriverRequest.Trained save(List<WorkerTraining.Output> outputs, @Nullable Integer resumedFromRound) {
        if (outputs.stream().map(WorkerTraining.Output::modelHash).distinct().count() > 1) {
            throw new CoppiceException(ErrorCode.TRAINING_FAILED, "The workers ended with different models.");
        }
        context.stages().report(JobEvent.phase("saving", TrainingProgress.END));
        TrainPlan trainPlan = preparation.trainPlan();
        FittedPipeline pipeline = preparation.pipeline();
        TrainResult result = result(outputs, resumedFromRound);
        Manifest manifest = new Manifest(
                StoredFormat.MANIFEST.version(),
                trainPlan.snapshot().schema(),
                trainPlan.snapshot().rename(),
                pipeline.steps(),
                preparation.features(),
                preparation.target().classes(),
                Manifest.RoundsServed.ALL,
                provenance(trainPlan, result),
                TrainedReading.of(trainPlan.snapshot()).layouts(),
                trainedOn(result));
        new ModelBundle(manifest, outputs.getFirst().trained().model().getBytes(UTF_8), fitting.vocabularies(pipeline))
                .withBaseline(
                        outputs.stream().map(WorkerTraining.Output::sketch).toList())
                .write(context.storage(), request.bundle());
        return new DriverRequest.Trained(
                result,
                trainPlan.heldOutDataset() == null
                        ? null
                        : WrittenDatasets.ofFiles(context, context.storage().list(request.heldOutFolder())),
                fitting.save(trainPlan.snapshot().schema(), pipeline));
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
                        result.metrics(),
                        result.classification(),
                        result.importance(),
                        result.clusterSizes()));
    }

    private TrainResult result(List<WorkerTraining.Output> outputs, @Nullable Integer resumedFromRound) {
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
        return new TrainResult(
                preparation.trainPlan().request().model(),
                0,
                trained.device(),
                new TrainResult.Devices(preparation.device(), trained.device(), null),
                outputs.size(),
                first.rows(),
                report.badRows(),
                report.textRowsIfAny(),
                trained.metrics(),
                trained.classification().isEmpty() ? null : trained.classification(),
                clusters ? null : trained.importance(),
                first.clusterSizes(),
                new TrainResult.Seconds(
                        millis(preparation.seconds() + first.etlSeconds()), millis(first.trainSeconds()), 0),
                features.stream().map(Feature::name).toList(),
                first.params(),
                trained.rounds(),
                first.recipe(),
                stoppedEarly(first) ? trained.rounds() - 1 : null,
                parent == null ? null : parent.reference(),
                resumedFromRound,
                trained.externalMemory(),
                null,
                null,
                warnings);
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
