package dev.coppice.service.canary;

import dev.coppice.messages.predictionlog.PeriodMetrics.Estimate;
import java.util.Optional;

/**
 * Intervals on how a canary differs from the main version that may be looked at again and again: the chance that one ever
 * misses the true difference is at most {@code alpha}. An ordinary interval, looked at often enough, is sure to miss.
 */
public final class ConfidenceSequences {
    /** With fewer independent groups than this a metric's standard error says too little. */
    public static final int LEAST_GROUPS = 100;

    /** The normal mixture's variance, which makes the intervals tightest near a thousand groups. */
    private static final double MIXTURE = 0.01;

    /** Of a standard error from the jackknife's twenty replicates. */
    private static final double DEGREES_OF_FREEDOM = 19;

    private static final int BISECTIONS = 50;

    /** Where the canary's figure less the main version's lies. */
    public record Interval(double lower, double upper) {}

    /** So many of so many requests had some outcome. */
    public record Share(long hits, long total) {
        double value() {
            return (double) hits / total;
        }
    }

    private ConfidenceSequences() {}

    /** For a share of the requests. It is exact for any numbers of them from 1. */
    public static Interval ofShares(Share main, Share canary, double alpha) {
        return new Interval(
                bound(canary, 0, alpha / 2) - bound(main, 1, alpha / 2),
                bound(canary, 1, alpha / 2) - bound(main, 0, alpha / 2));
    }

    /**
     * One end of Robbins's sequence with Jeffreys's prior. That mixture is within a factor of 2 sqrt(n) of the greatest
     * likelihood, so Ville's inequality rules out each share whose divergence passes this limit.
     */
    private static double bound(Share share, double end, double alpha) {
        double limit = Math.log(2 * Math.sqrt((double) share.total()) / alpha) / share.total();
        double inside = share.value();
        double outside = end;
        for (int i = 0; i < BISECTIONS; i++) {
            double middle = (inside + outside) / 2;
            if (divergence(share.value(), middle) + divergence(1 - share.value(), 1 - middle) > limit) {
                outside = middle;
            } else {
                inside = middle;
            }
        }
        return outside;
    }

    private static double divergence(double seen, double supposed) {
        return seen == 0 ? 0 : seen * Math.log(seen / supposed);
    }

    /**
     * For a metric, by the normal mixture boundary, which holds as the groups grow many. Empty while they are too few.
     *
     * @param bounded whether the metric lies between 0 and 1
     */
    public static Optional<Interval> ofMetric(Estimate main, Estimate canary, boolean bounded, double alpha) {
        long groups = Math.min(main.groups(), canary.groups());
        if (groups < LEAST_GROUPS
                || main.value() == null
                || canary.value() == null
                || main.standardError() == null
                || canary.standardError() == null) {
            return Optional.empty();
        }
        // A small sample of skewed losses that has missed their tail has both a low mean and a low spread. So a
        // group's variance is taken to be the greater of the two versions'.
        double variance = Math.max(
                Math.pow(main.standardError(), 2) * main.groups(),
                Math.pow(canary.standardError(), 2) * canary.groups());
        double error = Math.sqrt(variance / main.groups() + variance / canary.groups());
        double information = groups * MIXTURE;
        double normalSquared = (1 + 1 / information) * Math.log((1 + information) / (alpha * alpha));
        // Wallace's approximation of Student's quantile that has the same tail.
        double student = Math.sqrt(DEGREES_OF_FREEDOM * Math.expm1(normalSquared / (DEGREES_OF_FREEDOM - 0.5)));
        // No spread at all, as when every row so far was right, does not prove that there is none.
        double scale = bounded ? 1 : Math.max(Math.abs(main.value()), Math.abs(canary.value()));
        double margin = Math.max(student * error, scale * normalSquared / 2 / groups);
        double difference = canary.value() - main.value();
        return Optional.of(new Interval(difference - margin, difference + margin));
    }
}
