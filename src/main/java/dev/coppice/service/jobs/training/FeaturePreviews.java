package dev.coppice.service.jobs.training;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.keyed.LookupStep;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.preview.FeatureRun;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.service.catalog.PipelineCatalog;
import dev.coppice.service.datasets.DatasetPages;
import dev.coppice.service.jobs.PinnedInputs;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Tells which features a training request would get. The process for previews applies the rules that need rows. */
@Singleton
public final class FeaturePreviews {
    private final TrainHandler training;
    private final PipelineCatalog pipelines;
    private final DatasetPages pages;

    FeaturePreviews(TrainHandler training, PipelineCatalog pipelines, DatasetPages pages) {
        this.training = training;
        this.pipelines = pipelines;
        this.pages = pages;
    }

    public PlannedFeatures of(TrainRequest request, PinnedInputs inputs) {
        TrainPlanner planner = training.planner(request, inputs);
        TrainPlan trainPlan = planner.plan(request);
        List<Step> steps = planner.steps(trainPlan);
        if (trainPlan.parent() != null) {
            return PlannedFeatures.of(
                    trainPlan, steps, new FeatureRun(trainPlan.features(), trainPlan.warnings(), true));
        }
        List<Location> archives = request.pipeline() == null
                ? List.of()
                : List.of(pipelines.get(request.pipeline()).pipeline().archive());
        Map<String, Snapshot> lookups =
                LookupStep.datasets(request.steps()).stream().collect(Collectors.toMap(name -> name, inputs::dataset));
        return pages.inTurn(
                new DriverRequest.PreviewFeatures(trainPlan, new FittedPipeline(steps, archives), lookups),
                run -> PlannedFeatures.of(trainPlan, steps, run));
    }
}
