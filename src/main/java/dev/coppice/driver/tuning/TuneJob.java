package dev.coppice.driver.tuning;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.coppice.driver.JobContext;
import dev.coppice.driver.cluster.Stages;
import dev.coppice.driver.cluster.WorkerAllocation;
import dev.coppice.driver.training.BundleWriter;
import dev.coppice.driver.training.TimeBudget;
import dev.coppice.driver.training.TrainingPreparation;
import dev.coppice.driver.transform.PipelineFitting;
import dev.coppice.executor.training.WorkerRows;
import dev.coppice.executor.training.WorkerTraining;
import dev.coppice.executor.tuning.TrialScore;
import dev.coppice.executor.tuning.TrialStore;
import dev.coppice.executor.tuning.TuneTask;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.Validation;
import dev.coppice.lib.pipeline.SideColumn;
import dev.coppice.lib.search.TrialSampler;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.xgboost.DefaultRecipe;
import dev.coppice.lib.xgboost.Tracker;
import dev.coppice.lib.xgboost.TrainingSetup;
import dev.coppice.messages.DriverRequest;
import dev.coppice.messages.JobEvent;
import dev.coppice.messages.training.RecipeRows;
import dev.coppice.messages.training.TrainPlan;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.messages.training.TrainResult;
import dev.coppice.messages.tuning.TunePlan;
import dev.coppice.messages.tuning.TuneResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@code tune} job on the driver: one preparation, one stage in which all trials run, and the winner stored as a model. */
public final class TuneJob {
    /** Beyond these, a tenth of the rows ranks trials well enough, and folds would take five times as long. */
    private static final int MAX_FOLD_ROWS = 20_000;

    private final DriverRequest.Train train;
    private final TunePlan tunePlan;
    private final JobContext context;
    private final TrialSampler sampler;
    private final Location trials;

    private TuneJob(DriverRequest.Tune request, JobContext context) {
        this.train = request.train();
        this.tunePlan = request.tunePlan();
        this.context = context;
        sampler = new TrialSampler(tunePlan.space(), tunePlan.trials(), tunePlan.seed());
        trials = train.checkpoints().child("trials");
    }

    public static TunePlan.Done run(DriverRequest.Tune request, JobContext context) {
        return new TuneJob(request, context).run();
    }

    private TunePlan.Done run() {
        Stages stages = context.stages();
        int together = train.trainPlan().workers();
        int offered = requireNonNullElseGet(tunePlan.workers(), stages::readyWorkers);
        WorkerAllocation allocation = stages.acquire(
                tunePlan.foldsIfSmall()
                        ? train.trainPlan().deviceForFolds()
                        : train.trainPlan().device(),
                together * Math.clamp(offered / together, 1, tunePlan.trials()));
        int teamSize = Math.min(together, allocation.workers());
        int teams = allocation.workers() / teamSize;

        TimeBudget budget = new TimeBudget(tunePlan.budgetSeconds());
        try (PipelineFitting fitting = new PipelineFitting(context, allocation, train.pipeline())) {
            TrainingPreparation preparation = TrainingPreparation.of(
                    withFoldGroups(train.trainPlan()), train.pipeline().start(), fitting, allocation, context);
            int folds = folds(preparation);
            SuccessiveHalving halving = new SuccessiveHalving(
                    tunePlan.trials(), train.trainPlan().rounds(), folds > 1 ? 1 : tunePlan.reduction());
            new TrialStore(context.storage(), trials).scores().forEach(halving::record);
            int resumed = halving.standings().size();
            stages.report(JobEvent.phase("etl", 0.05));
            TrialScheduler scheduler = new TrialScheduler(
                    halving,
                    trial -> trial(preparation, sampler.params(trial, halving::firstLoss)),
                    stages::report,
                    budget,
                    folds > 1);
            List<TuneTask.Output> outputs =
                    search(preparation, folds, teams, teamSize, scheduler).subList(0, teamSize);
            List<WorkerTraining.Output> winner = outputs.stream()
                    .map(output -> requireNonNull(output.winner()))
                    .toList();
            TrialScore best = halving.standings().getFirst();
            if (Double.isNaN(best.loss())) {
                throw invalidData(
                        "Cannot compare the trials: '%s' cannot be computed on these validation rows. Widen 'train.validation', or choose another 'metric'."
                                .formatted(best.last().getKey()));
            }
            DriverRequest.Trained trained = new BundleWriter(train, context, fitting, preparation).save(winner, null);
            return new TunePlan.Done(
                    trained,
                    result(halving, trained.result(), outputs.getFirst().untuned(), folds, teams * teamSize, resumed));
        }
    }

    /** Folds by group need each row's key. */
    private static TrainPlan withFoldGroups(TrainPlan plan) {
        Validation validation = plan.request().validation();
        return validation == null || validation.folds() == null || validation.groupBy() == null
                ? plan
                : plan.withSide(SideColumn.GROUP, validation.groupBy());
    }

    /** The number of folds that each trial is trained on, or 1. */
    private int folds(TrainingPreparation preparation) {
        TrainPlan plan = preparation.trainPlan();
        boolean small = tunePlan.foldsIfSmall()
                && plan.snapshot().rows() <= MAX_FOLD_ROWS
                && new DefaultRecipe(preparation.setup(), plan.snapshot().rows()).usesFolds();
        return Math.max(plan.request().folds(), small ? DefaultRecipe.FOLDS : 1);
    }

    private TrainingSetup trial(TrainingPreparation preparation, Map<String, Object> drawn) {
        Map<String, Object> params = ranked(
                settled(preparation, tunePlan.params(preparation.trainPlan().params(), drawn)));
        return preparation
                .setup()
                .with(
                        params,
                        params.get("trees") instanceof Integer trees
                                ? Objectives.forestRounds(trees)
                                : train.trainPlan().rounds());
    }

    private TuneTask.@Nullable Untuned untuned(TrainingPreparation preparation) {
        TunePlan.Default asked = tunePlan.untuned();
        if (asked == null) {
            return null;
        }
        Map<String, Object> params = settled(preparation, asked.params());
        List<String> metrics = Metrics.asked(ranked(preparation.setup().params()));
        return new TuneTask.Untuned(
                preparation.setup().with(params, asked.rounds()).stoppingAfter(asked.earlyStoppingRounds()),
                asked.recipe(),
                metrics.isEmpty() ? null : metrics.getLast());
    }

    /** Some parameters with what the rows have settled, such as the objective. */
    private static Map<String, Object> settled(TrainingPreparation preparation, Map<String, Object> own) {
        Map<String, Object> planned = preparation.trainPlan().params();
        Map<String, Object> shared = preparation.setup().params();
        Map<String, Object> params = new LinkedHashMap<>(own);
        params.keySet().removeIf(name -> planned.containsKey(name) && !shared.containsKey(name));
        shared.forEach((name, value) -> {
            if (!planned.containsKey(name)) {
                params.putIfAbsent(name, value);
            }
        });
        return params;
    }

    /** With the metric that ranks the trials last. */
    private static Map<String, Object> ranked(Map<String, Object> params) {
        Map<String, Object> all = new LinkedHashMap<>(params);
        if (Objectives.kind(params) == Objectives.Kind.BINARY) {
            all.putIfAbsent("eval_metric", "auc");
        }
        return all;
    }

    /** The workers' outputs, of which the first team's come first. */
    private List<TuneTask.Output> search(
            TrainingPreparation preparation, int folds, int teams, int teamSize, TrialScheduler scheduler) {

        TrainRequest request = train.trainPlan().request();
        RecipeRows allowed = train.trainPlan().allowedRows();
        // The default must be measured on the same rows as the trials.
        RecipeRows use = folds == 1 && allowed == RecipeRows.FREE ? RecipeRows.HELD_OUT : allowed;
        long seed = request.validation() == null
                ? 0
                : requireNonNullElse(request.validation().seed(), 0L);
        List<Tracker> trackers = new ArrayList<>();
        try {
            List<TuneTask.Input> inputs = new ArrayList<>();
            for (int team = 0; team < teams; team++) {
                Optional<Tracker> tracker = Optional.ofNullable(context.stages().tracker(teamSize));
                tracker.ifPresent(trackers::add);
                List<WorkerRows.Input> rows = preparation.rows(
                        preparation.setup(),
                        preparation.outputs(),
                        teamSize,
                        team == 0 ? train.heldOutFolder() : null,
                        train.checkpoints());
                for (int rank = 0; rank < teamSize; rank++) {
                    inputs.add(new TuneTask.Input(
                            rows.get(rank),
                            team,
                            rank,
                            tracker.map(Tracker::address).orElse(null),
                            trials,
                            folds,
                            seed,
                            use,
                            team == 0 ? untuned(preparation) : null));
                }
            }
            return context.stages()
                    .run(
                            new TuneTask(),
                            inputs,
                            question -> scheduler.answer(Json.read(question, TuneTask.Question.class)));
        } finally {
            trackers.forEach(Tracker::close);
        }
    }

    private TuneResult result(
            SuccessiveHalving halving,
            TrainResult best,
            TuneResult.@Nullable Untuned untuned,
            int folds,
            int workers,
            int resumed) {
        List<TrialScore> standings = halving.standings();
        List<TuneResult.Trial> leaderboard = new ArrayList<>();
        for (TrialScore score : standings) {
            Map<String, Double> metrics = Metrics.finite(score.metrics());
            boolean pruned = score.segment().rung() < halving.rungs().size() - 1;
            leaderboard.add(new TuneResult.Trial(
                    score.segment().trial(),
                    sampler.params(score.segment().trial(), halving::firstLoss),
                    score.rounds(),
                    metrics.get(score.last().getKey()),
                    metrics,
                    BundleWriter.millis(score.seconds()),
                    leaderboard.isEmpty()
                            ? TuneResult.TrialState.BEST
                            : pruned ? TuneResult.TrialState.PRUNED : TuneResult.TrialState.FINISHED));
        }
        String metric = standings.getFirst().last().getKey();
        List<String> warnings = new ArrayList<>(tunePlan.warnings());
        if (untuned != null && untuned.published()) {
            warnings.add("No trial beat 'train' as it stands, so that model became the version.");
        }
        return new TuneResult(
                best.model(),
                0,
                metric,
                Metrics.higherIsBetter(metric),
                halving.rungs(),
                leaderboard,
                best,
                untuned,
                folds > 1 ? folds : null,
                workers,
                resumed,
                warnings);
    }
}
