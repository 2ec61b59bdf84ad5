package dev.coppice.lib.frame.inspect;

import dev.coppice.lib.dataset.FieldPath;
import dev.coppice.lib.table.ColumnType;
import org.jspecify.annotations.Nullable;

/** Where one file's rows get a column's values. */
public sealed interface FieldSource {
    /**
     * From the file.
     *
     * @param type the stored one, which a table's schema may have widened since; null if it has no values
     * @param id its Parquet field id
     */
    record Stored(
            FieldPath path,
            @Nullable ColumnType type,
            @Nullable Integer id) implements FieldSource {}

    /** From a Delta log: a partition's value, or null in every row. */
    record Logged(@Nullable String text) implements FieldSource {}
}
