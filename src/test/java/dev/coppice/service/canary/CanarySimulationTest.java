package dev.coppice.service.canary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.driver.predictionlog.MetricEstimator;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.messages.predictionlog.PeriodMetrics.Estimate;
import dev.coppice.service.canary.RuleStatus.Verdict;
import dev.coppice.service.catalog.CanaryRule;
import dev.coppice.service.serving.UsageCounts;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * Seeded canaries that get a fifth of the traffic, and are judged again each time that it has grown by a tenth.
 * {@code -Dsimulation.runs=2000} prints the table of docs/performance.md.
 */
class CanarySimulationTest {
    private static final int RUNS = Integer.getInteger("simulation.runs", 20);
    private static final int REQUESTS = 20_000;
    private static final double CANARY_SHARE = 0.2;

    /** What becomes of one canary's requests. */
    private interface Trial {
        void request(boolean canary, SplittableRandom random);

        RuleStatus look();
    }

    /** The label and the prediction of one request's rows, in turn. */
    private interface Rows {
        float[] draw(boolean canary, SplittableRandom random);
    }

    /** Shares of the runs. {@code naive} is those in which an ordinary 95% interval on the last check ever left out 0. */
    private record Outcome(double rolledBack, double promoted, double naive, long medianRequests) {}

    @Test
    void equalVersionsAreRarelyActedOn() {
        for (Outcome equal : List.of(
                simulate("equal, errors in 5% of requests", () -> errors(0.05, 0.05, 0)),
                simulate("equal, mae", () -> metric("mae", 0, noise(1))),
                simulate(
                        "equal, rmse of log-normal errors",
                        () -> metric("rmse", 0, (_, random) ->
                                new float[] {(float) Math.exp(random.nextGaussian()), 0})),
                simulate(
                        "equal, mae of five alike rows a request",
                        () -> metric("mae", 0, (_, random) -> {
                            float error = (float) random.nextGaussian();
                            return new float[] {error, 0, error, 0, error, 0, error, 0, error, 0};
                        })),
                simulate("equal, accuracy", () -> metric("accuracy", 0, classes(1.5))))) {
            assertThat(equal.rolledBack() + equal.promoted()).isLessThanOrEqualTo(0.05);
        }
    }

    @Test
    void anOrdinaryIntervalWouldOftenHaveActed() {
        assertThat(simulate("equal, errors in 20% of requests", () -> errors(0.2, 0.2, 0))
                        .naive())
                .isGreaterThan(0.15);
    }

    @Test
    void worseVersionsAreRolledBack() {
        for (Outcome worse : List.of(
                simulate("errors in 5% against 1%", () -> errors(0.01, 0.05, 0.01)),
                simulate("mae 20% worse", () -> metric("mae", 0, noise(1.2))),
                simulate("auc 0.76 against 0.86", () -> metric("auc", 0, classes(1))))) {
            assertThat(worse.rolledBack()).isGreaterThanOrEqualTo(0.95);
            assertThat(worse.promoted()).isZero();
        }
    }

    @Test
    void betterVersionsAndThoseWithinTheirLimitArePromoted() {
        for (Outcome good : List.of(
                simulate("no errors, 1% more allowed", () -> errors(0, 0, 0.01)),
                simulate("mae 20% better", () -> metric("mae", 0, noise(0.8))),
                simulate("equal mae, 15% more allowed", () -> metric("mae", 0.12, noise(1))))) {
            assertThat(good.promoted()).isGreaterThanOrEqualTo(0.95);
            assertThat(good.rolledBack()).isZero();
        }
    }

    @Test
    void aCanaryIsRolledBackForSlowAnswersAlone() {
        CanaryRule rule = new CanaryRule(null, null, null, 50.0, null, null, null, null);
        // The buckets of about 1 ms and 130 ms.
        UsageCounts quick = usage(Map.of(143, 5000L), 0);

        assertThat(RuleStatus.of(rule, quick, quick, null).verdict()).isEqualTo(Verdict.PROMOTE);
        RuleStatus status = RuleStatus.of(rule, quick, usage(Map.of(143, 900L, 199, 100L), 0), null);
        assertThat(status.verdict()).isEqualTo(Verdict.ROLL_BACK);
        assertThat(status.reason()).startsWith("slow is 0.1 against 0, so the canary is worse by between 0.0");
    }

    @Test
    void aFewRowsThatWereAllRightProveNothing() {
        Estimate perfect = new Estimate(100, 1.0, 0.0);

        assertThat(ConfidenceSequences.ofMetric(perfect, perfect, true, 0.05)
                        .orElseThrow()
                        .upper())
                .isGreaterThan(0.05);
        assertThat(ConfidenceSequences.ofMetric(perfect, new Estimate(99, 0.0, 0.0), true, 0.05))
                .isEmpty();
    }

    private static Outcome simulate(String name, Supplier<Trial> trials) {
        int rolledBack = 0;
        int promoted = 0;
        int naive = 0;
        long[] lengths = new long[RUNS];
        for (int run = 0; run < RUNS; run++) {
            SplittableRandom random = new SplittableRandom(31L * name.hashCode() + run);
            Trial trial = trials.get();
            Verdict verdict = Verdict.WAIT;
            boolean misled = false;
            for (double next = 50; verdict == Verdict.WAIT && lengths[run] < REQUESTS; next *= 1.1) {
                for (; lengths[run] < Math.min(next, REQUESTS); lengths[run]++) {
                    trial.request(random.nextDouble() < CANARY_SHARE, random);
                }
                RuleStatus status = trial.look();
                verdict = status.verdict();
                misled |= differsAtFivePercent(status.checks().getFirst());
            }
            rolledBack += verdict == Verdict.ROLL_BACK ? 1 : 0;
            promoted += verdict == Verdict.PROMOTE ? 1 : 0;
            naive += misled ? 1 : 0;
        }
        Arrays.sort(lengths);
        Outcome outcome = new Outcome(
                (double) rolledBack / RUNS, (double) promoted / RUNS, (double) naive / RUNS, lengths[RUNS / 2]);
        System.out.println(name + ": " + outcome);
        return outcome;
    }

    /** The usual test of two shares. */
    private static boolean differsAtFivePercent(RuleStatus.RuleCheck check) {
        if (check.main() == null || check.canary() == null) {
            return false;
        }
        double pooled = (check.main() * check.mainSamples() + check.canary() * check.canarySamples())
                / (check.mainSamples() + check.canarySamples());
        double error = Math.sqrt(pooled * (1 - pooled) * (1.0 / check.mainSamples() + 1.0 / check.canarySamples()));
        return Math.abs(check.canary() - check.main()) > 1.96 * error;
    }

    private static Trial errors(double main, double canary, double limit) {
        CanaryRule rule = new CanaryRule(null, null, limit, null, null, null, null, null);
        long[][] counts = new long[2][2];
        return new Trial() {
            @Override
            public void request(boolean second, SplittableRandom random) {
                counts[second ? 1 : 0][random.nextDouble() < (second ? canary : main) ? 1 : 0]++;
            }

            @Override
            public RuleStatus look() {
                return RuleStatus.of(
                        rule,
                        usage(Map.of(0, counts[0][0]), counts[0][1]),
                        usage(Map.of(0, counts[1][0]), counts[1][1]),
                        null);
            }
        };
    }

    private static Rows noise(double canarySpread) {
        return (canary, random) -> new float[] {(float) (random.nextGaussian() * (canary ? canarySpread : 1)), 0};
    }

    /** The main version's scores of the two classes lie 1.5 deviations apart. */
    private static Rows classes(double canaryApart) {
        return (canary, random) -> {
            int label = random.nextInt(2);
            double score = random.nextGaussian() + (label - 0.5) * (canary ? canaryApart : 1.5);
            return new float[] {label, (float) (1 / (1 + Math.exp(-score)))};
        };
    }

    private static Trial metric(String name, double limit, Rows rows) {
        CanaryRule rule = new CanaryRule(name, limit, null, null, null, null, null, null);
        Objectives.Kind kind = name.startsWith("a") ? Objectives.Kind.BINARY : Objectives.Kind.REGRESSION;
        List<Arm> arms = List.of(new Arm(kind, name), new Arm(kind, name));
        UsageCounts flawless = usage(Map.of(0, 1_000_000L), 0);
        return new Trial() {
            @Override
            public void request(boolean canary, SplittableRandom random) {
                arms.get(canary ? 1 : 0).add(rows.draw(canary, random), random.nextLong() >>> 11);
            }

            @Override
            public RuleStatus look() {
                return RuleStatus.of(
                        rule,
                        flawless,
                        flawless,
                        new PeriodMetrics.Comparison(
                                arms.getFirst().estimate(), arms.getLast().estimate()));
            }
        };
    }

    /** One version's rows, which the estimator gets in batches as it does from a log. */
    private static final class Arm {
        private final MetricEstimator estimator;
        private final float[] labels = new float[REQUESTS];
        private final float[] values = new float[REQUESTS];
        private final long[] groups = new long[REQUESTS];
        private int rows;

        Arm(Objectives.Kind kind, String metric) {
            estimator = new MetricEstimator(Measure.usual(kind, 0.5).only(List.of(metric)), 1);
        }

        void add(float[] request, long group) {
            for (int i = 0; i < request.length; i += 2, rows++) {
                labels[rows] = request[i];
                values[rows] = request[i + 1];
                groups[rows] = group;
            }
        }

        Estimate estimate() {
            estimator.add(
                    new Predicted(Arrays.copyOf(values, rows), Arrays.copyOf(labels, rows), null),
                    Arrays.copyOf(groups, rows));
            rows = 0;
            return estimator.estimate();
        }
    }

    private static UsageCounts usage(Map<Integer, Long> latencies, long errors) {
        return new UsageCounts(0, 0, latencies, Map.of("internal", errors), null, 0, 0, 0, null);
    }
}
