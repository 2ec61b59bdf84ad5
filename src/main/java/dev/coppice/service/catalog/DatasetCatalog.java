package dev.coppice.service.catalog;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.FileFormat;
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
import java.util.Map;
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
    private final ChangeLog changes;
    private final LineageRecords lineage;

    DatasetCatalog(Database database, OrphanFiles orphans, ChangeLog changes, LineageRecords lineage) {
        this.changes = changes;
        this.lineage = lineage;
        this.orphans = orphans;
        this.database = database;
    }

    /**
     * Makes the snapshot the dataset's present one, and says whether the dataset is new.
     *
     * @param folder where Coppice wrote the snapshot's files, or null if they are the user's
     */
    public boolean put(String name, Snapshot snapshot, Origin origin, @Nullable Location folder) {
        Change.Action action = switch (origin) {
            case UPLOAD -> Change.Action.DATASET_UPLOADED;
            case URIS -> Change.Action.DATASET_REGISTERED;
            case JOB -> Change.Action.DATASET_WRITTEN;
            // A log grows by itself, and would drown the other changes.
            case LOG -> null;
        };
        return put(name, snapshot, origin, folder, action);
    }

    /** Gives a dataset another reading of its files. Call it in a transaction in which {@code present} is its snapshot. */
    public void putReread(Dataset present, Snapshot snapshot) {
        Optional<Location> folder = database.read(handle -> handle.select(
                        "SELECT folder FROM snapshots WHERE id = ? AND folder IS NOT NULL", present.snapshotId())
                .map((row, _) -> Json.read(row.getString(1), Location.class))
                .findOne());
        var _ = put(present.name(), snapshot, present.origin(), folder.orElse(null), Change.Action.DATASET_REREAD);
    }

    private boolean put(
            String name, Snapshot snapshot, Origin origin, @Nullable Location folder, Change.@Nullable Action action) {
        return database.write(handle -> {
            if (origin != Origin.LOG) {
                LogCatalog.checkNotDataset(handle, name, "replace");
            }
            long now = System.currentTimeMillis();
            long id = handle.createQuery(
                            "INSERT INTO snapshots (document, folder, created_at, origin) VALUES (?, ?, ?, ?) RETURNING id")
                    .bind(0, Json.write(snapshot))
                    .bind(1, folder == null ? null : Json.write(folder))
                    .bind(2, now)
                    .bind(3, origin.name())
                    .mapTo(long.class)
                    .one();
            lineage.ended(name, Lineage.ArtifactState.REPLACED);
            lineage.created(ArtifactId.dataset(name, id), Lineage.ArtifactOrigin.valueOf(origin.name()), now);
            lineage.describe(ArtifactId.dataset(name, id), snapshot);
            if (action != null) {
                changes.record(action, name, Map.of("snapshot", id));
            }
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

    /** Its key is the name. It can also be sorted by {@code updatedAt}, {@code rows} and {@code bytes}. */
    public Page<Dataset> list(List<Origin> origins, List<FileFormat> formats, ListQuery query) {
        // The lineage has each snapshot's size, which its own row has only within a large document.
        SqlList list = SqlList.byName(
                        "datasets d JOIN lineage_artifacts a ON a.kind = 'dataset' AND a.name = d.name AND a.version = d.snapshot_id",
                        "d.name",
                        query)
                .search("d.name")
                .during("a.created_at")
                .whereIn("a.origin", origins)
                .whereIn("a.format", formats);
        Map<String, String> sorts = Map.of("updatedAt", "a.created_at", "rows", "a.row_count", "bytes", "a.byte_count");
        return database.read(handle -> list.page(handle, sorts, SELECT, DatasetCatalog::dataset));
    }

    public long count() {
        return database.read(handle ->
                handle.select("SELECT count(*) FROM datasets").mapTo(long.class).one());
    }

    public void delete(String name) {
        database.change(handle -> {
            LogCatalog.checkNotDataset(handle, name, "delete");
            PinnedByJob.refuseDelete(
                    "dataset '" + name + "'", handle.select("SELECT job_id FROM job_inputs WHERE dataset = ?", name));
            if (handle.execute("DELETE FROM datasets WHERE name = ?", name) == 0) {
                throw unknown(handle, name);
            }
            lineage.ended(name, Lineage.ArtifactState.DELETED);
            changes.record(Change.Action.DATASET_DELETED, name, Map.of());
        });
    }

    /** Forgets the snapshots that nothing refers to, and then deletes the files that Coppice wrote for them. */
    public void dropUnusedSnapshots() {
        database.write(handle -> {
                    String unused = UNUSED
                            + held.elementSet().stream()
                                    .map(id -> " AND id <> " + id)
                                    .collect(Collectors.joining());
                    // The readings of one upload share its folder, which goes with the last of them.
                    List<Location> folders = handle.select("SELECT DISTINCT folder" + unused
                                    + " AND folder IS NOT NULL AND folder NOT IN (SELECT folder FROM snapshots"
                                    + " WHERE folder IS NOT NULL AND id NOT IN (SELECT id" + unused + "))")
                            .map((row, context) -> Json.read(row.getString(1), Location.class))
                            .list();
                    handle.select("DELETE" + unused + " RETURNING id")
                            .mapTo(long.class)
                            .list()
                            .forEach(lineage::dropped);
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
