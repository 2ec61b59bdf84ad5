package dev.coppice.service.catalog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.messages.predictionlog.LoggedVersion;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** The prediction logs of aliases: their settings and counts, and the versions that they have rows of. */
@Singleton
public final class LogCatalog {
    private static final String SELECT = "SELECT * FROM prediction_logs";

    private final Database database;

    LogCatalog(Database database) {
        this.database = database;
    }

    public List<PredictionLog> list() {
        return database.read(handle ->
                handle.select(SELECT + " ORDER BY id").map(LogCatalog::log).list());
    }

    public Optional<PredictionLog> find(String model, String alias) {
        return database.read(handle -> handle.select(SELECT + " WHERE model = ? AND alias = ?", model, alias)
                .map(LogCatalog::log)
                .findOne());
    }

    public Optional<PredictionLog> find(long id) {
        return database.read(handle ->
                handle.select(SELECT + " WHERE id = ?", id).map(LogCatalog::log).findOne());
    }

    public void add(String model, String alias, String dataset, LogSettings settings) {
        database.change(handle -> {
            String users =
                    "SELECT 1 FROM datasets WHERE name = ? UNION SELECT 1 FROM prediction_logs WHERE dataset = ?";
            if (handle.select(users, dataset, dataset)
                    .mapTo(int.class)
                    .findFirst()
                    .isPresent()) {
                throw new CoppiceException(
                        ErrorCode.CONFLICT,
                        "Cannot log to '%s': there is a dataset or a log of that name. Choose another 'dataset'."
                                .formatted(dataset));
            }
            handle.execute(
                    "INSERT INTO prediction_logs (model, alias, dataset, settings) VALUES (?, ?, ?, ?)",
                    model,
                    alias,
                    dataset,
                    Json.write(settings));
        });
    }

    public void configure(long log, LogSettings settings) {
        update(log, "settings = ?", Json.write(settings));
    }

    /** Its files must be retired in the same transaction. */
    public void delete(long log) {
        database.change(handle -> handle.execute("DELETE FROM prediction_logs WHERE id = ?", log));
    }

    public void countLogged(long log, long rows) {
        update(log, "logged_rows = logged_rows + ?", rows);
    }

    public void countDropped(long log, long rows) {
        update(log, "dropped_rows = dropped_rows + ?", rows);
    }

    /** Asks for a pass, and gives the number that {@link PredictionLog#flushesDone} has reached once it is over. */
    public long askFlush(long log) {
        return database.atomically(() -> {
            update(log, "flushes_asked = flushes_asked + ?", 1);
            return find(log).map(PredictionLog::flushesAsked).orElse(0L);
        });
    }

    /** Ends a pass that began when the log was as given. */
    public void passEnded(PredictionLog log, @Nullable String error) {
        database.change(
                handle -> handle.createUpdate("UPDATE prediction_logs SET flushes_done = :asked, last_error = :error"
                                + " WHERE id = :id AND flushes_done <= :asked")
                        .bind("asked", log.flushesAsked())
                        .bind("error", error)
                        .bind("id", log.id())
                        .execute());
    }

    public void addVersion(long log, LoggedVersion version) {
        database.change(handle -> handle.execute(
                "INSERT INTO log_versions (log_id, version, document) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                log,
                version.version(),
                Json.write(version)));
    }

    public List<LoggedVersion> versions(long log) {
        return database.read(handle -> handle.select("SELECT document FROM log_versions WHERE log_id = ?", log)
                .map((row, _) -> Json.read(row.getString(1), LoggedVersion.class))
                .list());
    }

    /** Refuses to change a dataset that is a log. {@code verb} is what was to be done to it. */
    static void checkNotDataset(Handle handle, String name, String verb) {
        handle.select(SELECT + " WHERE dataset = ?", name)
                .map(LogCatalog::log)
                .findOne()
                .ifPresent(log -> {
                    throw new CoppiceException(
                            ErrorCode.CONFLICT,
                            "Cannot %s '%s': it is the prediction log of %s@%s. Delete the log first."
                                    .formatted(verb, name, log.model(), log.alias()));
                });
    }

    /** Refuses to delete an alias that has a log, whose rows would go with it. */
    static void checkAliasHasNone(Handle handle, String model, String alias) {
        if (handle.select(SELECT + " WHERE model = ? AND alias = ?", model, alias)
                .map(LogCatalog::log)
                .findOne()
                .isPresent()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT,
                    "Cannot delete %s@%s: it has a prediction log. Delete the log first.".formatted(model, alias));
        }
    }

    private void update(long log, String assignment, Object value) {
        database.change(
                handle -> handle.execute("UPDATE prediction_logs SET " + assignment + " WHERE id = ?", value, log));
    }

    private static PredictionLog log(ResultSet row, StatementContext context) throws SQLException {
        return new PredictionLog(
                row.getLong("id"),
                row.getString("model"),
                row.getString("alias"),
                row.getString("dataset"),
                Json.read(row.getString("settings"), LogSettings.class),
                row.getLong("revision"),
                row.getLong("flushes_asked"),
                row.getLong("flushes_done"),
                row.getLong("logged_rows"),
                row.getLong("dropped_rows"),
                row.getString("last_error"));
    }
}
