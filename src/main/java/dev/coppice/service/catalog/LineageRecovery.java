package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.service.catalog.ArtifactId.Kind;
import dev.coppice.service.catalog.Lineage.ArtifactOrigin;
import dev.coppice.service.catalog.Lineage.ArtifactState;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of earlier releases their lineage and their terms, as the service starts. It records only what those
 * rows prove. Each batch finds its own work in its transaction, so a crash or a second replica does no harm.
 */
@Singleton
final class LineageRecovery {
    private static final int BATCH = 200;
    private static final Pattern SCHEDULED = Pattern.compile("schedule/([^/]+)/\\d+/\\d{4}-.*");

    private record OldJob(
            long id,
            RequestNames names,
            @Nullable JsonNode result,
            @Nullable String caller,
            List<ArtifactId> pinned,
            List<Long> after,
            long createdAt,
            long startedAt,
            long finishedAt) {}

    private record Present(
            long snapshot, long createdAt, @Nullable Long job, boolean byJob) {}

    private final Database database;
    private final LineageRecords records;
    private final JobIndex index;
    private final DeletedJobRecovery deletedJobs;

    LineageRecovery(Database database, LineageRecords records, JobIndex index, DeletedJobRecovery deletedJobs) {
        this.database = database;
        this.records = records;
        this.index = index;
        this.deletedJobs = deletedJobs;
    }

    void run(@Observes @Priority(100) StartupEvent event) {
        database.change(LineageRecovery::versions);
        inBatches(this::snapshots);
        inBatches(this::jobs);
        deletedJobs.start();
    }

    private void inBatches(Function<Handle, Integer> batch) {
        for (int found = BATCH; found == BATCH; ) {
            found = database.write(batch);
        }
    }

    private static void versions(Handle handle) {
        // Their requests were not noted, so any of them may have been answering until now.
        handle.execute("UPDATE model_versions SET used_until = ? WHERE used_until IS NULL", System.currentTimeMillis());
        handle.execute("INSERT INTO lineage_artifacts (kind, name, version, state, created_at)"
                + " SELECT 'model', model, version, 'PRESENT', created_at FROM model_versions WHERE 1 = 1"
                + " ON CONFLICT DO NOTHING");
        handle.execute("INSERT INTO lineage_artifacts (kind, name, version, state, origin, job_id, created_at)"
                + " SELECT 'pipeline', pipeline, version, 'PRESENT', 'JOB', job_id, created_at FROM pipeline_versions"
                + " WHERE 1 = 1 ON CONFLICT DO NOTHING");
    }

    private int snapshots(Handle handle) {
        record Old(ArtifactId id, boolean present, String document, String origin, long createdAt) {}
        List<Old> found = handle.select(
                        "SELECT n.name, s.id, s.document, s.origin, s.created_at, d.name AS present"
                                + " FROM (SELECT name, snapshot_id FROM datasets UNION SELECT dataset, snapshot_id FROM job_inputs) n"
                                + " JOIN snapshots s ON s.id = n.snapshot_id"
                                + " LEFT JOIN datasets d ON d.name = n.name AND d.snapshot_id = s.id"
                                + " WHERE NOT EXISTS (SELECT 1 FROM lineage_artifacts WHERE kind = 'dataset' AND version = s.id)"
                                + " LIMIT ?",
                        BATCH)
                .map((row, _) -> new Old(
                        ArtifactId.dataset(row.getString(1), row.getLong(2)),
                        row.getString(6) != null,
                        row.getString(3),
                        row.getString(4),
                        row.getLong(5)))
                .list();
        for (Old old : found) {
            records.add(
                    old.id(),
                    old.present() ? ArtifactState.PRESENT : ArtifactState.REPLACED,
                    ArtifactOrigin.valueOf(old.origin()),
                    old.createdAt());
            records.describe(old.id(), StoredFormat.SNAPSHOT.read(old.document(), Snapshot.class));
        }
        return found.size();
    }

    /** Oldest first, so that what a job made is known before the jobs that read it. */
    private int jobs(Handle handle) {
        List<OldJob> found = handle.select(
                        "SELECT * FROM jobs WHERE id > (SELECT coalesce(max(job_id), 0) FROM job_terms) ORDER BY id LIMIT ?",
                        BATCH)
                .map((row, _) -> job(row))
                .list();
        for (OldJob job : found) {
            index.add(job.id(), job.names(), job.caller());
            job.pinned().forEach(pinned -> index.add(job.id(), pinned));
            if (job.caller() != null) {
                handle.execute("UPDATE jobs SET requested_by = ? WHERE id = ?", job.caller(), job.id());
            }
            if (job.result() != null) {
                records.addJob(job.id(), job.names().type());
                inputs(handle, job, job.result());
                outputs(handle, job, job.result());
            }
        }
        return found.size();
    }

    private static OldJob job(ResultSet row) throws SQLException {
        Matcher scheduled = SCHEDULED.matcher(String.valueOf(row.getString("idempotency_key")));
        String result = row.getString("result");
        List<ArtifactId> pinned = new ArrayList<>();
        if (row.getString("model") != null) {
            pinned.add(ArtifactId.model(row.getString("model"), row.getLong("model_version")));
        }
        for (String model : Json.read(requireNonNullElse(row.getString("models"), "[]"), String[].class)) {
            RequestNames.numbered(Kind.MODEL, model).ifPresent(pinned::add);
        }
        RequestNames.numbered(Kind.PIPELINE, String.valueOf(row.getString("pipeline")))
                .ifPresent(pinned::add);
        return new OldJob(
                row.getLong("id"),
                new RequestNames(row.getString("request")),
                result == null ? null : Json.read(result, JsonNode.class),
                scheduled.matches() ? Caller.schedule(scheduled.group(1)).name() : row.getString("requested_by"),
                pinned,
                List.of(Json.read(requireNonNullElse(row.getString("after_jobs"), "[]"), Long[].class)),
                row.getLong("created_at"),
                row.getLong("started_at"),
                row.getLong("finished_at"));
    }

    private void inputs(Handle handle, OldJob job, JsonNode result) {
        for (String name : job.names().datasetsRead()) {
            // A snapshot that is still present was so from its making on.
            ArtifactId read = present(handle, name)
                    .filter(now -> now.createdAt() <= job.createdAt()
                            || (now.job() != null && job.after().contains(now.job())))
                    .map(now -> ArtifactId.dataset(name, now.snapshot()))
                    .orElseGet(() -> records.addUnknownSnapshot(name));
            records.addInput(job.id(), read, job.names().role(name));
            index.add(job.id(), read);
        }
        List<ArtifactId> versions = new ArrayList<>(job.pinned());
        RequestNames.numbered(
                        Kind.PIPELINE, training(result).at("/pipeline/applied").asText())
                .ifPresent(versions::add);
        RequestNames.numbered(Kind.MODEL, training(result).path("continuedFrom").asText())
                .ifPresent(versions::add);
        if (job.names().type().equals("score")) {
            versions.add(version(result));
        }
        for (ArtifactId version : versions) {
            records.add(version, ArtifactState.DELETED, null, null);
            records.addInput(
                    job.id(),
                    version,
                    version.kind() == Kind.MODEL ? job.names().modelRole() : "pipeline");
            index.add(job.id(), version);
        }
    }

    private void outputs(Handle handle, OldJob job, JsonNode result) {
        List<ArtifactId> made = new ArrayList<>();
        for (String name : job.names().datasetsWritten()) {
            made.add(present(handle, name)
                    .filter(now ->
                            now.byJob() && now.createdAt() >= job.startedAt() && now.createdAt() <= job.finishedAt())
                    .map(now -> ArtifactId.dataset(name, now.snapshot()))
                    .orElseGet(() -> records.addUnknownSnapshot(name)));
        }
        if (List.of("train", "tune").contains(job.names().type())) {
            made.add(version(result));
        }
        RequestNames.numbered(
                        Kind.PIPELINE, training(result).at("/pipeline/saved").asText())
                .ifPresent(made::add);
        for (ArtifactId artifact : made) {
            records.add(artifact, ArtifactState.DELETED, null, null);
            records.madeBy(artifact, job.id());
            records.update(artifact, "created_at = coalesce(created_at, ?)", job.finishedAt());
            if (job.caller() != null) {
                records.update(artifact, "caller = ?", job.caller());
            }
            index.add(job.id(), artifact);
        }
    }

    /** A {@code tune} job's result holds that of its best trial. */
    private static JsonNode training(JsonNode result) {
        return result.has("best") ? result.path("best") : result;
    }

    private static ArtifactId version(JsonNode result) {
        return ArtifactId.model(
                result.path("model").asText(), result.path("version").asLong());
    }

    private static Optional<Present> present(Handle handle, String dataset) {
        return handle.select(
                        "SELECT * FROM lineage_artifacts WHERE kind = 'dataset' AND name = ?"
                                + " AND version = (SELECT snapshot_id FROM datasets WHERE name = ?)",
                        dataset,
                        dataset)
                .map((row, _) -> new Present(
                        row.getLong("version"),
                        row.getLong("created_at"),
                        NullableColumns.number(row, "job_id"),
                        "JOB".equals(row.getString("origin"))))
                .findOne();
    }
}
