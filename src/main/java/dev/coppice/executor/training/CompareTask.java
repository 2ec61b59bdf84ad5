package dev.coppice.executor.training;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.executor.Task;
import dev.coppice.executor.TaskContext;
import dev.coppice.executor.scoring.ModelScorer;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.frame.FrameExecutor;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.ModelInputs;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.pipeline.Label;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Scores;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.training.TrainPlan;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Scores a worker's share of a job's validation rows with two models, each through its own pipeline. */
public record CompareTask() implements Task<CompareTask.Input, CompareTask.Output> {

    public record Input(DriverRequest.Compare request, List<Part> parts, Device device) {}

    /** Splits whose rows are chosen alike. */
    public record Part(Holdout holdout, List<Split> splits) {}

    public record Output(Scores.Sums fresh, Scores.Sums present) {}

    private static Snapshot judgedOn(TrainPlan trainPlan) {
        return requireNonNullElse(trainPlan.validationSnapshot(), trainPlan.snapshot());
    }

    @Override
    public Output run(Input input, TaskContext context) {
        DriverRequest.Compare request = input.request();
        TrainPlan trainPlan = request.trainPlan();
        Model fresh = new Model(ModelBundle.read(context.storage(), request.fresh()));
        Manifest manifest = fresh.manifest();

        Classes classes = manifest.classes();
        Label label = trainPlan.label(classes == null ? null : classes.byCode()).without(SideColumn.OFFSET);
        Map<String, Object> params =
                requireNonNull(manifest.provenance().training()).params();
        try (FrameExecutor executor = context.executor(input.device())) {
            Function<Model, Scores.Sums> score = model -> {
                Measure measure = Measure.of(params, model.outputStage().threshold(), List.of())
                        .only(List.of(request.metric()));
                ModelInputs.Binding bound = model.inputs().bind(judgedOn(trainPlan), label);
                try (ModelScorer scorer = new ModelScorer(model, bound.recipe(), measure, input.device())) {
                    for (Part part : input.parts()) {
                        executor.scoreHeldOut(
                                new Scan(
                                        bound.snapshot(),
                                        part.splits(),
                                        manifest.steps(),
                                        part.holdout(),
                                        List.of(request.fresh(), request.present())),
                                scorer);
                    }
                    return scorer.sums();
                }
            };
            return new Output(
                    score.apply(fresh), score.apply(new Model(ModelBundle.read(context.storage(), request.present()))));
        }
    }
}
