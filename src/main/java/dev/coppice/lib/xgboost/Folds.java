package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Metrics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A small table's folds as XGBoost's matrices, and the boosting of one model on each. Every worker makes the same calls. */
final class Folds implements AutoCloseable {
    /** A mean of models overfits later than any one of them, so it keeps this many times their best number of rounds. */
    private static final double MORE_ROUNDS = 1.15;

    private final List<BinnedRows> binned = new ArrayList<>();

    /** For each fold, the rows that its model is checked on. */
    private final List<Blocks> checks = new ArrayList<>();

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final Collective workers;

    /**
     * One set of parameters, trained on every fold.
     *
     * @param models in XGBoost's JSON form
     * @param checked the margins of each block of each fold's check rows, in order
     */
    record Fitted(TrainingSetup setup, int rounds, double loss, List<byte[]> models, List<Predicted> checked) {}

    /** {@code heldOut} are the rows to check every model on. If it is null, each is checked on the fold that it leaves out. */
    Folds(FoldRows rows, @Nullable Blocks heldOut, TrainingSetup setup, MemoryBudget budget, Collective workers) {
        this.workers = workers;
        try {
            for (int fold = 0; fold < DefaultRecipe.FOLDS; fold++) {
                int left = fold;
                FoldRows.Subset train = rows.subset(each -> each != left, setup.device());
                releases.push(train::close);
                FoldRows.Subset own = rows.subset(each -> each == left, setup.device());
                releases.push(own::close);
                checks.add(requireNonNullElse(heldOut, own));
                // The folds' matrices share the budget, so each counts as all of them.
                BinnedRows matrices = new BinnedRows(
                        train,
                        checks.getLast(),
                        DefaultRecipe.FOLDS * ((long) train.rows() + own.rows()),
                        setup,
                        budget,
                        workers);
                releases.push(matrices::close);
                binned.add(matrices);
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    boolean external() {
        return binned.getFirst().external();
    }

    /** Boosts the folds in step, until their mean loss stops falling. One fold's own best round would be noisy, and would flatter it. */
    Fitted fit(TrainingSetup setup, Runnable throwIfCancelled, Consumer<Map<String, Double>> roundEnded) {
        List<Booster> boosters = new ArrayList<>();
        try {
            for (int fold = 0; fold < binned.size(); fold++) {
                Map<String, Object> params = new LinkedHashMap<>(setup.params());
                params.put("seed", fold);
                boosters.add(binned.get(fold).booster(setup.with(params, setup.rounds()), null));
                boosters.getLast().requireDevice();
            }
            EarlyStopping stopping = new EarlyStopping(setup.earlyStoppingRounds(), Checkpoint.Best.NONE);
            int round = 0;
            for (; round < setup.rounds() && stopping.proceedsAfter(round - 1); round++) {
                workers.together(throwIfCancelled);
                Map<String, Double> metrics = round(boosters, round);
                roundEnded.accept(metrics);
                stopping.record(round, metrics);
            }
            int rounds = Math.min(round, (int) (MORE_ROUNDS * (stopping.best().round() + 1)));
            return cut(
                    setup, boosters, rounds, EarlyStopping.loss(stopping.best().metrics()));
        } finally {
            boosters.forEach(Booster::close);
        }
    }

    /** The metrics' means over the folds that have them. A fold has none if its rows have no weight. */
    private Map<String, Double> round(List<Booster> boosters, int round) {
        Map<String, DoubleSummaryStatistics> byName = new LinkedHashMap<>();
        for (int fold = 0; fold < boosters.size(); fold++) {
            boosters.get(fold).boost(round, binned.get(fold).train());
            Metrics.finite(boosters.get(fold)
                            .evaluate(round, requireNonNull(binned.get(fold).validation())))
                    .forEach((name, value) -> byName.computeIfAbsent(name, _ -> new DoubleSummaryStatistics())
                            .accept(value));
        }
        Map<String, Double> means = new LinkedHashMap<>();
        byName.forEach((name, values) -> means.put(name, values.getAverage()));
        return means;
    }

    private Fitted cut(TrainingSetup setup, List<Booster> boosters, int rounds, double loss) {
        List<byte[]> models = new ArrayList<>();
        List<Predicted> checked = new ArrayList<>();
        workers.together(() -> {
            for (int fold = 0; fold < boosters.size(); fold++) {
                try (Booster model = boosters.get(fold).firstRounds(rounds)) {
                    for (int i = 0; i < checks.get(fold).size(); i++) {
                        try (Block block = checks.get(fold).open(i)) {
                            checked.add(Predicted.of(model.predict(block), block, setup.device()));
                        }
                    }
                    models.add(model.bytes("json"));
                }
            }
        });
        return new Fitted(setup, rounds, loss, models, checked);
    }

    @Override
    public void close() {
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }
}
