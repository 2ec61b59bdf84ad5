package dev.coppice.service.api.models;

import dev.coppice.service.canary.RuleStatus;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.Route;
import dev.coppice.service.serving.Role;
import dev.coppice.service.serving.ShadowDifference;
import dev.coppice.service.serving.UsageCounts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the versions of an alias answered after one of its moves, on all replicas, and what any canary's rule makes of that. */
public record TrafficView(
        String model,
        String alias,
        long move,
        @Nullable Instant since,
        List<VersionTraffic> versions,
        @Nullable RuleStatus rule) {
    /** {@code requests} includes the {@code errors}; {@code rows} and the latency are of the others. */
    public record VersionTraffic(
            int version,
            Role role,
            long requests,
            long rows,
            long errors,
            Map<String, Long> errorsByCode,
            @Nullable Latency latencyMs,
            @Nullable ShadowTraffic shadow) {}

    /** The time from a request's last byte to its answer. */
    public record Latency(double mean, double p50, double p99) {}

    /** A difference is the shadow's prediction less the main version's. */
    public record ShadowTraffic(
            long dropped,
            long skipped,
            @Nullable String lastError,
            long comparedRows,
            @Nullable Double meanDifference,
            @Nullable Double meanAbsoluteDifference,
            @Nullable Double maxAbsoluteDifference,
            @Nullable Double labelDisagreement) {}

    /** {@code usages} are in the order of the route's versions. */
    static TrafficView of(
            String model, String alias, AliasMove move, List<UsageCounts> usages, @Nullable RuleStatus rule) {
        Route route = move.route();
        Role second = route.canary() != null ? Role.CANARY : Role.SHADOW;
        return new TrafficView(
                model,
                alias,
                move.id(),
                move.at(),
                IntStream.range(0, usages.size())
                        .mapToObj(i -> version(route.versions().get(i), i == 0 ? Role.MAIN : second, usages.get(i)))
                        .toList(),
                rule);
    }

    private static VersionTraffic version(int version, Role role, UsageCounts usage) {
        long answered = usage.answered();
        return new VersionTraffic(
                version,
                role,
                answered + usage.failed(),
                usage.rows(),
                usage.failed(),
                usage.errors(),
                answered == 0
                        ? null
                        : new Latency(
                                millis((double) usage.nanos() / answered),
                                millis(usage.latency(0.5)),
                                millis(usage.latency(0.99))),
                role == Role.SHADOW ? shadow(usage) : null);
    }

    private static ShadowTraffic shadow(UsageCounts usage) {
        ShadowDifference difference = usage.difference();
        return new ShadowTraffic(
                usage.dropped(),
                usage.skipped(),
                usage.lastError(),
                difference.rows(),
                mean(difference.signed(), difference.rows()),
                mean(difference.absolute(), difference.rows()),
                difference.rows() == 0 ? null : difference.max(),
                mean((double) difference.disagreements(), difference.labelled()));
    }

    private static @Nullable Double mean(double sum, long count) {
        return count == 0 ? null : sum / count;
    }

    private static double millis(double nanos) {
        return Math.round(nanos / 1e3) / 1e3;
    }
}
