package dev.coppice.service.catalog;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The baselines that versions have been given from datasets. Changing one starts the version's counts afresh. */
@Singleton
public final class BaselineCatalog {
    private static final String ONE = " WHERE model = ? AND version = ?";

    private final Database database;
    private final ChangeLog changes;

    BaselineCatalog(Database database, ChangeLog changes) {
        this.database = database;
        this.changes = changes;
    }

    public void put(ModelVersion version, DatasetBaseline given) {
        database.change(handle -> {
            clear(handle, version);
            handle.execute(
                    "INSERT INTO drift_baselines (model, version, job_id, dataset, document) VALUES (?, ?, ?, ?, ?)",
                    version.model(),
                    version.version(),
                    given.job(),
                    given.dataset(),
                    Json.write(given.baseline()));
            changes.record(
                    Change.Action.BASELINE_SAVED,
                    version.model(),
                    Map.of("version", version.version(), "dataset", given.dataset()));
        });
    }

    public void delete(ModelVersion version) {
        database.change(handle -> {
            if (find(version).isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.NOT_FOUND,
                        "%s has no baseline from a dataset."
                                .formatted(version.id().reference()));
            }
            clear(handle, version);
            changes.record(Change.Action.BASELINE_DELETED, version.model(), Map.of("version", version.version()));
        });
    }

    private static void clear(Handle handle, ModelVersion version) {
        for (String table : List.of("drift_baselines", "drift_counts", "drift_alerts")) {
            handle.execute("DELETE FROM " + table + ONE, version.model(), version.version());
        }
    }

    public Optional<DatasetBaseline> find(ModelVersion version) {
        return database.read(handle -> handle.select(
                        "SELECT job_id, dataset, document FROM drift_baselines" + ONE,
                        version.model(),
                        version.version())
                .map((row, _) -> new DatasetBaseline(
                        row.getLong(1), row.getString(2), Json.read(row.getString(3), Baseline.class)))
                .findOne());
    }

    /** The job of each version that has one. */
    public Map<ModelVersion, Long> jobs() {
        return database.read(handle -> handle.select(
                        "SELECT v.model, v.version, v.bundle, v.created_at, b.job_id"
                                + " FROM drift_baselines b JOIN model_versions v ON v.model = b.model AND v.version = b.version")
                .map((row, _) -> Map.entry(
                        new ModelVersion(
                                row.getString(1),
                                row.getInt(2),
                                Json.read(row.getString(3), Location.class),
                                Instant.ofEpochMilli(row.getLong(4))),
                        row.getLong(5)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
