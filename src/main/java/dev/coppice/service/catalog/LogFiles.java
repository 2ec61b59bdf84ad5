package dev.coppice.service.catalog;

import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import dev.coppice.messages.predictionlog.LogFile;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * The files of prediction logs. A log's snapshots share most of their files, so a snapshot owns none: a file that has been
 * replaced is retired, and is deleted once no job has pinned a snapshot that has it.
 */
@Singleton
public final class LogFiles {
    /** How long a retired file of a dataset stays for previews, and for downloads until their replica has renewed it. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** What a file holds. The names are a stored format. */
    public enum Kind {
        STAGED_ROWS,
        STAGED_LABELS,
        ROWS,
        LABELS;

        public boolean isStaged() {
            return this == STAGED_ROWS || this == STAGED_LABELS;
        }
    }

    /** A file that has not been retired. */
    public record Entry(long id, Kind kind, LogFile file) {}

    /** What a log's files are like. {@code oldest} is in microseconds. */
    public record Backlog(long stagedFiles, long oldest) {}

    private final Database database;
    private final LineageRecords lineage;
    private final DatasetCatalog datasets;
    private final OrphanFiles orphans;

    LogFiles(Database database, LineageRecords lineage, DatasetCatalog datasets, OrphanFiles orphans) {
        this.database = database;
        this.lineage = lineage;
        this.datasets = datasets;
        this.orphans = orphans;
    }

    /** A stored path that nothing uses, for a staged file or for the folder of a pass. */
    public static Location freshLocation() {
        return Location.stored("logs/" + UUID.randomUUID());
    }

    /** Gives a log a file that has been written. False if the log has been deleted. */
    public boolean stage(long log, Kind kind, LogFile file) {
        return database.write(
                handle -> insert(handle, log, kind, file, file.file().location()));
    }

    private static boolean insert(Handle handle, long log, Kind kind, LogFile file, Location folder) {
        return handle.execute(
                        "INSERT INTO log_files (log_id, kind, document, folder, first_at, dataset)"
                                + " SELECT id, ?, ?, ?, ?, dataset FROM prediction_logs WHERE id = ?",
                        kind.name(),
                        Json.write(file),
                        Json.write(folder),
                        file.first(),
                        log)
                == 1;
    }

    /** The files of each kind are in order: staged ones as they were committed. */
    public List<Entry> list(long log) {
        return database.read(handle -> handle.select(
                        "SELECT id, kind, document FROM log_files WHERE log_id = ? AND retired_at IS NULL ORDER BY place, id",
                        log)
                .map((row, _) -> new Entry(
                        row.getLong(1), Kind.valueOf(row.getString(2)), Json.read(row.getString(3), LogFile.class)))
                .list());
    }

    public static List<LogFile> only(Kind kind, List<Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.kind() == kind)
                .map(Entry::file)
                .toList();
    }

    /** By log, for those that have files. */
    public Map<Long, Backlog> backlogs() {
        return database.read(handle -> handle.select(
                        "SELECT log_id, SUM(CASE WHEN kind LIKE 'STAGED%' THEN 1 ELSE 0 END), MIN(first_at)"
                                + " FROM log_files WHERE retired_at IS NULL GROUP BY log_id")
                .map((row, _) -> Map.entry(row.getLong(1), new Backlog(row.getLong(2), row.getLong(3))))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /**
     * Makes these the log's Parquet files, and the rows among them its dataset. It fails if its files have changed since
     * {@code log} was read, so of two replicas that both take themselves for the lease's holder only one commits.
     *
     * @param before the files that they were made of, of which those that are not among them are retired
     * @param folder where the new ones lie
     * @return whether there are new ones
     */
    public boolean replace(
            PredictionLog log, List<Entry> before, List<LogFile> rows, List<LogFile> labels, Location folder) {
        return database.write(handle -> {
            String revise = "UPDATE prediction_logs SET revision = revision + 1 WHERE id = ? AND revision = ?";
            if (handle.execute(revise, log.id(), log.revision()) == 0) {
                throw new CoppiceException(ErrorCode.CONFLICT, "The log was changed or deleted meanwhile.");
            }
            Set<LogFile> kept = Stream.concat(rows.stream(), labels.stream()).collect(Collectors.toSet());
            before.stream()
                    .filter(entry -> !kept.contains(entry.file()))
                    .forEach(entry -> retire(handle, "id", entry.id()));
            boolean added = arrange(handle, log, Kind.ROWS, before, rows, folder);
            added |= arrange(handle, log, Kind.LABELS, before, labels, folder);
            if (!rows.equals(only(Kind.ROWS, before))) {
                publish(handle, log, rows);
            }
            return added;
        });
    }

    private static boolean arrange(
            Handle handle, PredictionLog log, Kind kind, List<Entry> before, List<LogFile> files, Location folder) {
        List<LogFile> old = only(kind, before);
        Set<LogFile> known = Set.copyOf(old);
        for (int place = 0; place < files.size(); place++) {
            LogFile file = files.get(place);
            if (!known.contains(file)) {
                var _ = insert(handle, log.id(), kind, file, folder);
            }
            if (place >= old.size() || !old.get(place).equals(file)) {
                handle.execute(
                        "UPDATE log_files SET place = ? WHERE log_id = ? AND first_at = ? AND document = ?",
                        place,
                        log.id(),
                        file.first(),
                        Json.write(file));
            }
        }
        return !known.containsAll(files);
    }

    /** A log with no rows has no dataset. A job that has pinned one of its snapshots keeps that all the same. */
    private void publish(Handle handle, PredictionLog log, List<LogFile> rows) {
        if (rows.isEmpty()) {
            handle.execute("DELETE FROM datasets WHERE name = ?", log.dataset());
            lineage.ended(log.dataset(), Lineage.ArtifactState.DELETED);
            return;
        }
        var _ = datasets.put(log.dataset(), LogFile.snapshot(FileFormat.PARQUET, rows), Origin.LOG, null);
        handle.execute(
                "UPDATE log_files SET first_snapshot = (SELECT snapshot_id FROM datasets WHERE name = log_files.dataset)"
                        + " WHERE log_id = ? AND kind = 'ROWS' AND first_snapshot IS NULL",
                log.id());
    }

    public void retireAll(long log) {
        database.change(handle -> retire(handle, "log_id", log));
    }

    private static void retire(Handle handle, String column, long value) {
        handle.execute(
                "UPDATE log_files SET retired_at = ?,"
                        + " last_snapshot = (SELECT snapshot_id FROM datasets WHERE name = log_files.dataset)"
                        + " WHERE retired_at IS NULL AND " + column + " = ?",
                System.currentTimeMillis(),
                value);
    }

    /** Keeps the retired files that this replica's downloads are reading. Call it well within the grace. */
    public void renewDownloads() {
        datasets.heldSnapshots()
                .forEach(snapshot -> database.change(handle -> handle.execute(
                        "UPDATE log_files SET retired_at = ? WHERE retired_at IS NOT NULL AND ? BETWEEN first_snapshot AND last_snapshot",
                        System.currentTimeMillis(),
                        snapshot)));
    }

    /** Deletes the retired files that nobody can still be reading. */
    public void sweep() {
        String unused = "SELECT id, document, folder FROM log_files f WHERE retired_at IS NOT NULL"
                + " AND (first_snapshot IS NULL OR retired_at < ?) AND NOT EXISTS (SELECT 1 FROM job_inputs i"
                + " WHERE i.dataset = f.dataset AND i.snapshot_id BETWEEN f.first_snapshot AND f.last_snapshot)";
        record Unused(long id, String document, String folder) {}
        Function<Handle, List<Unused>> find =
                handle -> handle.select(unused, System.currentTimeMillis() - GRACE.toMillis())
                        .map((row, _) -> new Unused(row.getLong(1), row.getString(2), row.getString(3)))
                        .list();
        if (database.read(find).isEmpty()) {
            return;
        }
        // A claim of a transaction that is rolled back deletes nothing, so only committed ones need closing.
        database.write(handle -> find.apply(handle).stream()
                        .map(file -> {
                            handle.execute("DELETE FROM log_files WHERE id = ?", file.id());
                            boolean last = handle.select("SELECT 1 FROM log_files WHERE folder = ?", file.folder())
                                    .mapTo(int.class)
                                    .findFirst()
                                    .isEmpty();
                            return orphans.claim(
                                    last
                                            ? Json.read(file.folder(), Location.class)
                                            : Json.read(file.document(), LogFile.class)
                                                    .file()
                                                    .location(),
                                    null);
                        })
                        .toList())
                .forEach(OrphanFiles.Claim::close);
    }
}
