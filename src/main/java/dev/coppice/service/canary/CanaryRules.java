package dev.coppice.service.canary;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.Checks;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Measurable;
import dev.coppice.lib.model.Metrics;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.Objectives;
import dev.coppice.messages.predictionlog.PeriodMetrics;
import dev.coppice.service.canary.RuleStatus.Verdict;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.Caller;
import dev.coppice.service.catalog.CanaryRule;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.LogCatalog;
import dev.coppice.service.catalog.LogMetricsCatalog;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.Route;
import dev.coppice.service.serving.AliasMover;
import dev.coppice.service.serving.ModelDirectory;
import dev.coppice.service.serving.Traffic;
import dev.coppice.service.serving.UsageCounts;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Applies the rules of canaries to what all replicas have counted and logged since each one's move. */
@Singleton
public final class CanaryRules {
    private static final Logger LOG = Logger.getLogger(CanaryRules.class);

    private final Lease lease;
    private final ModelDirectory directory;
    private final AliasMover mover;
    private final Traffic traffic;
    private final LogCatalog logs;
    private final LogMetricsCatalog metrics;

    CanaryRules(
            Lease lease,
            ModelDirectory directory,
            AliasMover mover,
            Traffic traffic,
            LogCatalog logs,
            LogMetricsCatalog metrics) {
        this.lease = lease;
        this.directory = directory;
        this.mover = mover;
        this.traffic = traffic;
        this.logs = logs;
        this.metrics = metrics;
    }

    /** Refuses a route whose rule could never get the evidence that it asks for. */
    public void check(String model, String alias, Route route) {
        Route.Canary canary = route.canary();
        String metric =
                canary == null || canary.rule() == null ? null : canary.rule().metric();
        if (metric == null) {
            return;
        }
        for (int number : route.versions()) {
            Model version = directory.readAfresh(model + "@" + number).model();
            Objectives.Kind kind = version.outputStage().kind();
            String refusal = "Cannot judge version %d by %s: ".formatted(number, metric);
            Measurable.obstacle(version).ifPresent(obstacle -> {
                throw invalidRequest(refusal + obstacle);
            });
            Checks.that(
                    Metrics.measures(metric, kind) && !metric.equals("quantile"),
                    refusal + "use a metric such as " + String.join(", ", Metrics.usual(kind)) + ".");
        }
        if (!isLogging(model, alias)) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot judge a canary by %s: '%s' logs no predictions for labels to reach. Start its log first."
                            .formatted(metric, alias));
        }
    }

    private boolean isLogging(String model, String alias) {
        return logs.find(model, alias)
                .filter(log -> log.settings().percent() > 0)
                .isPresent();
    }

    /** Empty for a move without a rule. */
    public Optional<RuleStatus> status(String model, String alias, AliasMove move) {
        Route.Canary canary = move.route().canary();
        CanaryRule rule = canary == null ? null : canary.rule();
        if (rule == null) {
            return Optional.empty();
        }
        List<UsageCounts> usages = traffic.since(move);
        RuleStatus status = RuleStatus.of(
                rule,
                usages.getFirst(),
                usages.getLast(),
                logs.find(model, alias)
                        .flatMap(log -> metrics.find(log.id(), PeriodMetrics.Span.MOVE, move.id()))
                        .map(PeriodMetrics::comparison)
                        .orElse(null));
        return Optional.of(
                switch (status.verdict()) {
                    case ROLL_BACK -> status;
                    case PROMOTE ->
                        obstacle(model, move, rule)
                                .map(why -> status.held("Every check has passed, but " + why))
                                .orElse(status);
                    case WAIT ->
                        rule.metric() == null || isLogging(model, alias)
                                ? status
                                : status.held(status.reason() + " The alias no longer logs its predictions.");
                });
    }

    private Optional<String> obstacle(String model, AliasMove move, CanaryRule rule) {
        if (!requireNonNull(rule.promote())) {
            return Optional.of("the rule does not promote.");
        }
        long millis = Duration.between(requireNonNull(move.at()), Instant.now()).toMillis();
        if (millis < requireNonNullElse(rule.promoteAfterMinutes(), 0.0) * 60_000) {
            return Optional.of("'promoteAfterMinutes' have not passed.");
        }
        return mover.wouldMisreadTensors(model, move)
                ? Optional.of("callers send input__0 tensors that are not the canary's features.")
                : Optional.empty();
    }

    /** Acts on every rule whose evidence is enough, if this replica holds the lease. One that fails holds up no other. */
    public void applyAll() {
        RuntimeException failure = null;
        for (ModelEntry entry : lease.held() ? directory.list() : List.<ModelEntry>of()) {
            for (Map.Entry<String, AliasMove> alias : entry.aliases().entrySet()) {
                try {
                    apply(entry.name(), alias.getKey(), alias.getValue());
                } catch (RuntimeException e) {
                    failure = e;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Any replica may call it: the commit checks that the move is still the last, so only one of them acts. */
    public void apply(String model, String alias, AliasMove move) {
        status(model, alias, move)
                .filter(status -> status.verdict() != Verdict.WAIT)
                .ifPresent(status -> {
                    List<Integer> versions = move.route().versions();
                    boolean promotes = status.verdict() == Verdict.PROMOTE;
                    String finding = "%s version %d: %s"
                            .formatted(promotes ? "Promoted" : "Rolled back", versions.getLast(), status.reason());
                    int winner = promotes ? versions.getLast() : versions.getFirst();
                    if (Caller.rule("canary").call(() -> mover.endCanary(model, alias, move, winner, finding))) {
                        LOG.infof("The rule of %s@%s has acted. %s", model, alias, finding);
                    }
                });
    }
}
