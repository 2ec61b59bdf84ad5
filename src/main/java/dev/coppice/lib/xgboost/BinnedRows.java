package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Device;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A worker's rows as XGBoost's matrices, on which any number of models can be trained. Whoever builds it closes it. */
public final class BinnedRows implements AutoCloseable {

    private final MemoryBudget budget;
    private final boolean external;
    private final QuantileMatrix train;
    private final @Nullable QuantileMatrix validation;
    private final @Nullable RoundMetrics roundMetrics;
    private final Blocks trainBlocks;
    private final @Nullable Blocks validationBlocks;
    private byte @Nullable [] parent;
    private int parentRounds;

    /**
     * Every worker calls this together.
     *
     * @param heldOut null on every worker or on none
     * @param ownRows in both sets of blocks
     */
    public BinnedRows(
            Blocks rows,
            @Nullable Blocks heldOut,
            long ownRows,
            TrainingSetup setup,
            MemoryBudget budget,
            Collective workers) {
        this.budget = budget;
        XgboostCApi.useThreads(budget.threads());
        external = workers.sum(budget.holds(ownRows, setup) ? 0 : 1)[0] > 0;
        QuantileMatrix first = null;
        try {
            trainBlocks = EmptyRankRows.share(rows, setup, workers);
            validationBlocks = heldOut;
            first = matrix(trainBlocks, null, setup);
            train = first;
            validation = heldOut == null ? null : matrix(heldOut, first, setup);
            roundMetrics =
                    validation == null ? null : new RoundMetrics(validation, requireNonNull(heldOut), setup, workers);
        } catch (RuntimeException | Error e) {
            if (first != null) {
                first.close();
            }

            throw e;
        }
    }

    private QuantileMatrix matrix(Blocks blocks, @Nullable QuantileMatrix reference, TrainingSetup setup) {
        // On a GPU, XGBoost cannot page a matrix of no rows. Both kinds make the same collective calls there.
        return external && (blocks.size() > 0 || setup.device() != Device.CUDA)
                ? QuantileMatrix.external(blocks, setup, budget, reference)
                : new QuantileMatrix(blocks, setup, budget.threads(), reference);
    }

    /** Makes every model that is trained on these rows go on from the first rounds of another. Every worker calls it. */
    public void continueFrom(byte[] model, int rounds, TrainingSetup setup) {
        try (Booster whole = booster(setup, model);
                Booster served = whole.firstRounds(rounds)) {
            parent = served.bytes("ubj");
            parentRounds = rounds;
        }
        try (Booster booster = booster(setup, null)) {
            BinningError.cancel(booster, train, trainBlocks);
            if (validation != null) {
                BinningError.cancel(booster, validation, requireNonNull(validationBlocks));
            }
        }
    }

    /** The rounds that a model has before its first on these rows. */
    int parentRounds() {
        return parentRounds;
    }

    QuantileMatrix train() {
        return train;
    }

    @Nullable
    QuantileMatrix validation() {
        return validation;
    }

    /** The metrics of any validation rows, after a round. Every worker calls it. */
    Map<String, Double> evaluate(Booster booster, int round) {
        return roundMetrics == null ? Map.of() : roundMetrics.of(booster, round);
    }

    int threads() {
        return budget.threads();
    }

    /** Whether they were too many for the memory of the device. */
    boolean external() {
        return external;
    }

    /** A booster on these rows, with the trees of {@code model} if one is given, or else of any parent. The caller closes it. */
    Booster booster(TrainingSetup setup, byte @Nullable [] model) {
        return Booster.create(
                setup,
                budget.threads(),
                validation == null ? List.of(train) : List.of(train, validation),
                model == null ? parent : model);
    }

    @Override
    public void close() {
        if (validation != null) {
            validation.close();
        }
        train.close();
    }
}
