package dev.coppice.messages.predictionlog;

import dev.coppice.lib.dataset.DataFile;
import dev.coppice.lib.dataset.FileColumn;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.Layout;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A file of a log's rows or of its labels: Arrow as a replica wrote it, or Parquet once it has been compacted. This is a
 * stored format.
 *
 * @param rowGroups the rows of each row group or batch
 * @param first the earliest time in it, in microseconds, as {@code last} is the latest
 * @param labelled for Parquet, its rows that have a label
 * @param moves for Parquet, the moves of the alias that those rows followed
 */
public record LogFile(
        StoredFile file, Schema schema, List<Long> rowGroups, long first, long last, long labelled, List<Long> moves) {

    /** A file of Arrow that waits to be compacted. */
    public static LogFile staged(StoredFile file, Schema schema, List<Long> batches, long first, long last) {
        return new LogFile(file, schema, batches, first, last, 0, List.of());
    }

    public long rows() {
        return rowGroups.stream().mapToLong(Long::longValue).sum();
    }

    /** What registering these files would give, without reading them. No column may have two types among them. */
    public static Snapshot snapshot(FileFormat format, List<LogFile> files) {
        Schema united = LogColumns.unite(files.stream().map(LogFile::schema));
        Map<Schema, Integer> layouts = new LinkedHashMap<>();
        List<DataFile> pinned = new ArrayList<>();
        for (LogFile file : files) {
            int layout = layouts.computeIfAbsent(file.schema, _ -> layouts.size());
            pinned.add(new DataFile(file.file, layout, file.rows(), file.rowGroups, Map.of(), null, null));
        }
        return new Snapshot(
                StoredFormat.SNAPSHOT.version(),
                format,
                united,
                Map.of(),
                layouts.keySet().stream().map(own -> layout(own, united)).toList(),
                pinned,
                true,
                List.of(),
                Map.of(),
                null);
    }

    private static Layout layout(Schema own, Schema united) {
        return new Layout(
                own.columns().stream()
                        .map(column -> new FileColumn(
                                column.name(),
                                united.require(column.name(), "the log").name(),
                                column.type(),
                                storedType(column.type()),
                                false))
                        .toList(),
                null);
    }

    /** The type as DuckDB names it. */
    public static String storedType(ColumnType type) {
        return switch (type) {
            case BOOLEAN, DOUBLE, TIMESTAMP -> type.name();
            case INTEGER -> "BIGINT";
            case STRING, UNSUPPORTED -> "VARCHAR";
        };
    }
}
