package dev.coppice.lib.xgboost;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.frame.Blocks;
import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.model.Classes;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.OutputStage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part in the default model for a small table: each candidate is trained on every fold, and the blend of them with the
 * least loss becomes one forest. Every worker makes the same collective calls, and gets the same model.
 */
public final class FoldTrainer {
    /** Weights are multiples of one over this. Finer ones would fit the noise of the folds. */
    private static final int SHARES = 4;

    /** With less to do, XGBoost's threads mostly wait for each other, and on a busy machine they wait for long. */
    private static final int VALUES_A_THREAD = 50_000;

    private final List<TrainingSetup> candidates;
    private final TrainingSetup setup;
    private final @Nullable Classes classes;
    private final Collective workers;
    private final Trainer.Listener listener;
    private final OutputStage stage;

    /**
     * The rows of a job.
     *
     * @param dealt those that are dealt into the folds
     * @param stopOn those that decide when to stop and how to blend, or null to leave that to the folds
     * @param judged the parts that the model is measured on, by name. With no {@code validation}, that is measured out of fold
     */
    public record Rows(List<Blocks> dealt, @Nullable Blocks stopOn, Map<String, Blocks> judged) {}

    public record Result(Trainer.Trained trained, ChosenRecipe recipe) {}

    public FoldTrainer(
            List<TrainingSetup> candidates, @Nullable Classes classes, Collective workers, Trainer.Listener listener) {
        this.candidates = candidates;
        this.classes = classes;
        this.workers = workers;
        this.listener = listener;
        setup = candidates.getFirst();
        stage = setup.outputStage(classes);
    }

    /** {@code watcher} is shown the predictions for each block of each part. */
    public Result train(Rows rows, MemoryBudget budget, BiConsumer<String, Predicted> watcher) {
        FoldRows dealt = new FoldRows(
                rows.dealt(),
                DefaultRecipe.FOLDS,
                classes == null ? 1 : classes.names().size(),
                setup,
                workers);
        List<Folds.Fitted> fitted = new ArrayList<>();
        boolean external;
        int threads = Math.clamp(dealt.values() / VALUES_A_THREAD, 1, budget.threads());
        try (Folds folds = new Folds(
                dealt,
                rows.stopOn(),
                setup,
                new MemoryBudget(threads, budget.matrixBytes(), budget.scratchDir()),
                workers)) {
            AtomicInteger round = new AtomicInteger();
            for (TrainingSetup candidate : candidates) {
                fitted.add(folds.fit(
                        candidate,
                        listener::throwIfCancelled,
                        metrics -> listener.roundEnded(round.getAndIncrement(), metrics)));
            }
            external = folds.external();
        }
        double[] weights = bestBlend(fitted);
        ChosenRecipe recipe = new ChosenRecipe(
                DefaultRecipe.FOLDS, !rows.judged().containsKey("validation"), members(fitted, weights));
        try (Booster booster = Booster.create(setup, budget.threads(), List.of(), average(fitted, weights))) {
            Measuring measuring = new Measuring(setup, classes, workers, listener, stage, Map.of(), watcher);
            if (recipe.outOfFold()) {
                measuring.add("validation", action -> blend(fitted, weights, action));
            }
            rows.judged().forEach((part, blocks) -> measuring.add(part, booster, blocks));
            return new Result(
                    measuring.finish(booster, recipe.members().getFirst().rounds(), external), recipe);
        }
    }

    private double[] bestBlend(List<Folds.Fitted> fitted) {
        String metric = Metrics.usual(setup.kind()).getFirst();
        Measure measure =
                Measure.of(setup.params(), stage.threshold(), List.of()).only(List.of(metric));
        List<double[]> blends = blends(fitted.size(), SHARES);
        double[] losses = new double[blends.size()];
        for (int i = 0; i < losses.length; i++) {
            Scores scores = new Scores(measure);
            blend(fitted, blends.get(i), scores::add);
            losses[i] = scores.sums().losses()[0];
        }
        double[] all = workers.sum(losses);
        return blends.get(IntStream.range(0, all.length)
                .boxed()
                .min(Comparator.comparingDouble(i -> all[i]))
                .orElseThrow());
    }

    /** Every way to divide so many shares among so many members, as weights. */
    private static List<double[]> blends(int members, int shares) {
        if (members == 1) {
            return List.of(new double[] {(double) shares / SHARES});
        }
        return IntStream.rangeClosed(0, shares)
                .boxed()
                .flatMap(own -> blends(members - 1, shares - own).stream()
                        .map(rest -> DoubleStream.concat(DoubleStream.of((double) own / SHARES), Arrays.stream(rest))
                                .toArray()))
                .toList();
    }

    /** Gives the blend's values for this worker's check rows, each from its own fold's models. */
    private void blend(List<Folds.Fitted> fitted, double[] weights, Consumer<Predicted> action) {
        for (int block = 0; block < fitted.getFirst().checked().size(); block++) {
            Predicted shape = fitted.getFirst().checked().get(block);
            float[] margins = new float[shape.values().length];
            for (int member = 0; member < weights.length; member++) {
                float[] own = fitted.get(member).checked().get(block).values();
                for (int i = 0; i < margins.length; i++) {
                    margins[i] += (float) (weights[member] * own[i]);
                }
            }
            action.accept(new Predicted(stage.values(margins, shape.rows()), shape.labels(), shape.weights()));
        }
    }

    private static byte[] average(List<Folds.Fitted> fitted, double[] weights) {
        ModelAverage average = new ModelAverage();
        for (int member = 0; member < weights.length; member++) {
            List<byte[]> models = weights[member] > 0 ? fitted.get(member).models() : List.of();
            for (byte[] model : models) {
                average.add(model, weights[member] / models.size());
            }
        }
        return average.json();
    }

    private static List<ChosenRecipe.Member> members(List<Folds.Fitted> fitted, double[] weights) {
        return IntStream.range(0, weights.length)
                .mapToObj(i -> {
                    Folds.Fitted each = fitted.get(i);
                    return new ChosenRecipe.Member(
                            each.setup().params(),
                            each.rounds(),
                            weights[i],
                            Double.isFinite(each.loss()) ? each.loss() : null);
                })
                .sorted(Comparator.comparingDouble((ChosenRecipe.Member member) -> -member.weight())
                        .thenComparingDouble(member -> requireNonNullElse(member.loss(), 0.0)))
                .toList();
    }
}
