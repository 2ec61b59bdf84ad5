package dev.coppice.service.catalog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Schedules, each with the time of its next run. */
@Singleton
public final class ScheduleCatalog {
    private final Database database;
    private final WebhookOutbox outbox;
    private final ChangeLog changes;

    ScheduleCatalog(Database database, WebhookOutbox outbox, ChangeLog changes) {
        this.changes = changes;
        this.database = database;
        this.outbox = outbox;
    }

    /** Says whether the name is new. Putting the same schedule again changes nothing, and so loses no run that is due. */
    public boolean put(String name, Schedule.Definition definition, Instant firstRun) {
        return database.write(handle -> {
            Optional<Schedule> earlier = find(name);
            if (earlier.filter(old -> old.definition().equals(definition)).isPresent()) {
                return false;
            }
            for (String model : new RequestNames(definition.job()).modelsRead()) {
                RequestNames.numbered(ArtifactId.Kind.MODEL, model)
                        .ifPresent(version -> JobPins.requireVersion(handle, version));
            }
            handle.execute("DELETE FROM schedules WHERE name = ?", name);
            handle.createUpdate(
                            "INSERT INTO schedules (name, cron, time_zone, job, caller, next_run_at, last_job, paused)"
                                    + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
                    .bind(0, name)
                    .bind(1, definition.cron())
                    .bind(2, definition.timeZone())
                    .bind(3, definition.job())
                    .bind(4, definition.caller())
                    .bind(5, firstRun.toEpochMilli())
                    .bind(6, earlier.map(Schedule::lastJob).orElse(null))
                    .bind(7, earlier.filter(Schedule::paused).isPresent() ? 1 : 0)
                    .execute();
            changes.record(
                    Change.Action.SCHEDULE_SAVED,
                    name,
                    Map.of("cron", definition.cron(), "timeZone", definition.timeZone()));
            return earlier.isEmpty();
        });
    }

    public Optional<Schedule> find(String name) {
        return select("WHERE name = ?", name).stream().findFirst();
    }

    public Schedule get(String name) {
        return find(name).orElseThrow(() -> unknown(name));
    }

    public List<Schedule> all() {
        return select("ORDER BY name");
    }

    public void delete(String name) {
        database.change(handle -> {
            if (handle.execute("DELETE FROM schedules WHERE name = ?", name) == 0) {
                throw unknown(name);
            }
            changes.record(Change.Action.SCHEDULE_DELETED, name, Map.of());
        });
    }

    public void pause(String name) {
        setPaused(name, 1, Change.Action.SCHEDULE_PAUSED);
    }

    public void resume(String name) {
        setPaused(name, 0, Change.Action.SCHEDULE_RESUMED);
    }

    private void setPaused(String name, int paused, Change.Action action) {
        database.change(handle -> {
            long id = get(name).id();
            if (handle.execute("UPDATE schedules SET paused = ? WHERE id = ? AND paused <> ?", paused, id, paused)
                    == 1) {
                changes.record(action, name, Map.of());
            }
        });
    }

    /** Those that are not paused, and whose last run could submit no job. */
    public List<Schedule> failing() {
        return select("WHERE paused = 0 AND last_run LIKE ? ORDER BY name", "%\"failed\"%").stream()
                .filter(schedule ->
                        schedule.lastRun() != null && schedule.lastRun().error() != null)
                .toList();
    }

    /** Lets the time that was due pass without a run. */
    public void pass(Schedule schedule, Instant next) {
        database.change(handle -> handle.execute(
                "UPDATE schedules SET next_run_at = ? WHERE id = ? AND next_run_at = ?",
                next.toEpochMilli(),
                schedule.id(),
                schedule.nextRunAt().toEpochMilli()));
    }

    public List<Schedule> due(Instant now) {
        return select("WHERE next_run_at <= ? ORDER BY next_run_at, name", now.toEpochMilli());
    }

    /** Whether the run that was due for this schedule still is: nobody has made it, or replaced or removed the schedule. */
    public boolean stillDue(Schedule schedule) {
        return !select(
                        "WHERE id = ? AND next_run_at = ?",
                        schedule.id(),
                        schedule.nextRunAt().toEpochMilli())
                .isEmpty();
    }

    /** Records the run that was due, unless it no longer is. */
    public void ran(Schedule schedule, Schedule.Run run, Instant next) {
        database.change(handle -> {
            if (!stillDue(schedule)) {
                return;
            }
            handle.createUpdate("UPDATE schedules SET next_run_at = ?, last_job = ?, last_run = ? WHERE id = ?")
                    .bind(0, next.toEpochMilli())
                    .bind(1, run.job() == null ? schedule.lastJob() : Long.valueOf(run.job()))
                    .bind(2, Json.write(run))
                    .bind(3, schedule.id())
                    .execute();
            if (run.error() != null) {
                outbox.record(new EventData.ScheduleFailed(schedule.name(), run.dueAt(), run.error()));
            }
        });
    }

    private static CoppiceException unknown(String name) {
        return new CoppiceException(
                ErrorCode.NOT_FOUND, "No schedule '" + name + "'. GET /api/v1/schedules lists them.");
    }

    private List<Schedule> select(String condition, Object... values) {
        return database.read(handle -> handle.select("SELECT * FROM schedules " + condition, values)
                .map((row, _) -> schedule(row))
                .list());
    }

    private static Schedule schedule(ResultSet row) throws SQLException {
        String job = row.getString("last_job");
        String run = row.getString("last_run");
        return new Schedule(
                row.getLong("id"),
                row.getString("name"),
                new Schedule.Definition(
                        row.getString("cron"),
                        row.getString("time_zone"),
                        row.getString("job"),
                        row.getString("caller")),
                Instant.ofEpochMilli(row.getLong("next_run_at")),
                row.getInt("paused") != 0,
                job == null ? null : Long.valueOf(job),
                run == null ? null : Json.read(run, Schedule.Run.class));
    }
}
