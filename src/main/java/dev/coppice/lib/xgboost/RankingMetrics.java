package dev.coppice.lib.xgboost;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The metrics that are a mean over groups, as XGBoost defines them. Tied rows keep their order. */
final class RankingMetrics {
    private RankingMetrics() {}

    /** The groups' weight, which each of a group's rows has. */
    static double weight(Predicted rows) {
        int[] starts = rows.groupStarts();
        return Arrays.stream(starts, 0, starts.length - 1)
                .mapToDouble(rows::weight)
                .sum();
    }

    /** The weighted sum over the groups. */
    static double sum(String metric, Measure measure, Predicted rows) {
        String[] parts = metric.split("@", 2);
        int top = parts.length == 1 ? Integer.MAX_VALUE : Integer.parseInt(parts[1]);
        boolean exponential =
                !List.of("false", "0").contains(String.valueOf(measure.params().get("ndcg_exp_gain")));
        int[] starts = rows.groupStarts();
        double sum = 0;
        for (int group = 0; group < starts.length - 1; group++) {
            double[] ranked = IntStream.range(starts[group], starts[group + 1])
                    .boxed()
                    .sorted(Comparator.comparingDouble(row -> 0.0 - rows.values()[row]))
                    .mapToDouble(row -> rows.labels()[row])
                    .toArray();
            sum += rows.weight(starts[group])
                    * switch (parts[0]) {
                        case "ndcg" ->
                            ndcg(
                                    exponential
                                            ? Arrays.stream(ranked)
                                                    .map(label -> Math.pow(2, label) - 1)
                                                    .toArray()
                                            : ranked,
                                    top);
                        case "map" -> averagePrecision(ranked, top);
                        default ->
                            (double) Arrays.stream(ranked)
                                            .limit(top)
                                            .filter(label -> label > 0)
                                            .count()
                                    / Math.min(top, ranked.length);
                    };
        }
        return sum;
    }

    /** A group with nothing relevant scores 1. */
    private static double ndcg(double[] gains, int top) {
        double[] ascending = Arrays.stream(gains).sorted().toArray();
        double found = 0;
        double ideal = 0;
        for (int rank = 0; rank < Math.min(top, gains.length); rank++) {
            double discount = 1 / Math.log(rank + 2);
            found += discount * gains[rank];
            ideal += discount * ascending[gains.length - 1 - rank];
        }
        return ideal > 0 ? found / ideal : 1;
    }

    /** A label above 0 is relevant. A group with none scores 1. */
    private static double averagePrecision(double[] labels, int top) {
        int hits = 0;
        double sum = 0;
        for (int rank = 0; rank < labels.length; rank++) {
            if (labels[rank] > 0) {
                hits++;
                sum += rank < top ? hits / (rank + 1.0) : 0;
            }
        }
        return hits > 0 ? sum / Math.min(hits, top) : 1;
    }
}
