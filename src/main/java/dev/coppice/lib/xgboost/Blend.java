package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.ChosenRecipe;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.model.OutputStage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A weighted mean of the margins of several sets of parameters, each trained on the same folds. */
public record Blend(List<Folds.Fitted> members, double[] weights) {
    /** Weights are multiples of one over this. Finer ones would fit the noise of the folds. */
    private static final int SHARES = 4;

    public static Blend of(Folds.Fitted only) {
        return new Blend(List.of(only), new double[] {1});
    }

    /** The blend with the least loss on the check rows, of those that a bundle can hold. Every worker calls this together. */
    public static Blend best(List<Folds.Fitted> members, Collective workers) {
        List<Blend> blends = divisions(members.size(), SHARES).stream()
                .map(weights -> new Blend(members, weights))
                .filter(blend -> blend.used().count() == 1
                        || blend.used().mapToLong(i -> members.get(i).bytes()).sum() < 0.8 * ModelBundle.MAX_BYTES)
                .toList();
        List<String> metric = Metrics.usual(members.getFirst().setup().kind()).subList(0, 1);
        double[] losses = blends.stream()
                .mapToDouble(blend -> EarlyStopping.loss(
                        blend.measure(metric, members.getFirst().setup().classWeights(), workers)))
                .toArray();
        return blends.get(IntStream.range(0, losses.length)
                .boxed()
                .min(Comparator.comparingDouble(i -> losses[i]))
                .orElseThrow());
    }

    /** Every way to divide so many shares among so many members, as weights. */
    private static List<double[]> divisions(int members, int shares) {
        if (members == 1) {
            return List.of(new double[] {(double) shares / SHARES});
        }
        return IntStream.rangeClosed(0, shares)
                .boxed()
                .flatMap(own -> divisions(members - 1, shares - own).stream()
                        .map(rest -> DoubleStream.concat(DoubleStream.of((double) own / SHARES), Arrays.stream(rest))
                                .toArray()))
                .toList();
    }

    private IntStream used() {
        return IntStream.range(0, weights.length).filter(i -> weights[i] > 0);
    }

    /** The members' places: by weight, and then by loss. */
    private List<Integer> ranked() {
        return IntStream.range(0, weights.length)
                .boxed()
                .sorted(Comparator.comparingDouble((Integer i) -> -weights[i])
                        .thenComparingDouble(i -> members.get(i).loss()))
                .toList();
    }

    public Folds.Fitted heaviest() {
        return members.get(ranked().getFirst());
    }

    /** The metrics that stopped its members, over all the check rows together. Every worker calls this together. */
    public Map<String, Double> metrics(Collective workers) {
        Map<String, Double> metrics = new LinkedHashMap<>(heaviest().metrics());
        Objectives.Kind kind = heaviest().setup().kind();
        metrics.putAll(measure(
                metrics.keySet().stream()
                        .filter(name -> Metrics.measures(name, kind))
                        .toList(),
                List.of(),
                workers));
        return metrics;
    }

    private Map<String, Double> measure(List<String> metrics, List<Double> classWeights, Collective workers) {
        TrainingSetup setup = members.getFirst().setup();
        OutputStage stage = setup.outputStage(null);
        Scores scores = new Scores(
                Measure.of(setup.params(), stage.threshold(), List.of()).only(metrics));
        checked().forEach(margins -> scores.add(margins.through(stage).weighted(classWeights)));
        return scores.sums().overAll(workers).values();
    }

    /** The margins of this worker's check rows, each from its own fold's models. */
    public List<Predicted> checked() {
        List<Predicted> blocks = new ArrayList<>();
        for (Predicted shape : members.getFirst().checked()) {
            float[] margins = new float[shape.values().length];
            used().forEach(member -> {
                float[] own = members.get(member).checked().get(blocks.size()).values();
                for (int i = 0; i < margins.length; i++) {
                    margins[i] += (float) (weights[member] * own[i]);
                }
            });
            blocks.add(shape.withValues(margins));
        }
        return blocks;
    }

    /** One forest, in XGBoost's JSON form. */
    byte[] model() {
        ModelAverage average = new ModelAverage();
        used().forEach(member -> {
            List<byte[]> models = members.get(member).models();
            models.forEach(model -> average.add(model, weights[member] / models.size()));
        });
        return average.json();
    }

    public ChosenRecipe recipe(boolean outOfFold) {
        return new ChosenRecipe(
                members.getFirst().models().size(),
                outOfFold,
                ranked().stream()
                        .map(i -> {
                            Folds.Fitted each = members.get(i);
                            Double loss = Double.isFinite(each.loss()) ? each.loss() : null;
                            return new ChosenRecipe.Member(each.setup().params(), each.rounds(), weights[i], loss);
                        })
                        .toList());
    }
}
