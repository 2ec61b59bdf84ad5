package dev.coppice.messages.predictionlog;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How an alias's versions did on the labelled rows that they scored in one period. This is a stored format.
 *
 * @param key an hour's or a day's start in milliseconds, or a move's number
 * @param comparison for a move whose canary has a rule on a metric
 */
public record PeriodMetrics(
        Span span,
        long key,
        List<VersionMetrics> versions,
        @Nullable Comparison comparison) {

    /** What the rows are grouped by. Hours and days are those of UTC. */
    public enum Span {
        MOVE,
        DAY,
        HOUR;

        /** The length of an hour or a day. */
        public long millis() {
            return (this == DAY ? Duration.ofDays(1) : Duration.ofHours(1)).toMillis();
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** One version in one role. A metric that cannot be computed is left out. */
    public record VersionMetrics(int version, String role, long labelledRows, Map<String, Double> metrics) {}

    /** The main version's and the canary's value of the rule's metric. */
    public record Comparison(Estimate main, Estimate canary) {}

    /**
     * A metric over the first prediction of each id. Its value and its error are null while the rows are too few.
     *
     * @param groups how many requests or routing keys those rows came from, which is how many were dealt independently
     */
    public record Estimate(
            long groups, @Nullable Double value, @Nullable Double standardError) {
        public static final Estimate NONE = new Estimate(0, null, null);
    }

    public long labelledRows() {
        return versions.stream().mapToLong(VersionMetrics::labelledRows).sum();
    }
}
