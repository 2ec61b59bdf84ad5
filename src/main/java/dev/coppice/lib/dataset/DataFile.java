package dev.coppice.lib.dataset;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.coppice.lib.storage.StoredFile;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One file of a snapshot.
 *
 * @param layout an index into the snapshot's layouts
 * @param rows an estimate for a large text file; deleted ones are among them
 * @param rowGroups the rows in each Parquet row group or Arrow batch; empty for text
 * @param partition the values that {@code key=value} folders or a Delta log give to columns that the file lacks, by
 *     the dataset's column name. Each is in its type's plain form: {@code 7}, {@code 1.5}, {@code true}, or a timestamp's
 *     microseconds. A missing value has no entry.
 * @param tableBytes for text with a footer, the length of what comes before it, unpacked and as UTF-8
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record DataFile(
        StoredFile file,
        int layout,
        long rows,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<Long> rowGroups,
        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> partition,
        @Nullable Long tableBytes,
        @Nullable DeletionVector deleted) {
    /** What a {@code key=value} folder holds for a missing value. */
    public static final String MISSING_PARTITION = "__HIVE_DEFAULT_PARTITION__";

    public long deletedRows() {
        return deleted == null ? 0 : deleted.rows();
    }

    /** Where reading stops in a file whose bytes are its text. */
    public long end() {
        return tableBytes == null ? file.bytes() : tableBytes;
    }
}
