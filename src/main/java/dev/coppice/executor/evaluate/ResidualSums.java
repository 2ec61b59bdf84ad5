package dev.coppice.executor.evaluate;

import dev.coppice.lib.frame.Summary;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.RangeHistogram;
import dev.coppice.messages.evaluate.ResidualReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A regression's labels less its predictions.
 *
 * @param byResidual the rows, and the sum of their residuals
 * @param byPrediction the rows, and the sums of their predictions, their residuals and the squares of those
 */
public record ResidualSums(Summary.Moments moments, RangeHistogram byResidual, RangeHistogram byPrediction) {
    /** So many bins keep the residuals in each within 1% of each other. */
    static final ResidualSums EMPTY =
            new ResidualSums(Summary.Moments.NONE, RangeHistogram.empty(1 << 16, 2), RangeHistogram.empty(1 << 14, 4));

    private static final double[] QUANTILES = {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99};
    private static final int BINS_SHOWN = 10;

    /** There is at least one row. The result takes over these sums' arrays. */
    ResidualSums with(Predicted rows) {
        float[] values = rows.values();
        double[] residuals = new double[values.length];
        Arrays.setAll(residuals, row -> (double) rows.labels()[row] - values[row]);
        var found = Arrays.stream(residuals).summaryStatistics();
        double mean = found.getAverage();
        double squares = Arrays.stream(residuals)
                .map(each -> (each - mean) * (each - mean))
                .sum();
        int[] residualKeys = new int[values.length];
        Arrays.setAll(residualKeys, row -> RangeHistogram.key((float) residuals[row]));
        int[] predictionKeys = new int[values.length];
        Arrays.setAll(predictionKeys, row -> RangeHistogram.key(values[row]));
        return new ResidualSums(
                moments.plus(new Summary.Moments(values.length, mean, squares, found.getMin(), found.getMax())),
                byResidual.with(residualKeys, (row, cells, at) -> {
                    cells[at]++;
                    cells[at + 1] += residuals[row];
                }),
                byPrediction.with(predictionKeys, (row, cells, at) -> {
                    cells[at]++;
                    cells[at + 1] += values[row];
                    cells[at + 2] += residuals[row];
                    cells[at + 3] += residuals[row] * residuals[row];
                }));
    }

    ResidualSums plus(ResidualSums other) {
        return new ResidualSums(
                moments.plus(other.moments), byResidual.plus(other.byResidual), byPrediction.plus(other.byPrediction));
    }

    /** Null if there are no rows. */
    public @Nullable ResidualReport report() {
        return moments.rows() == 0
                ? null
                : new ResidualReport(
                        moments.mean(),
                        Math.sqrt(moments.squares() / moments.rows()),
                        moments.least(),
                        moments.most(),
                        quantiles(),
                        bins());
    }

    /** Each is the mean of the bin that holds the row of that rank. */
    private List<ResidualReport.ResidualQuantile> quantiles() {
        List<ResidualReport.ResidualQuantile> found = new ArrayList<>();
        double seen = 0;
        for (double[] bin : byResidual.filled()) {
            seen += bin[0];
            while (found.size() < QUANTILES.length && seen / moments.rows() >= QUANTILES[found.size()]) {
                found.add(new ResidualReport.ResidualQuantile(QUANTILES[found.size()], bin[1] / bin[0]));
            }
        }
        return found;
    }

    /** A narrow bin goes whole to the tenth that holds its middle row, so equal predictions stay together. */
    private List<ResidualReport.ResidualBin> bins() {
        double[][] tenths = new double[BINS_SHOWN][byPrediction.width()];
        double seen = 0;
        for (double[] bin : byPrediction.filled()) {
            double[] tenth = tenths[(int) ((seen + bin[0] / 2) * BINS_SHOWN / moments.rows())];
            Arrays.setAll(tenth, i -> tenth[i] + bin[i]);
            seen += bin[0];
        }
        return Arrays.stream(tenths)
                .filter(sums -> sums[0] > 0)
                .map(sums -> new ResidualReport.ResidualBin(
                        (long) sums[0], sums[1] / sums[0], sums[2] / sums[0], Math.sqrt(sums[3] / sums[0])))
                .toList();
    }
}
