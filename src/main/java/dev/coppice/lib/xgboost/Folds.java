package dev.coppice.lib.xgboost;

import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Metrics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table's folds as XGBoost's matrices, and the boosting of one model on each. Every worker makes the same calls. */
public final class Folds implements AutoCloseable {
    /** A mean of models overfits later than any one of them, so it keeps this many times their best number of rounds. */
    private static final double MORE_ROUNDS = 1.15;

    private final List<BinnedRows> binned = new ArrayList<>();

    /** For each fold, the rows that its model is checked on. */
    private final List<Blocks> checks = new ArrayList<>();

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final Collective workers;
    private final FoldThreads threads;

    /**
     * The rows to deal into folds.
     *
     * @param checkOn the rows to check every model on. If it is null, each is checked on the fold that it leaves out
     */
    public record Deal(
            List<Blocks> rows,
            int folds,
            long seed,
            @Nullable Blocks checkOn) {}

    /**
     * One set of parameters, trained on every fold.
     *
     * @param metrics the means over the folds of what XGBoost measured in the best round
     * @param models in XGBoost's JSON form
     * @param checked the margins of each block of each fold's check rows, in order
     */
    public record Fitted(
            TrainingSetup setup,
            int rounds,
            Map<String, Double> metrics,
            List<byte[]> models,
            List<Predicted> checked) {
        /** Lower is better, and NaN if nothing was measured. */
        double loss() {
            return EarlyStopping.loss(metrics);
        }

        long bytes() {
            return models.stream().mapToLong(model -> model.length).sum();
        }
    }

    public Folds(Deal deal, TrainingSetup setup, MemoryBudget budget, Collective workers) {
        this.workers = workers;
        try {
            FoldRows rows = new FoldRows(deal, setup, budget.scratchDir(), workers);
            releases.push(rows::close);
            threads = new FoldThreads(
                    deal.folds(),
                    (long) rows.rows() * setup.features().size(),
                    budget.threads(),
                    setup.device(),
                    workers);
            releases.push(threads::close);
            MemoryBudget each =
                    new MemoryBudget(threads.threadsEach(), budget.matrixBytes() / deal.folds(), budget.scratchDir());
            for (int fold = 0; fold < deal.folds(); fold++) {
                int left = fold;
                checks.add(deal.checkOn() == null ? rows.select(other -> other == left) : deal.checkOn());
                BinnedRows matrices = new BinnedRows(
                        rows.select(other -> other != left), checks.getLast(), rows.rows(), setup, each, workers);
                releases.push(matrices::close);
                binned.add(matrices);
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** A table that is not folded: one model, checked on the rows' own validation part. They stay the caller's to close. */
    public Folds(BinnedRows rows, Blocks validation, Device device, Collective workers) {
        this.workers = workers;
        threads = new FoldThreads(1, 0, 1, device, workers);
        binned.add(rows);
        checks.add(validation);
    }

    public int count() {
        return binned.size();
    }

    public boolean external() {
        return binned.getFirst().external();
    }

    /** Boosts the folds in step, until their mean loss stops falling. One fold's own best round would be noisy, and would flatter it. */
    public Fitted fit(TrainingSetup setup, Trainer.Listener listener) {
        List<Booster> boosters = new ArrayList<>();
        try {
            for (int fold = 0; fold < count(); fold++) {
                Map<String, Object> params = new LinkedHashMap<>(setup.params());
                params.put("seed", ((Number) params.getOrDefault("seed", 0)).longValue() + fold);
                boosters.add(binned.get(fold).booster(setup.with(params, setup.rounds()), null));
            }
            var _ = threads.map(fold -> {
                boosters.get(fold).requireDevice();
                return fold;
            });
            EarlyStopping stopping = new EarlyStopping(setup.earlyStoppingRounds(), Checkpoint.Best.NONE);
            int round = 0;
            for (;
                    round < setup.rounds()
                            && stopping.proceedsAfter(round - 1)
                            && (round == 0 || !listener.isOutOfTime());
                    round++) {
                workers.together(listener::throwIfCancelled);
                Map<String, Double> metrics = round(boosters, round);
                listener.roundEnded(round, Metrics.finite(metrics));
                stopping.record(round, metrics);
            }
            int best = stopping.best().round() + 1;
            int rounds = count() == 1 ? best : Math.min(round, (int) (MORE_ROUNDS * best));
            return cut(setup, boosters, rounds, stopping.best().metrics());
        } finally {
            boosters.forEach(Booster::close);
        }
    }

    /** The metrics' means over the folds that have them. A fold has none if its rows have no weight. */
    private Map<String, Double> round(List<Booster> boosters, int round) {
        Map<String, DoubleSummaryStatistics> byName = new LinkedHashMap<>();
        for (Map<String, Double> metrics :
                threads.map(fold -> new TreeGrowth.Boosting(boosters.get(fold).setup(), binned.get(fold))
                        .round(boosters.get(fold), round))) {
            metrics.forEach((name, value) -> {
                DoubleSummaryStatistics values = byName.computeIfAbsent(name, _ -> new DoubleSummaryStatistics());
                if (Double.isFinite(value)) {
                    values.accept(value);
                }
            });
        }
        Map<String, Double> means = new LinkedHashMap<>();
        byName.forEach((name, values) -> means.put(name, values.getSum() / values.getCount()));
        return means;
    }

    private Fitted cut(TrainingSetup setup, List<Booster> boosters, int rounds, Map<String, Double> metrics) {
        List<byte[]> models = new ArrayList<>();
        List<Predicted> checked = new ArrayList<>();
        workers.together(() -> threads.map(fold -> {
                    try (Booster model = boosters.get(fold).firstRounds(rounds)) {
                        return Map.entry(model.margins(checks.get(fold)), model.bytes("json"));
                    }
                })
                .forEach(fold -> {
                    checked.addAll(fold.getKey());
                    models.add(fold.getValue());
                }));
        return new Fitted(setup, rounds, metrics, models, checked);
    }

    @Override
    public void close() {
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }
}
