package dev.coppice.lib.dataset;

import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the log of a Delta table says of one version.
 *
 * @param fields the schema, partition columns included
 * @param files those that are live
 */
public record DeltaTable(Location folder, long version, Mapping mapping, List<Field> fields, List<LiveFile> files) {
    /** How a file's columns are matched to the schema's. */
    public enum Mapping {
        NONE,
        NAME,
        ID
    }

    /**
     * A column, or a field of a struct.
     *
     * @param storedName what files and partition values call it
     * @param id its Parquet field id, under column mapping
     * @param holdsStruct whether it is a struct, or a list or map with one inside
     */
    public record Field(
            String name,
            String storedName,
            @Nullable Integer id,
            ColumnType type,
            boolean partition,
            boolean holdsStruct,
            List<Field> children) {}

    /** {@code partition} is by {@link Field#storedName}, and has no entry for a missing value. */
    public record LiveFile(
            Location location,
            Map<String, String> partition,
            @Nullable DeletionVector deleted) {}
}
