package dev.coppice.lib.frame.inspect;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.InferredColumn;
import dev.coppice.lib.dataset.Dialect;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.storage.StoredFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one file's footer or head says, before it is united with the others. Only text has a dialect. */
record FileFacts(
        StoredFile file,
        FileFormat format,
        FlatColumns columns,
        @Nullable Dialect dialect,
        long rows,
        boolean rowsExact,
        List<Long> rowGroups,
        @Nullable Long tableBytes,
        Warnings warnings) {
    /** The facts of a file whose groups of rows have been counted. */
    static FileFacts counted(
            StoredFile file, FileFormat format, FlatColumns columns, List<Long> rowGroups, Warnings warnings) {
        long rows = rowGroups.stream().mapToLong(Long::longValue).sum();
        return new FileFacts(file, format, columns, null, rows, true, rowGroups, null, warnings);
    }

    String name() {
        return file.location().label();
    }

    List<InferredColumn> fields() {
        return columns.fields();
    }

    FileFacts withFields(List<InferredColumn> others) {
        return withColumns(new FlatColumns(others, columns.sources(), columns.width()));
    }

    FileFacts withColumns(FlatColumns others) {
        return new FileFacts(file, format, others, dialect, rows, rowsExact, rowGroups, tableBytes, warnings);
    }
}
