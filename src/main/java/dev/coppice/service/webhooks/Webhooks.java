package dev.coppice.service.webhooks;

import com.google.common.base.Suppliers;
import dev.coppice.service.catalog.DataSettings;
import dev.coppice.service.catalog.Lease;
import dev.coppice.service.catalog.WebhookOutbox;
import dev.coppice.service.catalog.WebhookOutbox.Delivery;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Delivers the outbox, at least once, from the replica that holds the lease. */
@Singleton
public final class Webhooks {
    private static final Logger LOG = Logger.getLogger(Webhooks.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration KEPT = Duration.ofDays(3);

    private final List<Webhook> targets;
    private final WebhookOutbox outbox;
    private final Lease lease;
    private final MeterRegistry registry;
    private final Supplier<WebhookClient> client = Suppliers.memoize(() -> new WebhookClient(TIMEOUT));

    Webhooks(WebhookSettings settings, DataSettings data, WebhookOutbox outbox, Lease lease, MeterRegistry registry) {
        System.getenv().keySet().forEach(Webhook::checkVariable);
        this.targets = new TreeMap<>(settings.targets())
                .entrySet().stream()
                        .filter(_ -> data.sendWebhooks())
                        .map(target -> new Webhook(
                                target.getKey(),
                                target.getValue().url().orElse(""),
                                target.getValue().secret().orElse(List.of()),
                                target.getValue().events().orElse(List.of())))
                        .toList();
        this.outbox = outbox;
        this.lease = lease;
        this.registry = registry;
    }

    /** In the order of their names. */
    public List<Webhook> targets() {
        return targets;
    }

    /** Sends what is due. Each target has a thread that calls this, so that a slow one holds up no other. */
    public void deliver(Webhook target) {
        while (lease.held()) {
            address();
            Optional<Delivery> next = outbox.next(target.name(), Instant.now());
            if (next.isEmpty() || !attempt(target, next.get())) {
                return;
            }
        }
    }

    private boolean attempt(Webhook target, Delivery delivery) {
        Optional<WebhookClient.Failure> failure = client.get().send(target, delivery);
        failure.ifPresentOrElse(
                failed -> {
                    outbox.failed(delivery, failed.reason(), Instant.now().plus(failed.pause()));
                    if (delivery.attempts() == 0) {
                        LOG.warnf(
                                "The webhook '%s' did not take %s, which will be sent again. %s",
                                target.name(), delivery.eventId(), failed.reason());
                    }
                },
                () -> outbox.delivered(delivery));
        count(target.name(), failure.isEmpty() ? "delivered" : "failed", 1);
        return failure.isEmpty();
    }

    /** Drops the events that no target wants, and those that one has refused for days. */
    public void sweep() {
        if (!lease.held()) {
            return;
        }
        address();
        outbox
                .expire(
                        Instant.now().minus(KEPT),
                        targets.stream().map(Webhook::name).collect(Collectors.toSet()))
                .stream()
                .collect(Collectors.groupingBy(target -> target, Collectors.counting()))
                .forEach((target, events) -> {
                    LOG.errorf(
                            "Dropped %d event(s) that the webhook '%s' did not take in %d days",
                            events, target, KEPT.toDays());
                    count(target, "dropped", events);
                });
    }

    private void address() {
        outbox.address(targets.stream().collect(Collectors.toMap(Webhook::name, Webhook::events)));
    }

    private void count(String target, String outcome, long events) {
        registry.counter("coppice.webhook.events", "webhook", target, "outcome", outcome)
                .increment((double) events);
    }
}
