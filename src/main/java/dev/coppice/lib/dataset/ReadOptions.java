package dev.coppice.lib.dataset;

import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a {@link DatasetRequest} that says how its files are read, and not which they are. */
public record ReadOptions(
        @Nullable Map<String, String> rename,
        @Nullable Map<String, ColumnType> types,
        @Nullable CsvOptions csv) {
    public static ReadOptions of(DatasetRequest request) {
        return new ReadOptions(
                request.rename(),
                request.types() == null || request.types().isEmpty() ? null : request.types(),
                CsvOptions.NONE.equals(request.csv()) ? null : request.csv());
    }

    public DatasetRequest forUpload() {
        return new DatasetRequest(List.of(), rename, types, csv);
    }

    /** The same files, with these options in place of their own. */
    public DatasetRequest forFilesOf(DatasetRequest source) {
        return new DatasetRequest(
                source.uris(), source.connection(), source.account(), rename, types, csv, null, source.delta());
    }
}
