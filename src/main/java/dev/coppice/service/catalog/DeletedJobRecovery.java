package dev.coppice.service.catalog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.Provenance;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.service.catalog.Lineage.ArtifactOrigin;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The rest of {@link LineageRecovery}: the versions and pipelines that no stored job accounts for. It reads their bundles,
 * which may lie in a cloud, so it has a thread of its own. What it cannot read is tried again at the next start.
 */
@Singleton
final class DeletedJobRecovery {
    private static final Logger LOG = Logger.getLogger(DeletedJobRecovery.class);

    private final Database database;
    private final LineageRecords records;
    private final Storage storage;

    DeletedJobRecovery(Database database, LineageRecords records, Storage storage) {
        this.database = database;
        this.records = records;
        this.storage = storage;
    }

    void start() {
        Map<ArtifactId, Location> versions = new LinkedHashMap<>();
        database.read(handle -> handle.select("SELECT a.kind, a.name, a.version, v.bundle FROM lineage_artifacts a"
                                + " JOIN model_versions v ON v.model = a.name AND v.version = a.version"
                                + " WHERE a.kind = 'model' AND a.origin IS NULL ORDER BY a.created_at")
                        .map((row, _) ->
                                Map.entry(ArtifactId.of(row), Json.read(row.getString("bundle"), Location.class)))
                        .list())
                .forEach(version -> versions.put(version.getKey(), version.getValue()));
        database.change(this::pipelines);
        Thread.ofPlatform().name("lineage-recovery").daemon().start(() -> versions.forEach(this::version));
    }

    /** A pipeline's row names its job and its dataset, but not the snapshot. */
    private void pipelines(Handle handle) {
        handle.select("SELECT job_id, dataset FROM pipeline_versions p"
                        + " WHERE NOT EXISTS (SELECT 1 FROM lineage_jobs WHERE id = p.job_id)")
                .map((row, _) -> Map.entry(row.getLong(1), row.getString(2)))
                .list()
                .forEach(fitted -> {
                    handle.execute("INSERT INTO lineage_jobs (id) VALUES (?)", fitted.getKey());
                    records.addInput(fitted.getKey(), records.addUnknownSnapshot(fitted.getValue()), "dataset");
                });
    }

    private void version(ArtifactId version, Location bundle) {
        try {
            Provenance.Training training =
                    ModelBundle.readManifest(storage, bundle).provenance().training();
            database.change(handle -> {
                if (training == null) {
                    records.update(version, "origin = ?", ArtifactOrigin.IMPORT.name());
                } else if (!trainedHere(handle, version, training)) {
                    records.update(version, "origin = coalesce(origin, ?)", ArtifactOrigin.UNKNOWN.name());
                }
            });
        } catch (RuntimeException e) {
            LOG.warnf(
                    "The lineage of %s stays unknown for now. %s",
                    version.reference(), CoppiceException.from(e).getMessage());
        }
    }

    /**
     * A bundle names its job, but may have come from another service. Only files that this service stored, whose names are
     * random, prove that it did not.
     */
    private boolean trainedHere(Handle handle, ArtifactId version, Provenance.Training training) {
        RequestNames names = new RequestNames(training.request());
        Optional<ArtifactId> main = snapshot(handle, training.request().dataset(), training.data());
        if (main.isEmpty()
                || !training.job().matches("\\d{1,18}")
                || !names.models().contains(version.name())) {
            return false;
        }
        long job = Long.parseLong(training.job());
        if (handle.select("SELECT 1 FROM lineage_artifacts WHERE job_id = ? AND kind = 'model'", job)
                .mapTo(int.class)
                .findFirst()
                .isPresent()) {
            return false; // It is a copy of that job's version.
        }
        handle.execute("INSERT INTO lineage_jobs (id) VALUES (?) ON CONFLICT DO NOTHING", job);
        handle.execute("DELETE FROM lineage_inputs WHERE job_id = ?", job);
        records.madeBy(version, job);
        for (String dataset : names.datasetsRead()) {
            Provenance.Data data = switch (names.role(dataset)) {
                case "validation" -> training.validationData();
                case "test" -> training.testData();
                default -> training.data();
            };
            records.addInput(
                    job,
                    snapshot(handle, dataset, data).orElseGet(() -> records.addUnknownSnapshot(dataset)),
                    names.role(dataset));
        }
        RequestNames.numbered(ArtifactId.Kind.MODEL, String.valueOf(training.continuedFrom()))
                .ifPresent(parent -> {
                    records.add(parent, Lineage.ArtifactState.DELETED, null, null);
                    records.addInput(job, parent, names.modelRole());
                });
        return true;
    }

    private static Optional<ArtifactId> snapshot(Handle handle, String dataset, Provenance.@Nullable Data data) {
        if (data == null || data.firstFiles().stream().noneMatch(Location::isStored)) {
            return Optional.empty();
        }
        return handle
                .select(
                        "SELECT * FROM lineage_artifacts WHERE kind = 'dataset' AND name = ? AND files IS NOT NULL",
                        dataset)
                .map((row, _) ->
                        Map.entry(ArtifactId.of(row), Json.read(row.getString("files"), Provenance.Data.class)))
                .list()
                .stream()
                .filter(known -> known.getValue().firstFiles().equals(data.firstFiles()))
                .map(Map.Entry::getKey)
                .findAny();
    }
}
