package dev.coppice.service.catalog;

import dev.coppice.lib.json.Json;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The retention rule, and what the catalog knows of the age and the use of versions and jobs. */
@Singleton
public final class RetentionCatalog {
    private final Database database;
    private final ChangeLog changes;

    RetentionCatalog(Database database, ChangeLog changes) {
        this.database = database;
        this.changes = changes;
    }

    public RetentionRule rule() {
        return Json.read(
                database.read(handle -> handle.select("SELECT rule FROM retention")
                        .mapTo(String.class)
                        .one()),
                RetentionRule.class);
    }

    public void setRule(RetentionRule rule) {
        database.change(handle -> {
            if (!rule.equals(rule())) {
                handle.execute("UPDATE retention SET rule = ?", Json.write(rule));
                changes.record(Change.Action.RETENTION_SAVED, "retention", Map.of("rule", rule));
            }
        });
    }

    /** Notes that a version may get requests until then, without being noted again. */
    public void usedUntil(ModelVersion version, Instant time) {
        database.change(handle -> handle.execute(
                "UPDATE model_versions SET used_until = ? WHERE model = ? AND version = ? AND used_until < ?",
                time.toEpochMilli(),
                version.model(),
                version.version(),
                time.toEpochMilli()));
    }

    /** The versions of a model that any replica may have had a request for since then. */
    public List<Integer> usedSince(String model, Instant time) {
        return database.read(handle -> handle.select(
                        "SELECT version FROM model_versions WHERE model = ? AND used_until >= ?",
                        model,
                        time.toEpochMilli())
                .mapTo(int.class)
                .list());
    }

    /** The models that any replica may have had a request for since then, the latest first. */
    public List<String> modelsUsedSince(Instant time) {
        return database.read(handle -> handle.select(
                        "SELECT model FROM model_versions WHERE used_until >= ? GROUP BY model ORDER BY max(used_until) DESC, model",
                        time.toEpochMilli())
                .mapTo(String.class)
                .list());
    }

    /** The models that have several versions, of which one is from before then. */
    public List<String> modelsWithVersionsBefore(Instant time) {
        return database.read(handle -> handle.select(
                        "SELECT model FROM model_versions GROUP BY model HAVING count(*) > 1 AND min(created_at) <= ? ORDER BY model",
                        time.toEpochMilli())
                .mapTo(String.class)
                .list());
    }

    /** The jobs that ended before then and are not among the newest ended ones, oldest first. */
    public List<Long> jobsEndedBefore(Instant time, int keepLast) {
        return database.read(handle -> handle.select(
                        "SELECT id FROM jobs WHERE finished_at <= ? AND id NOT IN"
                                + " (SELECT id FROM jobs WHERE finished_at IS NOT NULL ORDER BY id DESC LIMIT ?) ORDER BY id",
                        time.toEpochMilli(),
                        keepLast)
                .mapTo(long.class)
                .list());
    }

    /** Of the jobs from {@code first} to {@code last}, those whose files or whose run in MLflow still need their record. */
    public List<Long> unsettledJobs(long first, long last) {
        return database.read(handle -> handle.select(
                        "SELECT id FROM jobs WHERE id BETWEEN ? AND ?"
                                + " AND (needs_cleanup = 1 OR id IN (SELECT job_id FROM tracking_outbox))",
                        first,
                        last)
                .mapTo(long.class)
                .list());
    }

    /** The stored versions that those jobs made, by job. */
    public Map<Long, ArtifactId> versionsMadeBy(long first, long last) {
        return database.read(handle -> handle.select(
                        "SELECT job_id, kind, name, version FROM lineage_artifacts"
                                + " WHERE job_id BETWEEN ? AND ? AND kind = 'model' AND state = 'PRESENT'",
                        first,
                        last)
                .map((row, _) -> Map.entry(row.getLong(1), ArtifactId.of(row)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
