package dev.coppice.executor.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.xgboost.BinnedRows;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.FoldTrainer;
import dev.coppice.lib.xgboost.MemoryBudget;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.RecipeRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One worker's rows, prepared and binned once, and the models that it trains on them with the other workers. All of them
 * make the same calls. Closing it frees the rows.
 */
public final class WorkerTraining implements AutoCloseable {
    /** The counts and the metrics are those of the whole job; the bad rows and the sketch are this worker's. Only the first sends its model. */
    public record Output(
            Trainer.Trained trained,
            @Nullable List<Long> clusterSizes,
            Map<String, Object> params,
            @Nullable ChosenRecipe recipe,
            String modelHash,
            Provenance.Rows rows,
            ReadReport report,
            Sketch sketch,
            List<String> warnings,
            double etlSeconds,
            double trainSeconds) {}

    private final long start = System.nanoTime();
    private final WorkerRows.Input input;
    private final Collective workers;
    private final int threads;
    private final WorkerRows rows;
    private final Provenance.Rows counts;
    private final long prepared;
    private final BinnedRows binned;
    private final MemoryBudget budget;
    private final List<String> weightWarnings;

    /** What the rows were binned for. */
    private final TrainingSetup binnedFor;

    /** {@code whenPrepared} runs after the ETL, and before the rows are binned. */
    public WorkerTraining(WorkerRows.Input input, TaskContext context, Collective workers, Runnable whenPrepared) {
        this(input, context, workers, _ -> {
            whenPrepared.run();
            return input.setup();
        });
    }

    /** {@code settle} runs after the ETL. From the job's counts, it gives the setup that the rows are binned for. */
    WorkerTraining(
            WorkerRows.Input input,
            TaskContext context,
            Collective workers,
            Function<Provenance.Rows, TrainingSetup> settle) {
        this.input = input;
        this.workers = workers;
        threads = context.share().threads();
        rows = new WorkerRows(input, context);
        try {
            workers.together(rows::prepare);
            counts = rows.count(workers);
            weightWarnings = WeightChecks.check(input.label(), rows.parts(counts), input.setup(), workers);
            prepared = System.nanoTime();
            binnedFor = settle.apply(counts);
            budget = budget(input.setup().device(), context);
            binned = new BinnedRows(
                    rows.train(),
                    counts.validation() == 0 ? null : rows.validation(),
                    rows.ownRows(),
                    binnedFor,
                    budget,
                    workers);
        } catch (RuntimeException | Error e) {
            rows.close();
            throw e;
        }
        ParentVersion parent = input.parent();
        if (parent != null) {
            try {
                binned.continueFrom(
                        ModelBundle.read(context.storage(), parent.bundle()).predictor(),
                        parent.rounds(),
                        input.setup());
            } catch (RuntimeException | Error e) {
                close();
                throw e;
            }
        }
    }

    /** On either device the prepared rows may hold the other half of the budget. */
    private static MemoryBudget budget(Device device, TaskContext context) {
        FrameSettings share = context.share();
        long budget =
                device == Device.CUDA ? (long) (Gpu.get().totalBytes() * share.gpuMemoryShare()) : share.memoryBytes();
        return new MemoryBudget(share.threads(), budget / 2, share.scratchDir());
    }

    /** Boosts up to the setup's rounds and measures nothing more, so that a later call can go on from there. */
    public Checkpoint advance(TrainingSetup setup, @Nullable Checkpoint resume, Trainer.Listener listener) {
        return new Trainer(setup, input.classes(), workers, listener).advance(binned, resume);
    }

    /** Boosts whatever rounds are left, and measures the model. */
    public Output finish(TrainingSetup setup, @Nullable Checkpoint resume, Trainer.Listener listener) {
        BaselineRecorder baseline = baseline();
        return output(boost(setup, resume, listener, baseline), null, counts, baseline, setup.params(), listener);
    }

    /** Trains the default recipe's single model, which is the one that the rows were binned for. */
    Output finishSingle(@Nullable Checkpoint resume, Trainer.Listener listener) {
        BaselineRecorder baseline = baseline();
        Trainer.Trained trained = boost(binnedFor, resume, listener, baseline);
        Double loss = binnedFor.earlyStoppingRounds() == 0
                ? null
                : trained.metrics()
                        .getOrDefault("validation", Map.of())
                        .get(Metrics.usual(binnedFor.kind()).getFirst());
        ChosenRecipe recipe = new ChosenRecipe(
                1, false, List.of(new ChosenRecipe.Member(binnedFor.params(), trained.rounds(), 1, loss)));
        return output(trained, recipe, counts, baseline, binnedFor.params(), listener);
    }

    /** Trains the default recipe's mean over folds. */
    Output finishFolds(List<TrainingSetup> candidates, RecipeRows use, Trainer.Listener listener) {
        Map<String, Blocks> judged = rows.parts(counts);
        List<Blocks> dealt = new ArrayList<>(List.of(judged.remove("train")));
        Provenance.Rows used = counts;
        if (use == RecipeRows.FREE && counts.validation() > 0) {
            dealt.add(judged.remove("validation"));
            used = new Provenance.Rows(
                    counts.read(),
                    counts.kept(),
                    counts.train() + counts.validation(),
                    0,
                    counts.test(),
                    counts.missingLabel());
        }
        BaselineRecorder baseline = baseline();
        FoldTrainer.Result result = new FoldTrainer(candidates, input.classes(), workers, listener)
                .train(
                        new FoldTrainer.Rows(
                                dealt, use == RecipeRows.STRUCTURED ? judged.get("validation") : null, judged),
                        budget,
                        watcher(baseline));
        return output(
                result.trained(),
                result.recipe(),
                used,
                baseline,
                result.recipe().members().getFirst().params(),
                listener);
    }

    Provenance.Rows counts() {
        return counts;
    }

    private Trainer.Trained boost(
            TrainingSetup setup, @Nullable Checkpoint resume, Trainer.Listener listener, BaselineRecorder baseline) {
        Map<String, Blocks> judged = rows.parts(counts);
        if (counts.validation() > 0) {
            judged.remove("train");
        }
        return new Trainer(setup, input.classes(), workers, listener).train(binned, judged, resume, watcher(baseline));
    }

    private BaselineRecorder baseline() {
        Classes classes = input.classes();
        return new BaselineRecorder(
                classes != null && classes.outputs() > 1 ? PredictionKind.CLASS : PredictionKind.NUMBER);
    }

    private static BiConsumer<String, Predicted> watcher(BaselineRecorder baseline) {
        return (part, predicted) -> {
            if (!part.equals("test")) {
                baseline.predicted(predicted.values(), predicted.labels().length);
            }
        };
    }

    private Output output(
            Trainer.Trained boosted,
            @Nullable ChosenRecipe recipe,
            Provenance.Rows used,
            BaselineRecorder baseline,
            Map<String, Object> params,
            Trainer.Listener listener) {
        TrainingSetup setup = input.setup();
        Trainer.Trained trained = boosted.withImportance(importanceWithShap(boosted, setup, listener));
        List<String> warnings = new ArrayList<>(weightWarnings);
        warnings.addAll(Metrics.lacking(params, trained.metrics()));
        warnings.addAll(FeatureWarnings.ids(setup.features(), rows.train(), setup.device()));
        return new Output(
                workers.rank() == 0 ? trained : trained.withoutModel(),
                null,
                params,
                recipe,
                hash(trained),
                used,
                rows.report(),
                baseline.finish(rows.train(), setup.features().size(), setup.device()),
                warnings,
                (prepared - start) / 1e9,
                (System.nanoTime() - prepared) / 1e9);
    }

    private List<Importance> importanceWithShap(
            Trainer.Trained trained, TrainingSetup setup, Trainer.Listener listener) {
        List<String> names = setup.features().stream().map(Feature::name).toList();
        long first = workers.sumBefore(rows.ownTrainingRows());
        List<double[]> sums = new ArrayList<>();
        workers.together(() -> {
            ShapImportance shap =
                    new ShapImportance(ForestReader.readTrees(trained.model().getBytes(UTF_8), Rounds.ALL));
            long[] places = RowSample.places(counts.train(), shap.sampleSize(counts.train()));
            RowSample sample = new RowSample(places, first, rows.train(), names.size(), setup.device());
            sums.add(shap.sums(sample, threads, listener::throwIfCancelled));
        });
        return ShapImportance.withMeans(trained.importance(), names, workers.sum(sums.getFirst()));
    }

    static String hash(Trainer.Trained trained) {
        return UUID.nameUUIDFromBytes(trained.model().getBytes(UTF_8)).toString();
    }

    public Blocks trainingRows() {
        return rows.train();
    }

    @Override
    public void close() {
        try (rows) {
            binned.close();
        }
    }
}
