package dev.coppice.lib.frame.delta;

import static dev.coppice.lib.error.CoppiceException.invalidData;

import dev.coppice.lib.dataset.DeletionVector;
import dev.coppice.lib.dataset.DeltaOptions;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Percent;
import dev.coppice.lib.storage.Storage;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads one version of a Delta table from its log. */
public final class DeltaLog {
    private final Location table;

    private DeltaLog(Location table) {
        this.table = table;
    }

    public static DeltaTable read(Storage storage, Location table, DeltaOptions options) {
        Engine engine = DefaultEngine.create(new StorageFileIo(storage, table));
        try {
            Long version = options.timestamp() == null
                    ? options.version()
                    : Long.valueOf(new CommitTimes(storage, table).versionAt(options.timestamp()));
            Table log = Table.forPath(engine, StorageFileIo.ROOT);
            Snapshot snapshot =
                    version == null ? log.getLatestSnapshot(engine) : log.getSnapshotAsOfVersion(engine, version);
            DeltaSchema schema = new DeltaSchema(snapshot);
            return new DeltaTable(
                    table,
                    snapshot.getVersion(),
                    schema.mapping(),
                    schema.fields(),
                    new DeltaLog(table).liveFiles(snapshot, engine));
        } catch (CoppiceException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new CoppiceException(
                    ErrorCode.INVALID_DATA,
                    "Cannot read the log of the Delta table %s: %s"
                            .formatted(table, String.valueOf(e.getMessage()).replace(StorageFileIo.ROOT, table.uri())),
                    e);
        }
    }

    private List<DeltaTable.LiveFile> liveFiles(Snapshot snapshot, Engine engine) throws IOException {
        List<DeltaTable.LiveFile> files = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches =
                snapshot.getScanBuilder().build().getScanFiles(engine)) {
            while (batches.hasNext()) {
                try (CloseableIterator<Row> rows = batches.next().getRows()) {
                    rows.forEachRemaining(row -> files.add(file(row)));
                }
                Limit.FILES.check(files.size(), "The Delta table");
            }
        }
        return files;
    }

    private DeltaTable.LiveFile file(Row row) {
        Map<String, String> partition = new HashMap<>(InternalScanFileUtils.getPartitionValues(row));
        // The protocol takes an empty string for null, whatever the type.
        partition.values().removeIf(value -> value == null || value.isEmpty());
        DeletionVectorDescriptor vector = InternalScanFileUtils.getDeletionVectorDescriptorFromRow(row);
        return new DeltaTable.LiveFile(
                table.child(below(InternalScanFileUtils.getAddFileStatus(row).getPath())),
                partition,
                vector == null || vector.getCardinality() == 0 ? null : deleted(vector));
    }

    private DeletionVector deleted(DeletionVectorDescriptor vector) {
        return new DeletionVector(
                table,
                vector.isInline() ? null : below(vector.getAbsolutePath(StorageFileIo.ROOT)),
                vector.getOffset().orElse(0),
                vector.isInline() ? vector.getPathOrInlineDv() : null,
                vector.getSizeInBytes(),
                vector.getCardinality());
    }

    /** The path from the table's folder down to a file. The kernel gives paths decoded, and a local one with one slash. */
    private String below(String path) {
        return Stream.of(StorageFileIo.ROOT, Percent.decode(table.uri()).replaceFirst("^file:///", "file:/"))
                .filter(folder -> path.startsWith(folder + "/"))
                .map(folder -> path.substring(folder.length() + 1))
                .findFirst()
                .orElseThrow(() -> invalidData(
                        "Cannot read the Delta table %s: its files lie outside its folder, as a shallow clone's do. Register the table that holds them, or make a deep clone."
                                .formatted(table)));
    }
}
