package dev.coppice.lib.xgboost;

import dev.coppice.lib.frame.Block;
import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Measures a model's validation rows after a round. XGBoost does, but for two cases that it gets wrong: its aft-nloglik always takes
 * the distribution's scale for 1, and a worker with no rows counts as one perfectly ranked group. Every worker makes the same calls.
 */
final class RoundMetrics {
    private final QuantileMatrix matrix;
    private final Collective workers;
    private final boolean lacksGroups;

    /** The side columns of each block, where they may be needed. */
    private final List<Predicted> truth = new ArrayList<>();

    RoundMetrics(QuantileMatrix matrix, Blocks blocks, TrainingSetup setup, Collective workers) {
        this.matrix = matrix;
        this.workers = workers;
        lacksGroups = setup.kind() == Objectives.Kind.RANKING && workers.sum(blocks.size() == 0 ? 1 : 0)[0] > 0;
        for (int i = 0; (lacksGroups || setup.kind() == Objectives.Kind.SURVIVAL) && i < blocks.size(); i++) {
            try (Block block = blocks.open(i)) {
                truth.add(Predicted.of(new float[0], block, setup.device()));
            }
        }
    }

    /** In the order of {@code eval_metric}. */
    Map<String, Double> of(Booster booster, int round) {
        Map<String, Double> metrics = booster.evaluate(round, matrix);
        TrainingSetup setup = booster.setup();
        if (!lacksGroups
                && !(setup.kind() == Objectives.Kind.SURVIVAL
                        && setup.params().containsKey("aft_loss_distribution_scale"))) {
            return metrics;
        }
        OutputStage stage = setup.outputStage(null);
        Scores scores = new Scores(
                Measure.of(setup.params(), stage.threshold(), List.of()).only(List.copyOf(metrics.keySet())));
        MemorySegment margins = booster.margins(matrix);
        long at = 0;
        for (Predicted block : truth) {
            long bytes = (long) block.rows() * Float.BYTES;
            scores.add(block.withValues(margins.asSlice(at, bytes).toArray(ValueLayout.JAVA_FLOAT))
                    .through(stage));
            at += bytes;
        }
        return scores.sums().overAll(workers).values();
    }
}
