package dev.coppice.frame.duckdb;

import dev.coppice.spec.Dialect;
import dev.coppice.storage.StoredFile;
import dev.coppice.table.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one file's footer or head says, before it is united with the others. Parquet has no dialect. */
record FileFacts(
        StoredFile file,
        List<Field> fields,
        @Nullable Dialect dialect,
        long rows,
        boolean rowsExact,
        List<Long> rowGroups,
        Warnings warnings) {
    /**
     * @param type null where the file has no value to tell it by
     * @param datePatterns a bit for each of the {@link DatePatterns} that all its values fit; 0 if none is needed
     */
    record Field(
            String name,
            String column,
            @Nullable ColumnType type,
            @Nullable String form,
            long datePatterns) {}

    String name() {
        return file.location().label();
    }
}
