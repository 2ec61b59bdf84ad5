package dev.coppice.service.canary;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.table.Cells;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Estimate;
import dev.coppice.service.canary.ConfidenceSequences.Interval;
import dev.coppice.service.canary.ConfidenceSequences.Share;
import dev.coppice.service.catalog.CanaryRule;
import dev.coppice.service.serving.UsageCounts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a canary's rule makes of the evidence so far. */
public record RuleStatus(Verdict verdict, String reason, List<RuleCheck> checks) {

    /** What is to be done with the canary. */
    public enum Verdict {
        @JsonProperty("wait")
        WAIT,
        @JsonProperty("promote")
        PROMOTE,
        @JsonProperty("rollBack")
        ROLL_BACK
    }

    /**
     * One comparison of the two versions. The canary is worse by between {@code lower} and {@code upper}, and may be worse by
     * {@code limit}.
     *
     * @param name {@code errors}, {@code slow}, or the metric
     * @param mainSamples the independent observations of the main version: requests, or routing keys
     */
    public record RuleCheck(
            String name,
            @Nullable Double main,
            @Nullable Double canary,
            long mainSamples,
            long canarySamples,
            @Nullable Double lower,
            @Nullable Double upper,
            double limit) {

        boolean failed() {
            return lower != null && lower > limit;
        }

        boolean passed() {
            return upper != null && upper < limit;
        }

        String describe() {
            return "%s is %s against %s, so the canary is worse by between %s and %s where %s is allowed"
                    .formatted(name, shown(canary), shown(main), shown(lower), shown(upper), shown(limit));
        }

        private static String shown(@Nullable Double value) {
            return Cells.text(BigDecimal.valueOf(requireNonNull(value))
                    .round(new MathContext(3))
                    .doubleValue());
        }
    }

    /**
     * Rolls back when some check is surely past its limit, and promotes when all are surely within theirs. The checks
     * share the rule's chance of being wrong.
     *
     * @param metric null while no row is labelled
     */
    public static RuleStatus of(
            CanaryRule rule, UsageCounts main, UsageCounts canary, PeriodMetrics.@Nullable Comparison metric) {
        int count = 1 + (rule.slowMs() == null ? 0 : 1) + (rule.metric() == null ? 0 : 1);
        double alpha = (1 - requireNonNull(rule.confidence())) / count;
        List<RuleCheck> checks = new ArrayList<>();
        checks.add(ofShares("errors", errors(main), errors(canary), requireNonNull(rule.maxErrorIncrease()), alpha));
        if (rule.slowMs() != null) {
            checks.add(ofShares(
                    "slow",
                    slow(main, rule.slowMs()),
                    slow(canary, rule.slowMs()),
                    requireNonNull(rule.maxSlowIncrease()),
                    alpha));
        }
        if (rule.metric() != null) {
            checks.add(ofMetric(
                    rule.metric(),
                    metric == null ? Estimate.NONE : metric.main(),
                    metric == null ? Estimate.NONE : metric.canary(),
                    requireNonNull(rule.maxRegression()),
                    alpha));
        }
        if (checks.stream().anyMatch(RuleCheck::failed)) {
            return new RuleStatus(Verdict.ROLL_BACK, join(checks.stream().filter(RuleCheck::failed)), checks);
        }
        if (checks.stream().allMatch(RuleCheck::passed)) {
            return new RuleStatus(Verdict.PROMOTE, join(checks.stream()), checks);
        }
        List<String> open = checks.stream()
                .filter(check -> !check.passed())
                .map(RuleCheck::name)
                .toList();
        return new RuleStatus(
                Verdict.WAIT, "The evidence is not yet enough on " + String.join(", ", open) + ".", checks);
    }

    /** The same evidence, on which the rule does not act for this reason. */
    RuleStatus held(String why) {
        return new RuleStatus(Verdict.WAIT, why, checks);
    }

    private static String join(Stream<RuleCheck> checks) {
        return checks.map(RuleCheck::describe).collect(Collectors.joining("; ", "", "."));
    }

    private static Share errors(UsageCounts usage) {
        return new Share(usage.failed(), usage.failed() + usage.answered());
    }

    private static Share slow(UsageCounts usage, double millis) {
        return new Share(usage.slowerThan(millis * 1e6), usage.answered());
    }

    private static RuleCheck ofShares(String name, Share main, Share canary, double limit, double alpha) {
        Interval worse =
                main.total() == 0 || canary.total() == 0 ? null : ConfidenceSequences.ofShares(main, canary, alpha);
        return new RuleCheck(
                name,
                main.total() == 0 ? null : main.value(),
                canary.total() == 0 ? null : canary.value(),
                main.total(),
                canary.total(),
                worse == null ? null : worse.lower(),
                worse == null ? null : worse.upper(),
                limit);
    }

    private static RuleCheck ofMetric(String name, Estimate main, Estimate canary, double limit, double alpha) {
        boolean higherIsBetter = Metrics.higherIsBetter(name);
        Interval worse = ConfidenceSequences.ofMetric(main, canary, higherIsBetter || name.contains("error"), alpha)
                .map(more -> higherIsBetter ? new Interval(-more.upper(), -more.lower()) : more)
                .orElse(null);
        return new RuleCheck(
                name,
                main.value(),
                canary.value(),
                main.groups(),
                canary.groups(),
                worse == null ? null : worse.lower(),
                worse == null ? null : worse.upper(),
                limit);
    }
}
