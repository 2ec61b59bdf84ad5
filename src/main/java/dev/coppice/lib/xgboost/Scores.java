package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Objectives;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Adds up how far predictions are from their labels, in bounded memory. Thread-safe. */
public final class Scores {
    private static final Set<String> RANKED = Set.of("auc", "aucpr");

    /**
     * What some rows came to.
     *
     * @param losses for each of the measure's metrics
     */
    public record Sums(Measure measure, long rows, double weight, double[] losses, RankingHistogram ranking) {
        public Sums plus(Sums other) {
            double[] both = IntStream.range(0, losses.length)
                    .mapToDouble(i -> losses[i] + other.losses[i])
                    .toArray();
            return new Sums(measure, rows + other.rows, weight + other.weight, both, ranking.plus(other.ranking));
        }

        /** The metrics that can be computed. */
        public Map<String, Double> metrics() {
            return Metrics.finite(values());
        }

        /** Each of the measure's metrics, in order, and NaN where it cannot be computed. */
        Map<String, Double> values() {
            Map<String, Double> metrics = new LinkedHashMap<>();
            for (int i = 0; i < losses.length; i++) {
                String name = measure.metrics().get(i);
                metrics.put(
                        name,
                        switch (name) {
                            case "auc" ->
                                measure.kind() == Objectives.Kind.MULTILABEL ? ranking.meanAuc() : ranking.auc();
                            case "aucpr" -> ranking.aucpr();
                            default -> Losses.finish(name, losses[i] / weight);
                        });
            }
            return metrics;
        }

        Sums overAll(Collective workers) {
            double[] sizes = workers.sum((double) rows, weight);
            return new Sums(measure, (long) sizes[0], sizes[1], workers.sum(losses), ranking.overAll(workers));
        }
    }

    private final Measure measure;
    private final double[] losses;
    private long rows;
    private double weight;
    private RankingHistogram ranking = RankingHistogram.EMPTY;

    public Scores(Measure measure) {
        this.measure = measure;
        this.losses = new double[measure.metrics().size()];
    }

    /** Adds the rows whose label is a number, and for a classifier the number of a class. */
    public void add(Predicted all) {
        Predicted some = all.labelled(measure.kind());
        if (some.rows() == 0) {
            return;
        }
        double[] more = measure.metrics().stream()
                .mapToDouble(name -> RANKED.contains(name) ? 0 : Losses.sum(name, measure, some))
                .toArray();
        double moreWeight = measure.kind() == Objectives.Kind.RANKING
                ? RankingMetrics.weight(some)
                : some.weights() == null
                        ? some.rows()
                        : IntStream.range(0, some.rows())
                                .mapToDouble(some::weight)
                                .sum();
        synchronized (this) {
            rows += some.rows();
            weight += moreWeight;
            Arrays.setAll(losses, i -> losses[i] + more[i]);
            if (!Collections.disjoint(RANKED, measure.metrics())) {
                ranking = ranking.with(some);
            }
        }
    }

    /** Call it once every row has been added. */
    public synchronized Sums sums() {
        return new Sums(measure, rows, weight, losses, ranking);
    }
}
