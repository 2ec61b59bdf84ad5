package dev.coppice.driver.training;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.table.Column;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.preview.FeatureRun;
import dev.coppice.messages.training.TrainPlan;
import java.util.stream.Stream;

/** Chooses a job's features without training, by the code with which {@link TrainingPreparation} does. */
public final class FeaturePreview {
    private final TrainPlan trainPlan;

    /** Ids are told by the dataset's own first rows, so {@code inspector} is that of its storage. */
    public FeaturePreview(DriverRequest.PreviewFeatures request, DatasetInspector inspector) {
        trainPlan = IdColumns.leaveOut(request.trainPlan(), request.steps().steps(), inspector);
    }

    /** Fits the steps and counts the categories on a sample, which is in the storage of {@code context}. */
    public FeatureRun on(Snapshot sample, boolean whole, PipelinePlan steps, JobContext context) {
        TrainPlan sampled = trainPlan.onlyOn(sample);
        WorkerAllocation allocation = context.stages().acquire(sampled.device(), 1);
        try (PipelineFitting fitting = new PipelineFitting(context, allocation, steps)) {
            FittedPipeline pipeline = TrainingPreparation.fit(sampled, steps.start(), fitting);
            FeatureCategories found = TrainingPreparation.categories(
                    TrainingPreparation.withEveryClassColumn(sampled, pipeline), pipeline, allocation, context);
            return new FeatureRun(
                    found.features().stream()
                            .map(feature -> new Column(feature.name(), feature.type()))
                            .toList(),
                    Stream.concat(trainPlan.warnings().stream(), found.warnings().stream())
                            .toList(),
                    whole);
        }
    }

    /** What is known if the sample fails, which the job need not. */
    public FeatureRun withoutSample(String failure) {
        return new FeatureRun(
                trainPlan.features(),
                Stream.concat(trainPlan.warnings().stream(), Stream.of("In the sample: " + failure))
                        .toList(),
                false);
    }
}
