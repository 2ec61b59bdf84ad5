package dev.coppice.lib.dataset;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The files of a dataset, and how to read them.
 *
 * @param uris files, folders or globs; empty for an upload
 * @param connection the configured connection for the cloud URIs; without one they are read anonymously
 * @param account the Azure storage account of the URIs that name none
 * @param rename old name to new, applied to each file before the files are united
 * @param types the columns whose type is not to be inferred, under either side of {@code rename}
 * @param replace whether the files may take the place of an upload, which is then deleted
 * @param delta the version to read, if the URIs name a Delta table
 */
public record DatasetRequest(
        List<String> uris,
        @Nullable String connection,
        @Nullable String account,
        @Nullable Map<String, String> rename,
        @Nullable Map<String, ColumnType> types,
        @Nullable CsvOptions csv,
        @Nullable Boolean replace,
        @Nullable DeltaOptions delta) {
    public DatasetRequest {
        require(uris != null && uris.stream().allMatch(Objects::nonNull), "uris is required, as a list of strings.");
        uris = List.copyOf(uris);
        if (rename != null) {
            rename.forEach((from, to) -> require(to != null && !to.isBlank(), "rename gives '" + from + "' no name."));
        }
        if (types != null) {
            types.forEach((name, type) -> require(
                    type != null && type != ColumnType.UNSUPPORTED,
                    "types must give '" + name + "' one of boolean, integer, double, string and timestamp."));
        }
    }

    /** A request for files that need no connection. */
    public DatasetRequest(
            List<String> uris,
            @Nullable Map<String, String> rename,
            @Nullable Map<String, ColumnType> types,
            @Nullable CsvOptions csv) {
        this(uris, null, null, rename, types, csv, null, null);
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw invalidRequest(message);
        }
    }
}
