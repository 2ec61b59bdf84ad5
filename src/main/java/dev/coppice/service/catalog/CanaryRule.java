package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.model.Metrics;
import java.util.function.DoublePredicate;
import org.jspecify.annotations.Nullable;

/**
 * When a canary is rolled back, or promoted. Each limit is how much worse than the main version it may be. This is a
 * stored format, and has its defaults filled in.
 *
 * @param metric one that is measured on the alias's log and its labels
 * @param maxRegression in that metric's units
 * @param maxErrorIncrease as a share of the requests
 * @param slowMs the latency from which an answer counts as slow
 * @param maxSlowIncrease as a share of the answers
 * @param promote false for a rule that only ever rolls back
 * @param promoteAfterMinutes how long the canary runs at least before it is promoted
 */
public record CanaryRule(
        @Nullable String metric,
        @Nullable Double maxRegression,
        @Nullable Double maxErrorIncrease,
        @Nullable Double slowMs,
        @Nullable Double maxSlowIncrease,
        @Nullable Double confidence,
        @Nullable Boolean promote,
        @Nullable Double promoteAfterMinutes) {
    private static final double DEFAULT_INCREASE = 0.01;

    public CanaryRule {
        if (metric != null) {
            Metrics.checkKnown(metric, "canary.rule.metric");
        }
        Checks.that(metric != null || maxRegression == null, "'canary.rule.maxRegression' needs a 'metric'.");
        Checks.that(slowMs != null || maxSlowIncrease == null, "'canary.rule.maxSlowIncrease' needs 'slowMs'.");
        maxRegression = metric == null ? null : requireNonNullElse(maxRegression, 0.0);
        maxErrorIncrease = requireNonNullElse(maxErrorIncrease, DEFAULT_INCREASE);
        maxSlowIncrease = slowMs == null ? null : requireNonNullElse(maxSlowIncrease, DEFAULT_INCREASE);
        confidence = requireNonNullElse(confidence, 0.95);
        promote = requireNonNullElse(promote, true);
        check(maxRegression, "maxRegression", "a finite number", _ -> true);
        check(maxErrorIncrease, "maxErrorIncrease", "from 0 to 1", share -> share >= 0 && share <= 1);
        check(slowMs, "slowMs", "above 0", millis -> millis > 0);
        check(maxSlowIncrease, "maxSlowIncrease", "from 0 to 1", share -> share >= 0 && share <= 1);
        check(confidence, "confidence", "from 0.8 to below 1", level -> level >= 0.8 && level < 1);
        check(promoteAfterMinutes, "promoteAfterMinutes", "at least 0", minutes -> minutes >= 0);
    }

    private static void check(@Nullable Double value, String field, String range, DoublePredicate fits) {
        Checks.that(
                value == null || (Double.isFinite(value) && fits.test(value)),
                "'canary.rule.%s' must be %s.".formatted(field, range));
    }
}
