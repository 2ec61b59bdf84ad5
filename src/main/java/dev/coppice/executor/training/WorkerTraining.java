package dev.coppice.executor.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.executor.TaskContext;
import dev.coppice.lib.cuda.Gpu;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.drift.ColumnSketch;
import dev.coppice.lib.drift.PredictionKind;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.Rounds;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Importance;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Plan;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.xgboost.BinnedRows;
import dev.coppice.lib.xgboost.Blend;
import dev.coppice.lib.xgboost.Checkpoint;
import dev.coppice.lib.xgboost.Collective;
import dev.coppice.lib.xgboost.Folds;
import dev.coppice.lib.xgboost.MemoryBudget;
import dev.coppice.lib.xgboost.ModelFinishing;
import dev.coppice.lib.xgboost.OutputSpec;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.Trainer;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.training.ParentVersion;
import dev.coppice.messages.training.RecipeRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's rows, prepared and binned once, and the models that it trains on them with the other workers. All of them
 * make the same calls. Closing it frees the rows.
 */
public final class WorkerTraining implements AutoCloseable {
    /** The counts and the metrics are those of the whole job; the bad rows and the sketch are this worker's. */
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
            double trainSeconds) {
        /** Only the first worker sends its model. */
        public Output forDriver(int rank) {
            return rank == 0 ? this : withoutModel();
        }

        public Output withoutModel() {
            return with(trained.withoutModel(), recipe);
        }

        Output withRecipe(ChosenRecipe chosen) {
            return with(trained, chosen);
        }

        private Output with(Trainer.Trained model, @Nullable ChosenRecipe chosen) {
            return new Output(
                    model,
                    clusterSizes,
                    params,
                    chosen,
                    modelHash,
                    rows,
                    report,
                    sketch,
                    warnings,
                    etlSeconds,
                    trainSeconds);
        }
    }

    private final long start = System.nanoTime();
    private final WorkerRows.Input input;
    private final TaskContext context;
    private final Collective workers;
    private final int threads;
    private final WorkerRows rows;
    private final Provenance.Rows counts;
    private final long prepared;
    private final List<String> sideWarnings;
    private OutputSpec outputs;
    private @Nullable BinnedRows binned;

    /** From the models of a cross-validation's folds, for a model that is then trained on every row. */
    private @Nullable List<Predicted> outOfFold;

    /** Runs the ETL. */
    public WorkerTraining(WorkerRows.Input input, TaskContext context, Collective workers) {
        this.input = input;
        this.context = context;
        this.workers = workers;
        outputs = input.outputs();
        threads = context.share().threads();
        rows = new WorkerRows(input, context);
        try {
            workers.together(rows::prepare);
            counts = rows.count(workers);
            sideWarnings = SideColumnChecks.check(input.label(), rows.parts(counts), input.setup(), workers);
            if (input.setup().kind() == Objectives.Kind.RANKING) {
                rows.regroup(counts, workers);
            }
        } catch (RuntimeException | Error e) {
            rows.close();
            throw e;
        }
        prepared = System.nanoTime();
    }

    /** Bins the rows for a setup, unless they are binned. They then serve any other that has its {@code max_bin}. */
    public BinnedRows bin(TrainingSetup setup) {
        if (binned == null) {
            binned = new BinnedRows(
                    rows.train(),
                    counts.validation() == 0 ? null : rows.validation(),
                    rows.ownRows(),
                    setup,
                    budget(),
                    workers);
            ParentVersion parent = input.parent();
            if (parent != null) {
                binned.continueFrom(
                        ModelBundle.read(context.storage(), parent.bundle()).predictor(), parent.rounds(), setup);
            }
        }
        return binned;
    }

    /** On either device the prepared rows may hold the other half of the budget. */
    private MemoryBudget budget() {
        FrameSettings share = context.share();
        long budget = input.setup().device() == Device.CUDA
                ? (long) (Gpu.get().totalBytes() * share.gpuMemoryShare())
                : share.memoryBytes();
        return new MemoryBudget(share.threads(), budget / 2, share.scratchDir());
    }

    /** The training rows dealt into so many folds, or for 1 as they are. The caller closes them. */
    public Folds folds(TrainingSetup setup, int count, long seed, RecipeRows use) {
        Blocks validation = counts.validation() > 0 ? rows.validation() : Blocks.of(0, rows.train()::open);
        if (count == 1) {
            return new Folds(bin(setup), validation, setup.device(), workers);
        }
        List<Blocks> dealt = use == RecipeRows.FREE ? List.of(rows.train(), validation) : List.of(rows.train());
        boolean stopsOnValidation =
                (use == RecipeRows.STRUCTURED || use == RecipeRows.ENCODED_BY_LABEL) && counts.validation() > 0;
        return new Folds(
                new Folds.Deal(dealt, count, seed, stopsOnValidation ? validation : null), setup, budget(), workers);
    }

    /** Boosts up to the setup's rounds and measures nothing more, so that a later call can go on from there. */
    public Checkpoint advance(TrainingSetup setup, @Nullable Checkpoint resume, Trainer.Listener listener) {
        return new Trainer(setup, outputs, workers, listener).advance(bin(setup), resume);
    }

    /** Boosts whatever rounds are left, and measures the model. */
    public Output finish(TrainingSetup setup, @Nullable Checkpoint resume, Trainer.Listener listener) {
        BaselineRecorder baseline = baseline();
        Trainer.Trained trained = new Trainer(setup, outputs, workers, listener)
                .train(bin(setup), judged(counts, outOfFold, baseline), resume);
        return output(trained, counts, baseline, setup.params(), listener);
    }

    /** Merges and measures a blend that was trained on {@link #folds}. */
    public Output finish(Blend blend, Folds folds, RecipeRows use, Trainer.Listener listener) {
        boolean folded = folds.count() > 1;
        Provenance.Rows used = folded && use == RecipeRows.FREE
                ? new Provenance.Rows(
                        counts.read(),
                        counts.kept(),
                        counts.train() + counts.validation(),
                        0,
                        counts.test(),
                        counts.missingLabel())
                : counts;
        boolean measuredOnFolds = folded && used.validation() == 0 && use != RecipeRows.ENCODED_BY_LABEL;
        List<Predicted> unseen = outOfFold == null && measuredOnFolds ? blend.checked() : outOfFold;
        BaselineRecorder baseline = baseline();
        TrainingSetup setup = blend.heaviest().setup();
        Trainer.Trained trained = new ModelFinishing(setup, outputs, judged(used, unseen, baseline), workers, listener)
                .finish(blend, threads, folds.external());
        return output(trained, used, baseline, setup.params(), listener).withRecipe(blend.recipe(unseen != null));
    }

    /** Has every later model finished and measured on these margins, in place of validation rows. */
    void measureOn(List<Predicted> margins) {
        outOfFold = margins;
    }

    /** Has every later model measured by this metric too. */
    public void alsoMeasure(String metric) {
        outputs = outputs.measuring(List.of(metric));
    }

    List<Predicted> validationMargins(Output output) {
        return ModelFinishing.margins(output.trained(), input.setup(), threads, rows.validation());
    }

    /** The rows that the default recipe may learn from. */
    long rowsFor(RecipeRows use) {
        return counts.train() + (use == RecipeRows.FREE ? counts.validation() : 0);
    }

    boolean isValidated() {
        return counts.validation() > 0;
    }

    private ModelFinishing.Rows judged(
            Provenance.Rows used, @Nullable List<Predicted> unseen, BaselineRecorder baseline) {
        Map<String, Blocks> parts = rows.parts(used);
        if (used.validation() > 0 || unseen != null) {
            parts.remove("train");
        }
        return new ModelFinishing.Rows(parts, unseen, (part, predicted) -> {
            if (!part.equals("test")) {
                baseline.predicted(predicted.values(), predicted.rows());
            }
        });
    }

    private BaselineRecorder baseline() {
        return new BaselineRecorder(
                input.setup().kind() == Objectives.Kind.MULTICLASS ? PredictionKind.CLASS : PredictionKind.NUMBER);
    }

    private Output output(
            Trainer.Trained boosted,
            Provenance.Rows used,
            BaselineRecorder baseline,
            Map<String, Object> params,
            Trainer.Listener listener) {
        TrainingSetup setup = input.setup();
        Trainer.Trained trained = boosted.withImportance(importanceWithShap(boosted, setup, listener));
        List<String> warnings = new ArrayList<>(sideWarnings);
        warnings.addAll(Metrics.lacking(params, trained.metrics()));
        warnings.addAll(FeatureWarnings.ids(setup.features(), rows.train(), setup.device()));
        return new Output(
                trained,
                null,
                params,
                null,
                hash(trained),
                used,
                rows.report(),
                asServed(sketch(baseline, rows.train()), baseline),
                warnings,
                (prepared - start) / 1e9,
                (System.nanoTime() - prepared) / 1e9);
    }

    private Sketch sketch(BaselineRecorder baseline, Blocks blocks) {
        TrainingSetup setup = input.setup();
        return setup.lanes().contains(SideColumn.OFFSET)
                ? baseline.finishWithOffsets(blocks, setup.features().size(), setup.device())
                : baseline.finish(blocks, setup.features().size(), setup.device());
    }

    /**
     * What is learnt by key looks different in the rows that it was learnt from, so its baseline is that of the validation
     * rows. Without any, a feature that is given out of fold has none.
     */
    private Sketch asServed(Sketch train, BaselineRecorder baseline) {
        Plan plan = input.share().train().compile();
        List<String> names = Stream.concat(
                        input.setup().features().stream().map(Feature::name),
                        Stream.ofNullable(input.label().sides().get(SideColumn.OFFSET)))
                .toList();
        if (names.stream().noneMatch(plan::isLearntByKey)) {
            return train;
        }
        Sketch validation = isValidated() ? sketch(baseline, rows.validation()) : null;
        List<ColumnSketch> features = new ArrayList<>(train.features());
        for (int i = 0; i < features.size(); i++) {
            if (validation != null && plan.isLearntByKey(names.get(i))) {
                features.set(i, validation.features().get(i));
            } else if (plan.isOutOfFold(names.get(i))) {
                features.set(i, ColumnSketch.of(List.of()));
            }
        }
        return new Sketch(features, train.kind(), train.prediction());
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
            if (binned != null) {
                binned.close();
            }
        }
    }
}
