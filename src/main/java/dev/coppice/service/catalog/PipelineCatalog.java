package dev.coppice.service.catalog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.messages.SavedPipeline;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** Saved pipelines. A version never changes, and its number is never used again. */
@Singleton
public final class PipelineCatalog {
    private static final String SELECT = "SELECT * FROM pipeline_versions v WHERE ";

    private final Database database;
    private final ChangeLog changes;
    private final LineageRecords lineage;

    PipelineCatalog(Database database, ChangeLog changes, LineageRecords lineage) {
        this.changes = changes;
        this.lineage = lineage;
        this.database = database;
    }

    public PipelineVersion add(String name, SavedPipeline pipeline, long job, String dataset) {
        return database.write(handle -> {
            int number = handle.select(
                            "INSERT INTO pipelines (name, last_version) VALUES (?, 1) ON CONFLICT (name)"
                                    + " DO UPDATE SET last_version = pipelines.last_version + 1 RETURNING last_version",
                            name)
                    .mapTo(int.class)
                    .one();
            long now = System.currentTimeMillis();
            handle.execute(
                    "INSERT INTO pipeline_versions (pipeline, version, document, job_id, dataset, created_at) VALUES (?, ?, ?, ?, ?, ?)",
                    name,
                    number,
                    Json.write(pipeline),
                    job,
                    dataset,
                    now);
            lineage.created(ArtifactId.pipeline(name, number), Lineage.ArtifactOrigin.JOB, now);
            changes.record(Change.Action.PIPELINE_SAVED, name, Map.of("version", number));
            return new PipelineVersion(name, number, pipeline, job, dataset, Instant.ofEpochMilli(now));
        });
    }

    /** {@code name@3}; or {@code name} or {@code name@latest}, which is the newest version. */
    public PipelineVersion get(String reference) {
        String[] parts = reference.split("@", 2);
        List<PipelineVersion> versions = versions(parts[0]);
        return versions.reversed().stream()
                .filter(found -> parts.length == 1
                        || parts[1].equals("latest")
                        || parts[1].equals(Integer.toString(found.version())))
                .findFirst()
                .orElseThrow(() -> new CoppiceException(
                        ErrorCode.NOT_FOUND,
                        "No pipeline '%s'. The newest of that name is %s."
                                .formatted(reference, versions.getLast().reference())));
    }

    /** The versions of a pipeline, oldest first. It throws if there is none. */
    public List<PipelineVersion> versions(String name) {
        List<PipelineVersion> versions = select("pipeline = ? ORDER BY version", name);
        if (versions.isEmpty()) {
            List<String> names = database.read(
                    handle -> handle.select("SELECT DISTINCT pipeline FROM pipeline_versions ORDER BY pipeline")
                            .mapTo(String.class)
                            .list());
            throw new CoppiceException(
                    ErrorCode.NOT_FOUND, "No pipeline '" + name + "'. " + Suggestions.hint(name, names));
        }
        return versions;
    }

    /** The newest version of each, of those fitted on a dataset if one is given. It can also be sorted by {@code createdAt}. */
    public Page<PipelineVersion> list(@Nullable String dataset, ListQuery query) {
        String newest = "(SELECT * FROM pipeline_versions p"
                + " WHERE version = (SELECT max(version) FROM pipeline_versions WHERE pipeline = p.pipeline)) v";
        SqlList list = SqlList.byName(newest, "pipeline", query)
                .search("pipeline")
                .during("created_at")
                .whereIfGiven("dataset = ?", dataset);
        return database.read(handle -> list.page(
                handle, Map.of("createdAt", "created_at"), "SELECT * FROM " + newest, PipelineCatalog::version));
    }

    /** Deletes one version, or with a bare name all of them, and gives those whose archives the caller should now delete. */
    public List<PipelineVersion> delete(String reference) {
        return database.write(handle -> {
            List<PipelineVersion> deleted = reference.contains("@") ? List.of(get(reference)) : versions(reference);
            deleted.forEach(each -> refuseIfUsed(handle, each.reference()));
            for (PipelineVersion each : deleted) {
                handle.execute(
                        "DELETE FROM pipeline_versions WHERE pipeline = ? AND version = ?",
                        each.name(),
                        each.version());
                lineage.deleted(ArtifactId.pipeline(each.name(), each.version()));
                changes.record(Change.Action.PIPELINE_DELETED, each.name(), Map.of("version", each.version()));
            }
            return deleted;
        });
    }

    private static void refuseIfUsed(Handle handle, String reference) {
        PinnedByJob.refuseDelete(
                "pipeline '" + reference + "'",
                handle.select("SELECT id FROM jobs WHERE state IN ('queued', 'running') AND pipeline = ?", reference));
    }

    private List<PipelineVersion> select(String condition, Object... arguments) {
        return database.read(handle -> handle.select(SELECT + condition, arguments)
                .map(PipelineCatalog::version)
                .list());
    }

    private static PipelineVersion version(ResultSet row, StatementContext context) throws SQLException {
        return new PipelineVersion(
                row.getString("pipeline"),
                row.getInt("version"),
                StoredFormat.SAVED_PIPELINE.read(row.getString("document"), SavedPipeline.class),
                row.getLong("job_id"),
                row.getString("dataset"),
                Instant.ofEpochMilli(row.getLong("created_at")));
    }
}
