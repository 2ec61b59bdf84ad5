package dev.coppice.driver.training;

import static java.util.Objects.requireNonNull;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.WrittenDatasets;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.training.FoldScoreTask;
import dev.coppice.executor.training.TrainTask;
import dev.coppice.executor.training.TrainingProgress;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.executor.transform.OutputShare;
import dev.coppice.executor.transform.PartFiles;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.pipeline.FittedPipeline;
import dev.coppice.lib.pipeline.Holdout;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.OutputSpec;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.PipelinePlan;
import dev.coppice.messages.training.RecipeRows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code train} job with {@code validation.folds}. Each fold is trained as a job of its own would be, from the fitting of its steps
 * on, so nothing that is learnt has seen the rows that measure it. The version is then trained on every row.
 */
final class CrossValidator {
    private final DriverRequest.Train request;
    private final JobContext context;
    private final WorkerAllocation allocation;
    private final TrainingPreparation whole;
    private final @Nullable RecipeRows recipe;
    private final List<WorkerTraining.Output> folds = new ArrayList<>();
    private final List<Location> margins = new ArrayList<>();
    private final List<PartFiles.Part> saved = new ArrayList<>();

    /** {@code whole} is for the model that is trained on every row. */
    CrossValidator(
            DriverRequest.Train request, JobContext context, WorkerAllocation allocation, TrainingPreparation whole) {
        this.request = request;
        this.context = context;
        this.allocation = allocation;
        this.whole = whole;
        recipe = whole.trainPlan().recipeRows();
    }

    /** {@code fitting} is that of the whole. */
    DriverRequest.Trained run(PipelineFitting fitting) {
        List<Holdout> holdouts =
                new HoldoutPlanner(whole.trainPlan(), whole.pipeline(), allocation, context).folds(whole.classCounts());
        // The phases within a fold would make the job's progress jump back.
        JobContext quiet =
                new JobContext(context.stages().quiet(), context.storage(), context.inspector(), context.splits());
        for (Holdout holdout : holdouts) {
            report("fold %d of %d".formatted(folds.size() + 1, holdouts.size()), holdouts.size());
            trainFold(holdout, fitting.readLookups(request.pipeline().start()), quiet);
        }
        report("training", holdouts.size());
        // Forward in time, the last fold is the most like the whole.
        List<WorkerTraining.Output> alike =
                holdouts.getFirst() instanceof Holdout.Period ? List.of(folds.getLast()) : folds;
        TrainingSetup setup = whole.setup();
        if (setup.earlyStoppingRounds() > 0) {
            setup = setup.with(
                            setup.params(),
                            mean(alike.stream().mapToInt(fold -> fold.trained().rounds())))
                    .stoppingAfter(0);
        }
        List<WorkerTraining.Output> outputs = new TrainingStage(request, quiet.stages(), allocation)
                .run(
                        whole.rows(setup, whole.outputs(), allocation.workers(), null, request.checkpoints()),
                        recipe == null ? null : new TrainTask.RecipeUse(RecipeRows.HELD_OUT, null, meanRecipe(alike)),
                        null,
                        null,
                        new TrainTask.OutOfFold(null, margins));
        return new BundleWriter(request, context, fitting, whole)
                .save(outputs, folds, saved.isEmpty() ? null : WrittenDatasets.ofParts(context, saved));
    }

    private void report(String phase, int count) {
        context.stages().report(JobEvent.phase(phase, TrainingProgress.at(folds.size() / (count + 1.0))));
    }

    private void trainFold(Holdout holdout, FittedPipeline start, JobContext quiet) {
        int number = folds.size() + 1;
        String name = "fold-%02d".formatted(number);
        Location folder = request.checkpoints().child(name);
        // An earlier attempt may have had other workers.
        context.storage().delete(folder);
        PipelinePlan pipeline = new PipelinePlan(
                start, Map.of(), request.pipeline().workFolder().child(name), null);
        try (PipelineFitting fitting = new PipelineFitting(quiet, allocation, pipeline)) {
            TrainingPreparation fold = whole.fold(holdout, pipeline.start(), fitting, allocation, quiet);
            OutputSpec plain =
                    OutputSpec.plain(fold.outputs().labels(), fold.outputs().classes());
            List<WorkerTraining.Output> outputs = new TrainingStage(request, quiet.stages(), allocation)
                    .run(
                            fold.rows(fold.setup(), plain, allocation.workers(), null, request.checkpoints()),
                            recipe == null ? null : new TrainTask.RecipeUse(recipe, null, null),
                            null,
                            null,
                            new TrainTask.OutOfFold(folder, List.of()));
            folds.add(outputs.getFirst().withoutModel());
            margins.add(folder);
            if (whole.trainPlan().heldOutDataset() != null) {
                Location bundle = folder.child("model.zip");
                new BundleWriter(request, quiet, fitting, fold).write(outputs, bundle);
                Snapshot snapshot = whole.trainPlan().snapshot();
                List<FoldScoreTask.Input> inputs = OutputShare.numbered(
                                context.splits().shares(snapshot, allocation.workers()),
                                request.heldOutFolder().child(name))
                        .stream()
                        .map(share ->
                                new FoldScoreTask.Input(snapshot, share, holdout, number, bundle, allocation.device()))
                        .toList();
                quiet.stages().run(new FoldScoreTask(), inputs).forEach(done -> saved.addAll(done.parts()));
            }
        }
    }

    /** The last fold's members, with their mean rounds and weights over the folds that tried the same ones. */
    private static ChosenRecipe meanRecipe(List<WorkerTraining.Output> folds) {
        ChosenRecipe last = requireNonNull(folds.getLast().recipe());
        Map<Map<String, Object>, List<ChosenRecipe.Member>> byParams = folds.stream()
                .map(fold -> requireNonNull(fold.recipe()))
                .filter(recipe -> params(recipe).equals(params(last)))
                .flatMap(recipe -> recipe.members().stream())
                .collect(Collectors.groupingBy(ChosenRecipe.Member::params, LinkedHashMap::new, Collectors.toList()));
        List<ChosenRecipe.Member> members = byParams.values().stream()
                .map(same -> new ChosenRecipe.Member(
                        same.getFirst().params(),
                        mean(same.stream().mapToInt(ChosenRecipe.Member::rounds)),
                        same.stream().mapToDouble(ChosenRecipe.Member::weight).sum() / same.size(),
                        null))
                .sorted(Comparator.comparingDouble(member -> -member.weight()))
                .toList();
        return new ChosenRecipe(last.folds(), true, members);
    }

    private static Set<Map<String, Object>> params(ChosenRecipe recipe) {
        return recipe.members().stream().map(ChosenRecipe.Member::params).collect(Collectors.toSet());
    }

    private static int mean(IntStream rounds) {
        return (int) Math.round(rounds.average().orElseThrow());
    }
}
