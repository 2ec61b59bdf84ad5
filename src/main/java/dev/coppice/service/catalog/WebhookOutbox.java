package dev.coppice.service.catalog;

import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The events that webhooks have yet to take. An event is recorded by the transaction that it reports, so neither exists
 * without the other. Recording needs no settings, so it does not matter which replica made the change.
 */
@Singleton
public final class WebhookOutbox {
    /** One event on its way to one target. {@code attempts} have failed so far. */
    public record Delivery(long id, String eventId, String body, int attempts) {}

    /** What a target has not taken, and why its last failed attempt failed. */
    public record Backlog(long events, @Nullable String lastError) {}

    private record Body(EventType type, String timestamp, EventData data) {}

    private final Database database;

    WebhookOutbox(Database database) {
        this.database = database;
    }

    /** Call it inside the transaction that makes the change. */
    void record(EventData data) {
        Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
        database.change(handle -> handle.execute(
                "INSERT INTO webhook_outbox (event_id, type, body, created_at) VALUES (?, ?, ?, ?)",
                "evt_" + UUID.randomUUID().toString().replace("-", ""),
                data.eventType().name(),
                Json.write(new Body(data.eventType(), now.toString(), data)),
                now.toEpochMilli()));
    }

    /** Replaces each new event by a delivery to each target that wants its type. */
    public void address(Map<String, Set<EventType>> targets) {
        if (count("target IS NULL") == 0) {
            return;
        }
        database.change(handle -> {
            targets.forEach((target, types) -> handle.createUpdate(
                            "INSERT INTO webhook_outbox (event_id, type, body, created_at, target)"
                                    + " SELECT event_id, type, body, created_at, :target FROM webhook_outbox"
                                    + " WHERE target IS NULL AND type IN (<types>) ORDER BY id")
                    .bind("target", target)
                    .bindList("types", types.stream().map(EventType::name).toList())
                    .execute());
            handle.execute("DELETE FROM webhook_outbox WHERE target IS NULL");
        });
    }

    /** The target's oldest delivery that is due, of those that have been tried least. */
    public Optional<Delivery> next(String target, Instant now) {
        return database.read(handle -> handle.select(
                        "SELECT id, event_id, body, attempts FROM webhook_outbox WHERE target = ? AND due_at <= ?"
                                + " ORDER BY attempts, id LIMIT 1",
                        target,
                        now.toEpochMilli())
                .map((row, _) -> new Delivery(row.getLong(1), row.getString(2), row.getString(3), row.getInt(4)))
                .findOne());
    }

    public void delivered(Delivery delivery) {
        database.change(handle -> handle.execute("DELETE FROM webhook_outbox WHERE id = ?", delivery.id()));
    }

    public void failed(Delivery delivery, String error, Instant retryAt) {
        database.change(handle -> handle.execute(
                "UPDATE webhook_outbox SET attempts = attempts + 1, due_at = ?, last_error = ? WHERE id = ?",
                retryAt.toEpochMilli(),
                error,
                delivery.id()));
    }

    /** Drops the deliveries of events from before then that have been tried, or whose target is not one of these. */
    public List<String> expire(Instant before, Set<String> targets) {
        String old = "target IS NOT NULL AND created_at < " + before.toEpochMilli();
        if (count(old) == 0) {
            return List.of();
        }
        return database.write(handle -> handle.createQuery("DELETE FROM webhook_outbox WHERE " + old
                        + " AND (attempts > 0 OR target NOT IN (<targets>)) RETURNING target")
                .bindList("targets", targets.isEmpty() ? List.of("") : List.copyOf(targets))
                .mapTo(String.class)
                .list());
    }

    public Backlog backlog(String target) {
        return database.read(handle -> handle.select(
                        "SELECT count(*), (SELECT last_error FROM webhook_outbox WHERE target = ? AND last_error IS NOT NULL"
                                + " ORDER BY id DESC LIMIT 1) FROM webhook_outbox WHERE target = ?",
                        target,
                        target)
                .map((row, _) -> new Backlog(row.getLong(1), row.getString(2)))
                .one());
    }

    private long count(String condition) {
        return database.read(handle -> handle.select("SELECT count(*) FROM webhook_outbox WHERE " + condition)
                .mapTo(long.class)
                .one());
    }
}
