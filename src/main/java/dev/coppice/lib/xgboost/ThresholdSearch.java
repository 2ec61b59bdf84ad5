package dev.coppice.lib.xgboost;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.model.Threshold;
import dev.coppice.lib.xgboost.RankingHistogram.Cut;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Finds the threshold that meets a goal on some held-out rows. */
final class ThresholdSearch {
    /** Weights that are added in another order differ by far less than this share of them. */
    private static final double ROUNDING = 1e-12;

    private ThresholdSearch() {}

    /** {@code rows} are this worker's probabilities. Every worker calls this together. */
    static double find(Threshold goal, List<Predicted> rows, Collective workers) {
        RankingHistogram own = RankingHistogram.EMPTY;
        for (Predicted some : rows) {
            own = own.with(some);
        }
        List<Cut> cuts = own.overAll(workers).cuts();
        if (cuts.isEmpty() || cuts.getLast().hits() == 0 || cuts.getLast().alarms() == 0) {
            throw CoppiceException.invalidData(
                    "Cannot choose a 'threshold': the validation rows are all of one class. Widen 'validation'.");
        }
        double positives = cuts.getLast().hits();
        double negatives = cuts.getLast().alarms();
        return switch (goal) {
            case Threshold.At at -> at.probability();
            case Threshold.Maximize(String metric) ->
                greatest(cuts.stream(), cut -> switch (metric) {
                    case "f1" -> cut.hits() / (cut.hits() + cut.alarms() + positives);
                    case "accuracy" -> cut.hits() - cut.alarms();
                    default -> cut.hits() / positives - cut.alarms() / negatives;
                });
            case Threshold.MinRecall(double least) ->
                greatest(
                        cuts.stream().filter(cut -> cut.hits() / positives >= least - ROUNDING),
                        ThresholdSearch::precision);
            case Threshold.MinPrecision(double least) -> {
                double best = cuts.stream()
                        .mapToDouble(ThresholdSearch::precision)
                        .max()
                        .orElseThrow();
                if (best < least - ROUNDING) {
                    throw CoppiceException.invalidData(String.format(
                            Locale.ROOT,
                            "Cannot meet 'threshold.minPrecision': no threshold has a precision above %.3f on the validation rows.",
                            best));
                }
                yield greatest(cuts.stream().filter(cut -> precision(cut) >= least - ROUNDING), Cut::hits);
            }
        };
    }

    private static double precision(Cut cut) {
        return cut.hits() / (cut.hits() + cut.alarms());
    }

    /** Of equal cuts, the highest. */
    private static double greatest(Stream<Cut> cuts, ToDoubleFunction<Cut> score) {
        return cuts.max(Comparator.comparingDouble(score).thenComparingDouble(Cut::threshold))
                .orElseThrow()
                .threshold();
    }
}
