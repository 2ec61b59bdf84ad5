package dev.coppice.service.catalog;

import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** What has been changed, and by whom. A change is recorded by its own transaction, so neither exists without the other. */
@Singleton
public final class ChangeLog {
    /** What is null or empty matches every change. */
    public record Filter(
            List<Change.Action> actions,
            @Nullable String name,
            @Nullable String caller,
            @Nullable Long job) {}

    private final Database database;

    ChangeLog(Database database) {
        this.database = database;
    }

    /** Call it inside the transaction that makes the change. It is recorded under the thread's {@link Caller}. */
    public void record(Change.Action action, String name, Map<String, ?> details) {
        Caller caller = Caller.current();
        database.change(handle -> handle.createUpdate(
                        "INSERT INTO changes (changed_at, caller, action, name, job_id, details) VALUES (?, ?, ?, ?, ?, ?)")
                .bind(0, System.currentTimeMillis())
                .bind(1, caller.name())
                .bind(2, action.toString())
                .bind(3, name)
                .bind(4, caller.job())
                .bind(5, Json.write(new TreeMap<>(details)))
                .execute());
    }

    public Page<Change> list(Filter filter, ListQuery query) {
        SqlList list = SqlList.byNumber("changes", "id", query)
                .during("changed_at")
                .search("name || ' ' || action || ' ' || caller || ' ' || details")
                .whereIn("action", filter.actions())
                .whereIfGiven("name = ?", filter.name())
                .whereIfGiven("caller = ?", filter.caller())
                .whereIfGiven("job_id = ?", filter.job());
        return database.read(handle -> list.page(handle, Map.of(), "SELECT * FROM changes", ChangeLog::change));
    }

    /** How many changes were made before then. */
    public long countBefore(Instant time) {
        return database.read(
                handle -> handle.select("SELECT count(*) FROM changes WHERE changed_at < ?", time.toEpochMilli())
                        .mapTo(long.class)
                        .one());
    }

    /** Deletes those changes, and gives their number. */
    public long deleteBefore(Instant time) {
        return database.write(handle -> {
            int count = handle.execute("DELETE FROM changes WHERE changed_at < ?", time.toEpochMilli());
            if (count > 0) {
                record(Change.Action.CHANGES_DELETED, "changes", Map.of("count", count, "before", time.toString()));
            }
            return count;
        });
    }

    @SuppressWarnings("unchecked") // A JSON object's keys are strings.
    private static Change change(ResultSet row, StatementContext context) throws SQLException {
        return new Change(
                row.getLong("id"),
                Instant.ofEpochMilli(row.getLong("changed_at")),
                row.getString("caller"),
                row.getString("action"),
                row.getString("name"),
                row.getString("job_id"),
                Json.read(row.getString("details"), Map.class));
    }
}
