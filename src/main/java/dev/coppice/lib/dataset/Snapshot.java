package dev.coppice.lib.dataset;

import static dev.coppice.lib.error.CoppiceException.invalidData;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as it was when registered: all that a job needs to read the same rows again. A stored format.
 *
 * @param version the version of this format
 * @param rename old name to new, for the entries of the request whose new name is a column
 * @param layouts each distinct layout once, however many files share it
 * @param files in a fixed order, since a file's place seeds sampling and the validation split
 * @param doubts by column, why its reading is a guess; no job may use such a column
 * @param deltaVersion the version that was read, if the files are those of one Delta table
 */
public record Snapshot(
        int version,
        FileFormat format,
        Schema schema,
        Map<String, String> rename,
        List<Layout> layouts,
        List<DataFile> files,
        boolean rowsExact,
        List<String> warnings,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> doubts,
        @Nullable Long deltaVersion) {

    public Snapshot {
        doubts = Objects.requireNonNullElse(doubts, Map.of());
    }

    public Snapshot withColumns(Schema columns, List<Layout> newLayouts, Map<String, String> newDoubts) {
        return new Snapshot(
                version, format, columns, rename, newLayouts, files, rowsExact, warnings, newDoubts, deltaVersion);
    }

    public long bytes() {
        return files.stream().mapToLong(file -> file.file().bytes()).sum();
    }

    public long rows() {
        return files.stream()
                .mapToLong(file -> file.rows() - file.deletedRows())
                .sum();
    }

    /** A hash of each file as it is now, by which another snapshot can tell that it has the same rows. */
    public LongStream fileMarks() {
        return files.stream()
                .map(DataFile::file)
                .map(file -> file.location().uri() + " " + file.bytes() + " " + file.version())
                .mapToLong(mark -> UUID.nameUUIDFromBytes(mark.getBytes(UTF_8)).getMostSignificantBits());
    }

    public DataFile file(Split split) {
        return files.get(split.file());
    }

    public Layout layout(Split split) {
        return layouts.get(file(split).layout());
    }

    /** Whether the split is Parquet with no deleted rows, in which each of these columns is found by its name alone. */
    public boolean isFlatParquet(Split split, List<String> columns) {
        Layout layout = layout(split);
        return format == FileFormat.PARQUET
                && file(split).deleted() == null
                && columns.stream()
                        .mapToInt(layout::indexOf)
                        .allMatch(index -> index < 0 || layout.isFoundByName(index));
    }

    /** The named columns, which must be of types that can be read, and not in doubt. */
    public Schema select(List<String> names) {
        List<Column> columns =
                names.stream().map(name -> schema.require(name, "the dataset")).toList();
        for (Column column : columns) {
            if (column.type() == ColumnType.UNSUPPORTED) {
                throw invalidRequest(
                        "Cannot use column '%s': its type is unsupported. Leave it out, or register it as a string with types."
                                .formatted(column.name()));
            }
            String doubt = doubts.get(column.name());
            if (doubt != null) {
                throw invalidData("Cannot use a column whose reading is in doubt. " + doubt
                        + " Register the dataset again with that option, or leave the column out.");
            }
        }
        return new Schema(columns);
    }

    /** The columns that can be read. */
    public Schema supported() {
        return new Schema(schema.columns().stream()
                .filter(column -> column.type() != ColumnType.UNSUPPORTED)
                .toList());
    }

    /** About how much of its file a split is. */
    public long bytes(Split split) {
        if (split.range() != null) {
            return split.range().end() - split.range().start();
        }
        DataFile file = file(split);
        return (long) ((double) file.file().bytes() * Math.max(1, split.rows()) / Math.max(1, file.rows()));
    }

    /** The dataset that so many copies of this one would be. */
    public Snapshot repeated(int times) {
        return new Snapshot(
                version,
                format,
                schema,
                rename,
                layouts,
                Collections.nCopies(times, files).stream().flatMap(List::stream).toList(),
                rowsExact,
                warnings,
                doubts,
                deltaVersion);
    }
}
