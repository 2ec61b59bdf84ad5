package dev.coppice.service.catalog;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Provenance;
import dev.coppice.service.catalog.Lineage.ArtifactOrigin;
import dev.coppice.service.catalog.Lineage.ArtifactState;
import jakarta.inject.Singleton;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the lineage, inside the transactions that it describes. Its rows outlive the datasets, versions and jobs. */
@Singleton
final class LineageRecords {
    private static final String ONE = " WHERE kind = ? AND name = ? AND version = ?";

    private final Database database;
    private final JobIndex index;

    LineageRecords(Database database, JobIndex index) {
        this.database = database;
        this.index = index;
    }

    /** Adds what the thread's {@link Caller} has made. {@code origin} counts only if no job made it. */
    void created(ArtifactId id, ArtifactOrigin origin, long createdAt) {
        Caller caller = Caller.current();
        add(id, ArtifactState.PRESENT, origin, createdAt);
        update(id, "caller = ?", caller.name());
        if (caller.job() != null) {
            madeBy(id, caller.job());
            index.add(caller.job(), id);
        }
    }

    /** It does nothing if the artifact is there already. */
    void add(ArtifactId id, ArtifactState state, @Nullable ArtifactOrigin origin, @Nullable Long createdAt) {
        database.change(handle -> handle.createUpdate(
                        "INSERT INTO lineage_artifacts (kind, name, version, state, origin, created_at)"
                                + " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
                .bind(0, id.kind().toString())
                .bind(1, id.name())
                .bind(2, id.version())
                .bind(3, state.name())
                .bind(4, origin == null ? null : origin.name())
                .bind(5, createdAt)
                .execute());
    }

    /** Adds a snapshot of which an earlier release kept nothing. No two are known to be the same. */
    ArtifactId addUnknownSnapshot(String dataset) {
        long least = database.read(handle -> handle.select("SELECT coalesce(min(version), 0) FROM lineage_artifacts")
                .mapTo(long.class)
                .one());
        ArtifactId id = ArtifactId.dataset(dataset, Math.min(least, 0) - 1);
        add(id, ArtifactState.UNKNOWN, null, null);
        return id;
    }

    void madeBy(ArtifactId id, long job) {
        update(id, "origin = 'JOB', job_id = ?", job);
    }

    void describe(ArtifactId id, Snapshot snapshot) {
        update(
                id,
                "format = ?, row_count = ?, byte_count = ?, files = ?",
                snapshot.format().toString(),
                snapshot.rows(),
                snapshot.bytes(),
                Json.write(Provenance.Data.of(snapshot)));
    }

    void deleted(ArtifactId id) {
        update(id, "state = 'DELETED', ended_at = ?", System.currentTimeMillis());
    }

    /** Ends the dataset's present snapshot, if it has one. */
    void ended(String dataset, ArtifactState state) {
        database.change(handle -> handle.execute(
                "UPDATE lineage_artifacts SET state = ?, ended_at = ? WHERE kind = 'dataset' AND name = ? AND state = 'PRESENT'",
                state.name(),
                System.currentTimeMillis(),
                dataset));
    }

    void update(ArtifactId id, String assignments, Object... values) {
        Object[] all = Stream.concat(Stream.of(values), Stream.of(id.kind().toString(), id.name(), id.version()))
                .toArray();
        database.change(handle -> handle.execute("UPDATE lineage_artifacts SET " + assignments + ONE, all));
    }

    /** Forgets a snapshot whose files are gone, unless a job read or made it. */
    void dropped(long snapshot) {
        database.change(handle -> handle.execute(
                "DELETE FROM lineage_artifacts WHERE kind = 'dataset' AND version = ? AND job_id IS NULL"
                        + " AND NOT EXISTS (SELECT 1 FROM lineage_inputs i WHERE i.kind = 'dataset'"
                        + " AND i.name = lineage_artifacts.name AND i.version = lineage_artifacts.version)",
                snapshot));
    }

    /** Keeps what a job has pinned. Call it when the job succeeds, before its pins go. */
    void succeeded(Job job) {
        RequestNames names = new RequestNames(job.request());
        addJob(job.id(), names.type());
        database.read(handle -> handle.select("SELECT dataset, snapshot_id FROM job_inputs WHERE job_id = ?", job.id())
                        .map((row, _) -> ArtifactId.dataset(row.getString(1), row.getLong(2)))
                        .list())
                .forEach(dataset -> addInput(job.id(), dataset, names.role(dataset.name())));
        Stream.concat(Stream.ofNullable(job.model()), job.models().stream())
                .flatMap(model -> RequestNames.numbered(ArtifactId.Kind.MODEL, model).stream())
                .forEach(model -> addInput(job.id(), model, names.modelRole()));
        Stream.ofNullable(job.pipeline())
                .flatMap(pipeline -> RequestNames.numbered(ArtifactId.Kind.PIPELINE, pipeline).stream())
                .forEach(pipeline -> addInput(job.id(), pipeline, "pipeline"));
    }

    /** Copies a job that is in the catalog. */
    void addJob(long job, String type) {
        database.change(handle -> handle.execute(
                "INSERT INTO lineage_jobs (id, type, caller, created_at, finished_at)"
                        + " SELECT id, ?, requested_by, created_at, finished_at FROM jobs WHERE id = ?",
                type,
                job));
    }

    void addInput(long job, ArtifactId input, String role) {
        database.change(handle -> handle.execute(
                "INSERT INTO lineage_inputs (job_id, kind, name, version, role) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                job,
                input.kind().toString(),
                input.name(),
                input.version(),
                role));
    }

    /** Forgets a deleted job that made no artifact, since it then links nothing. */
    void jobDeleted(long job) {
        database.change(handle -> {
            if (handle.execute(
                            "DELETE FROM lineage_jobs WHERE id = ? AND NOT EXISTS (SELECT 1 FROM lineage_artifacts WHERE job_id = ?)",
                            job,
                            job)
                    == 1) {
                handle.execute("DELETE FROM lineage_inputs WHERE job_id = ?", job);
            }
        });
    }
}
