package dev.coppice.lib.xgboost;

import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Objectives;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * One model's metrics on some rows, with their {@link Jackknife} replicates. Every row counts once, and must have a
 * label. Adding changes the arrays in place. Not thread-safe.
 *
 * @param rows by group
 * @param losses by metric, and then by group
 * @param rankings for each of a classifier's outputs, the other rows and the class's own by probability
 * @param groupRankings the same for each group. They only serve the standard errors, so their bins are wider
 */
public record GroupedScores(
        Measure measure, long[] rows, double[][] losses, RangeHistogram[] rankings, RangeHistogram[] groupRankings) {
    private static final Set<String> AREAS = Set.of("auc", "aucpr");
    private static final int MOST_BINS = 512;
    private static final int LEAST_BINS = 64;
    private static final int FINER = 16;

    /** Over the groups of all the curves that share the memory, which makes it at most 58 MiB. */
    private static final int BINS_OF_ALL_GROUPS = 1 << 21;

    /** With fewer rows than this, or fewer outside the commonest class, intervals miss far more often than they say. */
    private static final int LEAST_ROWS = 30;

    private static final int LEAST_RARE_ROWS = 10;
    private static final int HALF = Float.floatToIntBits(0.5f);

    /**
     * Sums of no rows.
     *
     * @param sharers how many like it share the memory. If they are too many, it keeps no rankings and gives no areas
     */
    public static GroupedScores empty(Measure measure, int outputs, int sharers) {
        int bins =
                Math.min(MOST_BINS, Integer.highestOneBit(BINS_OF_ALL_GROUPS / Jackknife.GROUPS / outputs / sharers));
        int curves = measure.kind() == Objectives.Kind.REGRESSION || bins < LEAST_BINS ? 0 : outputs;
        RangeHistogram[] rankings = new RangeHistogram[curves];
        Arrays.fill(rankings, RangeHistogram.empty(FINER * bins, 2));
        RangeHistogram[] groupRankings = new RangeHistogram[curves];
        Arrays.fill(groupRankings, RangeHistogram.empty(bins, 2 * Jackknife.GROUPS));
        return new GroupedScores(
                measure,
                new long[Jackknife.GROUPS],
                new double[measure.metrics().size()][Jackknife.GROUPS],
                rankings,
                groupRankings);
    }

    /** {@code groups} holds each row's. */
    public void add(Predicted some, int[] groups) {
        int[][] members = RowSubsets.byKey(groups, Jackknife.GROUPS);
        for (int group = 0; group < members.length; group++) {
            if (members[group].length > 0) {
                addLosses(RowSubsets.take(some, members[group]), group);
            }
        }
        for (int curve = 0; curve < rankings.length; curve++) {
            rank(some, groups, curve);
        }
    }

    private void addLosses(Predicted some, int group) {
        rows[group] += some.rows();
        for (int i = 0; i < losses.length; i++) {
            String name = measure.metrics().get(i);
            losses[i][group] += AREAS.contains(name) ? 0 : Losses.sum(name, measure, some);
        }
    }

    private void rank(Predicted some, int[] groups, int curve) {
        int[] keys = new int[some.rows()];
        Arrays.setAll(keys, row -> key(some.values()[row * rankings.length + curve]));
        int own = rankings.length == 1 ? 1 : curve;
        IntUnaryOperator side = row -> some.labels()[row] == (float) own ? 1 : 0;
        rankings[curve] = rankings[curve].with(keys, (row, cells, at) -> cells[at + side.applyAsInt(row)]++);
        groupRankings[curve] = groupRankings[curve].with(
                keys, (row, cells, at) -> cells[at + 2 * groups[row] + side.applyAsInt(row)]++);
    }

    /** About even in log-odds, as the bins of a {@link RankingHistogram} are. */
    private static int key(float probability) {
        return probability < 0.5f
                ? RangeHistogram.key(Math.max(probability, 0x1p-40f)) - HALF
                : HALF - RangeHistogram.key(Math.max(1 - probability, 0x1p-25f));
    }

    /** The probability from which on a row has at least this key in the rankings. */
    public static double leastProbability(int key) {
        if (key <= key(0)) {
            return 0;
        }
        return key < 0 ? Float.intBitsToFloat(key + HALF) : 1.0 - Float.intBitsToFloat(HALF - key);
    }

    public void merge(GroupedScores other) {
        Arrays.setAll(rows, group -> rows[group] + other.rows[group]);
        for (int i = 0; i < losses.length; i++) {
            for (int group = 0; group < rows.length; group++) {
                losses[i][group] += other.losses[i][group];
            }
        }
        Arrays.setAll(rankings, curve -> rankings[curve].plus(other.rankings[curve]));
        Arrays.setAll(groupRankings, curve -> groupRankings[curve].plus(other.groupRankings[curve]));
    }

    /** The metrics that can be computed. */
    public Map<String, Double> metrics() {
        return Metrics.finite(values(-1, filled(rankings)));
    }

    /** Each metric without each group in turn. A metric for whose interval the rows are too few is left out. */
    public Map<String, double[]> replicates() {
        Map<String, double[]> replicates = new HashMap<>();
        long total = Arrays.stream(rows).sum();
        if (total < LEAST_ROWS) {
            return replicates;
        }
        List<List<double[]>> curves = filled(groupRankings);
        for (int group = 0; group < rows.length; group++) {
            for (Map.Entry<String, Double> metric : values(group, curves).entrySet()) {
                replicates.computeIfAbsent(metric.getKey(), _ -> new double[rows.length])[group] = metric.getValue();
            }
        }
        double commonest = curves.stream()
                .mapToDouble(bins -> ownRows(without(-1, bins)))
                .map(own -> curves.size() == 1 ? Math.max(own, total - own) : own)
                .max()
                .orElse(0);
        if (total - commonest < LEAST_RARE_ROWS) {
            replicates.keySet().removeAll(AREAS);
        }
        return replicates;
    }

    private static List<List<double[]>> filled(RangeHistogram[] histograms) {
        return Arrays.stream(histograms).map(RangeHistogram::filled).toList();
    }

    /** The metrics without one group, or with -1 of all the rows. Several curves combine as in {@link RankingHistogram}. */
    private Map<String, Double> values(int leftOut, List<List<double[]>> curves) {
        double auc = 0;
        double ranked = 0;
        double aucpr = 0;
        int drawn = 0;
        for (List<double[]> bins : curves) {
            double[] weights = without(leftOut, bins);
            RankingHistogram curve = new RankingHistogram(1, 0, bins.size() - 1, weights);
            double area = curve.auc();
            if (!Double.isNaN(area)) {
                auc += area * ownRows(weights);
                ranked += ownRows(weights);
                aucpr += curve.aucpr();
                drawn++;
            }
        }
        double count = sumWithout(leftOut, Arrays.stream(rows).asDoubleStream().toArray());
        Map<String, Double> values = new LinkedHashMap<>();
        for (int i = 0; i < losses.length; i++) {
            String name = measure.metrics().get(i);
            values.put(
                    name,
                    switch (name) {
                        case "auc" -> auc / ranked;
                        case "aucpr" -> aucpr / drawn;
                        default -> Losses.finish(name, sumWithout(leftOut, losses[i]) / count);
                    });
        }
        return values;
    }

    private static double sumWithout(int leftOut, double[] byGroup) {
        return IntStream.range(0, byGroup.length)
                .filter(group -> group != leftOut)
                .mapToDouble(group -> byGroup[group])
                .sum();
    }

    /** By bin, the other rows and the class's own, over every group but one. */
    private static double[] without(int leftOut, List<double[]> bins) {
        double[] weights = new double[2 * bins.size()];
        for (int bin = 0; bin < bins.size(); bin++) {
            double[] sums = bins.get(bin);
            for (int i = 0; i < sums.length; i++) {
                weights[2 * bin + i % 2] += i / 2 == leftOut ? 0 : sums[i];
            }
        }
        return weights;
    }

    private static double ownRows(double[] weights) {
        double own = 0;
        for (int i = 1; i < weights.length; i += 2) {
            own += weights[i];
        }
        return own;
    }
}
