package dev.coppice.lib.frame;

import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.dataset.DeltaOptions;
import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.frame.delta.DeltaLog;
import dev.coppice.lib.frame.duckdb.binding.DuckDb;
import dev.coppice.lib.frame.inspect.DatasetInspector;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StorageSettings;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.testing.SharedData;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Writes files in a test's folder, and registers them. */
public final class TestFiles implements AutoCloseable {
    private final Path folder;
    private final Storage storage;
    private final DuckDb db;
    private final DatasetInspector inspector;
    private int written;

    public TestFiles(Path folder) {
        this.folder = folder;
        storage = new Storage(new StorageSettings(
                folder.resolve("store").toUri().toString(),
                List.of(folder.toString(), SharedData.root().toString())));
        db = DuckDb.open(settings(), () -> {});
        inspector = new DatasetInspector(storage, settings());
    }

    public Storage storage() {
        return storage;
    }

    public FrameSettings settings() {
        return new FrameSettings(1L << 30, 2, folder.resolve("scratch").toString(), 0.25);
    }

    public Path path(String name) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            return folder.resolve(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows of a DuckDB query, in row groups of 2,048. */
    public Path parquet(String name, String query) {
        return copy(name, query, "FORMAT parquet, ROW_GROUP_SIZE 2048");
    }

    public Path copy(String name, String query, String options) {
        db.execute("COPY (%s) TO %s (%s)"
                .formatted(query, DuckDb.literal(path(name).toString()), options));
        return path(name);
    }

    public Path parquet(Batch batch) {
        List<List<String>> rows = Tables.cells(batch);
        List<String> columns = new ArrayList<>();
        for (Column column : batch.schema().columns()) {
            int index = columns.size();
            String values = rows.stream()
                    .map(row -> row.get(index).equals(Tables.MISSING) ? "NULL" : DuckDb.literal(row.get(index)))
                    .collect(Collectors.joining(", "));
            String type = column.type().toString().replace("integer", "bigint");
            columns.add("unnest([%s]::VARCHAR[])::%s AS \"%s\"".formatted(values, type, column.name()));
        }
        return parquet("batch" + written++ + ".parquet", "SELECT " + String.join(", ", columns));
    }

    public Snapshot register(Path... files) {
        List<String> uris =
                List.of(files).stream().map(file -> file.toUri().toString()).toList();
        return register(new DatasetRequest(uris, null, null, null));
    }

    public Snapshot register(DatasetRequest request) {
        return inspector.inspect(request, storage.resolve(request.uris()));
    }

    /** The newest version of the Delta table in a folder. */
    public Snapshot registerDelta(Path table) {
        DeltaTable log = DeltaLog.read(storage, storage.target(table.toUri().toString(), null), DeltaOptions.NEWEST);
        List<String> uris =
                log.files().stream().map(file -> file.location().uri()).sorted().toList();
        return inspector.inspect(new DatasetRequest(uris, null, null, null), storage.resolve(uris), List.of(log));
    }

    @Override
    public void close() {
        try (db) {
            inspector.close();
        }
    }
}
