package dev.coppice.service.catalog;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.storage.Location;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** Datasets and their snapshots. A snapshot stays for as long as a dataset, an unfinished job or a download refers to it. */
@Singleton
public final class DatasetCatalog {
    private static final String SELECT = "SELECT d.name, s.id, s.document, s.origin, s.created_at"
            + " FROM datasets d JOIN snapshots s ON s.id = d.snapshot_id";
    private static final String UNUSED = " FROM snapshots WHERE id NOT IN (SELECT snapshot_id FROM datasets)"
            + " AND id NOT IN (SELECT snapshot_id FROM job_inputs)";

    /** The snapshots that this replica is sending. A download that another replica pulls the files from under fails. */
    private final Multiset<Long> held = ConcurrentHashMultiset.create();

    private final Database database;

    private final OrphanFiles orphans;

    DatasetCatalog(Database database, OrphanFiles orphans) {
        this.orphans = orphans;
        this.database = database;
    }

    /**
     * Makes the snapshot the dataset's present one, and says whether the dataset is new.
     *
     * @param folder where Coppice wrote the snapshot's files, or null if they are the user's
     */
    public boolean put(String name, Snapshot snapshot, Origin origin, @Nullable Location folder) {
        return database.write(handle -> {
            if (origin != Origin.LOG) {
                LogCatalog.checkNotDataset(handle, name, "replace");
            }
            long id = handle.createQuery(
                            "INSERT INTO snapshots (document, folder, created_at, origin) VALUES (?, ?, ?, ?) RETURNING id")
                    .bind(0, Json.write(snapshot))
                    .bind(1, folder == null ? null : Json.write(folder))
                    .bind(2, System.currentTimeMillis())
                    .bind(3, origin.name())
                    .mapTo(long.class)
                    .one();
            return handle.execute("UPDATE datasets SET snapshot_id = ? WHERE name = ?", id, name) == 0
                    && handle.execute("INSERT INTO datasets (name, snapshot_id) VALUES (?, ?)", name, id) == 1;
        });
    }

    /** Keeps the request that the dataset's present snapshot was taken by. */
    public void keepSource(String name, DatasetRequest request) {
        database.change(handle -> handle.execute(
                "UPDATE snapshots SET source = ? WHERE id = (SELECT snapshot_id FROM datasets WHERE name = ?)",
                Json.write(request),
                name));
    }

    public Optional<DatasetRequest> source(Dataset dataset) {
        return database.read(handle -> handle.select(
                        "SELECT source FROM snapshots WHERE id = ? AND source IS NOT NULL", dataset.snapshotId())
                .map((row, _) -> Json.read(row.getString(1), DatasetRequest.class))
                .findOne());
    }

    public Optional<Origin> origin(String name) {
        return database.read(handle -> handle.select(
                        "SELECT s.origin FROM datasets d JOIN snapshots s ON s.id = d.snapshot_id WHERE d.name = ?",
                        name)
                .mapTo(String.class)
                .findOne()
                .map(Origin::valueOf));
    }

    public Dataset get(String name) {
        return database.read(handle -> handle.select(SELECT + " WHERE d.name = ?", name)
                .map(DatasetCatalog::dataset)
                .findOne()
                .orElseThrow(() -> unknown(handle, name)));
    }

    /** As {@link #get}. This replica then keeps the snapshot's files until {@link #release}. */
    public Dataset hold(String name) {
        return database.atomically(() -> {
            Dataset dataset = get(name);
            held.add(dataset.snapshotId());
            return dataset;
        });
    }

    Set<Long> heldSnapshots() {
        return Set.copyOf(held.elementSet());
    }

    /** Refuses a name that is a prediction log's, which nothing else may write. */
    public void checkNotLog(String name) {
        var _ = database.read(handle -> {
            LogCatalog.checkNotDataset(handle, name, "replace");
            return name;
        });
    }

    public void release(Dataset dataset) {
        held.remove(dataset.snapshotId());
        dropUnusedSnapshots();
    }

    public Page<Dataset> list(String after, int limit) {
        List<Dataset> found = database.read(
                handle -> handle.select(SELECT + " WHERE d.name > ? ORDER BY d.name LIMIT ?", after, limit + 1)
                        .map(DatasetCatalog::dataset)
                        .list());
        return Page.of(found, limit, Dataset::name);
    }

    public void delete(String name) {
        database.change(handle -> {
            LogCatalog.checkNotDataset(handle, name, "delete");
            PinnedByJob.refuseDelete(
                    "dataset '" + name + "'", handle.select("SELECT job_id FROM job_inputs WHERE dataset = ?", name));
            if (handle.execute("DELETE FROM datasets WHERE name = ?", name) == 0) {
                throw unknown(handle, name);
            }
        });
    }

    /** Forgets the snapshots that nothing refers to, and then deletes the files that Coppice wrote for them. */
    public void dropUnusedSnapshots() {
        database.write(handle -> {
                    String unused = UNUSED
                            + held.elementSet().stream()
                                    .map(id -> " AND id <> " + id)
                                    .collect(Collectors.joining());
                    List<Location> folders = handle.select("SELECT folder" + unused + " AND folder IS NOT NULL")
                            .map((row, context) -> Json.read(row.getString(1), Location.class))
                            .list();
                    handle.execute("DELETE" + unused);
                    return folders.stream()
                            .map(folder -> orphans.claim(folder, null))
                            .toList();
                })
                .forEach(OrphanFiles.Claim::close);
    }

    private static Dataset dataset(ResultSet row, StatementContext context) throws SQLException {
        return new Dataset(
                row.getString("name"),
                row.getLong("id"),
                StoredFormat.SNAPSHOT.read(row.getString("document"), Snapshot.class),
                Origin.valueOf(row.getString("origin")),
                Instant.ofEpochMilli(row.getLong("created_at")));
    }

    private static CoppiceException unknown(Handle handle, String name) {
        List<String> names = handle.select("SELECT name FROM datasets ORDER BY name")
                .mapTo(String.class)
                .list();
        return new CoppiceException(ErrorCode.NOT_FOUND, "No dataset '" + name + "'. " + Suggestions.hint(name, names));
    }
}
