package dev.coppice.service.catalog;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.json.StoredFormat;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The versions of what jobs read. They cannot be deleted until those jobs end. */
@Singleton
public final class JobPins {
    private final Database database;
    private final JobIndex index;

    JobPins(Database database, JobIndex index) {
        this.index = index;
        this.database = database;
    }

    public void pinDataset(long job, Dataset dataset) {
        database.change(handle -> handle.execute(
                "INSERT INTO job_inputs (job_id, dataset, snapshot_id) VALUES (?, ?, ?)",
                job,
                dataset.name(),
                dataset.snapshotId()));
        index.add(job, ArtifactId.dataset(dataset.name(), dataset.snapshotId()));
    }

    public void pinModel(long job, ModelVersion version) {
        index.add(job, version.id());
        database.change(handle -> {
            requireVersion(handle, version.id());
            handle.execute(
                    "UPDATE jobs SET model = ?, model_version = ? WHERE id = ?",
                    version.model(),
                    version.version(),
                    job);
        });
    }

    public void pinModels(long job, List<ModelVersion> versions) {
        versions.forEach(version -> index.add(job, version.id()));
        List<String> references = versions.stream()
                .map(version -> version.model() + "@" + version.version())
                .toList();
        database.change(handle -> {
            versions.forEach(version -> requireVersion(handle, version.id()));
            handle.execute("UPDATE jobs SET models = ? WHERE id = ?", Json.write(references), job);
        });
    }

    public void pinPipeline(long job, PipelineVersion version) {
        index.add(job, ArtifactId.pipeline(version.name(), version.version()));
        database.change(
                handle -> handle.execute("UPDATE jobs SET pipeline = ? WHERE id = ?", version.reference(), job));
    }

    /** Notes whether the job has more to pin once the jobs before it have ended. */
    public void setAwaitsInputs(long job, boolean awaits) {
        database.change(
                handle -> handle.execute("UPDATE jobs SET awaits_inputs = ? WHERE id = ?", awaits ? 1 : 0, job));
    }

    /** The snapshots that an unfinished job has pinned, by dataset. */
    public Map<String, Snapshot> snapshots(long job) {
        return database.read(handle -> handle.select(
                        "SELECT i.dataset, s.document FROM job_inputs i JOIN snapshots s ON s.id = i.snapshot_id"
                                + " WHERE i.job_id = ?",
                        job)
                .map((row, context) ->
                        Map.entry(row.getString(1), StoredFormat.SNAPSHOT.read(row.getString(2), Snapshot.class)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** A version is found and loaded before the catalog is held, so it may have gone since. */
    static void requireVersion(Handle handle, ArtifactId version) {
        if (handle.select(
                        "SELECT 1 FROM model_versions WHERE model = ? AND version = ?",
                        version.name(),
                        version.version())
                .mapTo(int.class)
                .findOne()
                .isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.CONFLICT, "Cannot use %s: it has just been deleted.".formatted(version.reference()));
        }
    }
}
