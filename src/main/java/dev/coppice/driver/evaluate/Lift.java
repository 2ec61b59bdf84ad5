package dev.coppice.driver.evaluate;

import dev.coppice.lib.xgboost.GroupedScores;
import dev.coppice.lib.xgboost.RangeHistogram;
import dev.coppice.messages.evaluate.LiftCurve;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Reads lift off a classifier's rankings. */
final class Lift {
    static final int MOST_CLASSES = 100;

    private static final double[] TOPS = {0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1};

    private Lift() {}

    /** A curve for the positive class, or for each class against the rest. A class without rows has none. */
    static List<LiftCurve> curves(GroupedScores scores, List<String> classes) {
        RangeHistogram[] rankings = scores.rankings();
        return IntStream.range(0, classes.size() > MOST_CLASSES ? 0 : rankings.length)
                .mapToObj(i -> new LiftCurve(
                        classes.get(rankings.length == 1 ? 1 : i),
                        points(rankings[i].filled().reversed())))
                .filter(curve -> !curve.points().isEmpty())
                .toList();
    }

    /** Each bin holds the other rows and the class's own, and the likeliest comes first. */
    private static List<LiftCurve.LiftPoint> points(List<double[]> bins) {
        double rows = bins.stream().mapToDouble(bin -> bin[0] + bin[1]).sum();
        double own = bins.stream().mapToDouble(bin -> bin[1]).sum();
        return Arrays.stream(TOPS)
                .filter(top -> own > 0 && top * rows >= 1)
                .mapToObj(top -> {
                    double hits = hits(bins, top * rows);
                    return new LiftCurve.LiftPoint(top, hits / (top * rows), hits / own, hits / own / top);
                })
                .toList();
    }

    /** The class's own among the first rows. The rows of a bin are tied, so part of one gives its share of them. */
    private static double hits(List<double[]> bins, double rows) {
        double hits = 0;
        double left = rows;
        for (double[] bin : bins) {
            double size = bin[0] + bin[1];
            double taken = Math.min(left, size);
            hits += bin[1] * taken / size;
            left -= taken;
        }
        return hits;
    }
}
