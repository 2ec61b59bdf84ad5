package dev.coppice.driver.evaluate;

import dev.coppice.lib.xgboost.GroupedScores;
import dev.coppice.lib.xgboost.RangeHistogram;
import dev.coppice.messages.evaluate.RocCurve;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the ROC curves off a classifier's rankings. */
final class Roc {
    /** About the points of all the curves of a result, which is stored with its job. */
    private static final double POINTS = 4000;

    private Roc() {}

    /** A curve for the positive class, or for each class against the rest. A class with all the rows or none has none. */
    static List<RocCurve> curves(GroupedScores scores, List<String> classes, int versions) {
        RangeHistogram[] rankings = scores.rankings();
        double step = Math.clamp(2.0 * versions * rankings.length / POINTS, 0.01, 0.1);
        return IntStream.range(0, classes.size() > Lift.MOST_CLASSES ? 0 : rankings.length)
                .mapToObj(i -> new RocCurve(classes.get(rankings.length == 1 ? 1 : i), thin(points(rankings[i]), step)))
                .filter(curve -> !curve.points().isEmpty())
                .toList();
    }

    private static List<RocCurve.RocPoint> points(RangeHistogram ranking) {
        List<double[]> bins = ranking.filled();
        int[] keys = ranking.filledKeys();
        double others = bins.stream().mapToDouble(bin -> bin[0]).sum();
        double own = bins.stream().mapToDouble(bin -> bin[1]).sum();
        List<RocCurve.RocPoint> points = new ArrayList<>();
        double wrong = 0;
        double right = 0;
        for (int i = bins.size() - 1; i >= 0 && others > 0 && own > 0; i--) {
            wrong += bins.get(i)[0];
            right += bins.get(i)[1];
            points.add(new RocCurve.RocPoint(
                    GroupedScores.leastProbability(keys[i]), wrong / others, right / own, right / (right + wrong)));
        }
        return points;
    }

    /** Leaves a point out only if the two rates together rise by no more than {@code step} across the gap. */
    private static List<RocCurve.RocPoint> thin(List<RocCurve.RocPoint> all, double step) {
        List<RocCurve.RocPoint> kept = new ArrayList<>();
        for (int i = 0; i < all.size(); i++) {
            if (i == 0 || i == all.size() - 1 || rates(all.get(i + 1)) - rates(kept.getLast()) > step) {
                kept.add(all.get(i));
            }
        }
        return kept;
    }

    private static double rates(RocCurve.RocPoint point) {
        return point.falsePositiveRate() + point.recall();
    }
}
