package dev.coppice.lib.xgboost;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A histogram of a classifier's probabilities, each class against the rest, for the areas under its curves. Bins are
 * about even in log-odds, and as narrow as the range of the probabilities allows, so they depend on neither the order of
 * the rows nor who saw them. Rows in one bin count as tied.
 *
 * @param least of the probabilities' keys; above {@code greatest} while there is none
 * @param weights by curve, by bin, and then of the other rows and of the class's own. The bins form a ring
 */
public record RankingHistogram(int curves, int least, int greatest, double[] weights) {
    static final RankingHistogram EMPTY = new RankingHistogram(0, Integer.MAX_VALUE, Integer.MIN_VALUE, new double[0]);

    private static final int MOST_BINS = 1 << 16;
    private static final int BINS_OF_ALL_CURVES = 1 << 19;
    private static final int HALF = Float.floatToIntBits(0.5f);

    /** Takes over this ranking's array. */
    RankingHistogram with(Predicted rows) {
        float[] values = rows.values();
        int low = least;
        int high = greatest;
        for (float value : values) {
            low = Math.min(low, key(value));
            high = Math.max(high, key(value));
        }
        RankingHistogram wide = covering(rows.outputs(), low, high);
        int shift = wide.shift();
        int bins = wide.bins();
        for (int row = 0; row < rows.rows(); row++) {
            int own = (int) rows.labels()[row] - (wide.curves == 1 ? 1 : 0);
            for (int curve = 0; curve < wide.curves; curve++) {
                int at = place(curve, key(values[row * wide.curves + curve]) >> shift, bins);
                boolean hit = rows.labelsEach() > 1 ? rows.label(row, curve) == 1 : curve == own;
                wide.weights[at + (hit ? 1 : 0)] += rows.weight(row);
            }
        }
        return wide;
    }

    RankingHistogram plus(RankingHistogram other) {
        int count = Math.max(curves, other.curves);
        RankingHistogram mine = covering(count, other.least, other.greatest);
        double[] sum = other.covering(count, least, greatest).weights.clone();
        Arrays.setAll(sum, i -> sum[i] + mine.weights[i]);
        return new RankingHistogram(count, mine.least, mine.greatest, sum);
    }

    RankingHistogram overAll(Collective workers) {
        double[] most = workers.max(curves, -(double) least, greatest);
        RankingHistogram wide = covering((int) most[0], (int) -most[1], (int) most[2]);
        return wide.curves == 0
                ? wide
                : new RankingHistogram(wide.curves, wide.least, wide.greatest, workers.sum(wide.weights));
    }

    /** The area under the ROC curve. As in XGBoost, several classes count by their weight. */
    double auc() {
        List<Areas> all = areas();
        return all.stream().mapToDouble(each -> each.roc * each.own).sum()
                / all.stream().mapToDouble(Areas::own).sum();
    }

    /** The same where the curves are of several labels, which count alike. */
    double meanAuc() {
        return areas().stream().mapToDouble(Areas::roc).average().orElse(Double.NaN);
    }

    /** The weight of the positive rows and of the others that have at least some probability. */
    record Cut(double threshold, double hits, double alarms) {}

    /** Every different way to cut a binary model's rows, from the fewest positives to all. A threshold lies midway between two bins. */
    List<Cut> cuts() {
        List<Cut> cuts = new ArrayList<>();
        int shift = shift();
        for (int bin = greatest >> shift; curves > 0 && bin >= least >> shift; bin--) {
            int at = place(0, bin, bins());
            if (weights[at] + weights[at + 1] > 0) {
                Cut above = cuts.isEmpty() ? new Cut(0, 0, 0) : cuts.getLast();
                if (!cuts.isEmpty()) {
                    cuts.set(
                            cuts.size() - 1,
                            new Cut((above.threshold + probability((bin + 1) << shift)) / 2, above.hits, above.alarms));
                }
                cuts.add(new Cut(probability(bin << shift), above.hits + weights[at + 1], above.alarms + weights[at]));
            }
        }
        return cuts;
    }

    /** The least probability that has this key. */
    private static double probability(int key) {
        return key < 0 ? Float.intBitsToFloat(key + HALF) : 1.0 - Float.intBitsToFloat(HALF - key);
    }

    /** The area under the curve of precision by recall. As in XGBoost, several classes count alike. */
    double aucpr() {
        return areas().stream().mapToDouble(Areas::precision).average().orElse(Double.NaN);
    }

    private record Areas(double own, double roc, double precision) {}

    /** The areas under the curves of those classes that have rows on both sides. */
    private List<Areas> areas() {
        return IntStream.range(0, curves)
                .mapToObj(this::areas)
                .filter(each -> !Double.isNaN(each.roc))
                .toList();
    }

    private Areas areas(int curve) {
        double hits = 0;
        double misses = 0;
        double roc = 0;
        double precision = 0;
        int shift = shift();
        for (int bin = greatest >> shift; bin >= least >> shift; bin--) {
            int at = place(curve, bin, bins());
            double others = weights[at];
            double own = weights[at + 1];
            roc += others * (hits + own / 2);
            if (own > 0) {
                // The integral of precision over the hits, as the bin's tied rows come in evenly mixed.
                double before = hits + misses;
                double purity = own / (own + others);
                precision += purity
                        * (own + (before == 0 ? 0 : (hits - before * purity) * Math.log1p((own + others) / before)));
            }
            hits += own;
            misses += others;
        }
        return new Areas(hits, roc / (hits * misses), precision / hits);
    }

    /** The same rows in bins that also reach from {@code low} to {@code high}. It may share this one's array. */
    private RankingHistogram covering(int count, int low, int high) {
        RankingHistogram wide = new RankingHistogram(count, Math.min(least, low), Math.max(greatest, high), weights);
        int shift = shift();
        int coarser = wide.shift() - shift;
        if (count == curves && coarser == 0) {
            return wide;
        }
        int bins = wide.bins();
        double[] merged = new double[2 * count * bins];
        for (int curve = 0; curve < curves; curve++) {
            for (int bin = least >> shift; bin <= greatest >> shift; bin++) {
                for (int side = 0; side < 2; side++) {
                    merged[place(curve, bin >> coarser, bins) + side] += weights[place(curve, bin, bins) + side];
                }
            }
        }
        return new RankingHistogram(count, wide.least, wide.greatest, merged);
    }

    private int bins() {
        return Math.min(MOST_BINS, Integer.highestOneBit(BINS_OF_ALL_CURVES / Math.max(1, curves)));
    }

    /** The low bits of a key that a bin leaves out. */
    private int shift() {
        int shift = 0;
        while ((long) (greatest >> shift) - (least >> shift) >= bins()) {
            shift++;
        }
        return shift;
    }

    private static int place(int curve, int bin, int bins) {
        return 2 * (curve * bins + (bin & (bins - 1)));
    }

    /**
     * A bin number that rises with the probability. A float's bits are about its logarithm, so both ends keep their
     * detail.
     */
    private static int key(float probability) {
        return probability < 0.5f
                ? Float.floatToIntBits(Math.max(probability, 0x1p-40f)) - HALF
                : HALF - Float.floatToIntBits(probability < 1 ? 1 - probability : 0x1p-25f);
    }
}
