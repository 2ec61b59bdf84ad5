package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The moves of aliases, and the traffic that followed each. A history goes with its alias. */
@Singleton
public final class AliasHistory {
    /** What {@link #move} reads, of the table as {@code h}. */
    static final String COLUMNS = "h.id, h.route, h.cause, h.job_id, h.restores, h.rule_finding, h.moved_at";

    private final Database database;

    AliasHistory(Database database) {
        this.database = database;
    }

    static AliasMove move(ResultSet row) throws SQLException {
        Long at = number(row, "moved_at");
        return new AliasMove(
                row.getLong("id"),
                Json.read(row.getString("route"), Route.class),
                new AliasMove.Reason(
                        AliasMove.Cause.valueOf(row.getString("cause")),
                        number(row, "job_id"),
                        number(row, "restores"),
                        row.getString("rule_finding")),
                at == null ? null : Instant.ofEpochMilli(at));
    }

    private static @Nullable Long number(ResultSet row, String column) throws SQLException {
        long value = row.getLong(column);
        return row.wasNull() ? null : value;
    }

    void append(String model, String alias, Route route, AliasMove.Reason reason) {
        database.change(handle -> handle.createUpdate(
                        "INSERT INTO alias_moves (model, alias, route, cause, job_id, restores, moved_at, rule_finding)"
                                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
                .bind(0, model)
                .bind(1, alias)
                .bind(2, Json.write(route))
                .bind(3, reason.cause().name())
                .bind(4, reason.job())
                .bind(5, reason.restores())
                .bind(6, System.currentTimeMillis())
                .bind(7, reason.finding())
                .execute());
    }

    /** The moves before the one numbered {@code below}, newest first. */
    public List<AliasMove> before(String model, String alias, long below, int limit) {
        return database.read(handle -> handle.select(
                        "SELECT " + COLUMNS
                                + " FROM alias_moves h WHERE model = ? AND alias = ? AND id < ? ORDER BY id DESC LIMIT ?",
                        model,
                        alias,
                        below,
                        limit)
                .map((row, _) -> move(row))
                .list());
    }

    /**
     * The move whose main version a rollback returns to: the newest that would change something, and that no rollback
     * has undone. An alias that began with a second version returns to that beginning, without it.
     */
    public Optional<AliasMove> rollbackTarget(String model, String alias, AliasMove present) {
        for (AliasMove move = present; ; ) {
            long below = requireNonNullElse(move.reason().restores(), move.id());
            Optional<AliasMove> earlier =
                    before(model, alias, below, 1).stream().findFirst();
            move = earlier.orElse(move);
            if (!Route.to(move.route().version()).equals(present.route())) {
                return Optional.of(move);
            }
            if (earlier.isEmpty()) {
                return Optional.empty();
            }
        }
    }

    /** The document that {@link #reviseTraffic} last stored. */
    public Optional<String> traffic(long move) {
        return database.read(
                handle -> handle.select("SELECT traffic FROM alias_moves WHERE id = ? AND traffic IS NOT NULL", move)
                        .mapTo(String.class)
                        .findOne());
    }

    /** Replaces a move's document by what {@code revise} makes of it. It does nothing if the alias is gone. */
    public void reviseTraffic(long move, Function<Optional<String>, String> revise) {
        database.change(handle ->
                handle.execute("UPDATE alias_moves SET traffic = ? WHERE id = ?", revise.apply(traffic(move)), move));
    }
}
