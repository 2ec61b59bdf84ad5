package dev.coppice.spec;

import dev.coppice.table.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The top-level columns of a file in its own order and, for text, its dialect. */
public record Layout(List<FileColumn> columns, @Nullable Dialect dialect) {
    /** The position in the file of one of the dataset's columns, or -1. */
    public int indexOf(String column) {
        String key = Schema.key(column);
        for (int i = 0; i < columns.size(); i++) {
            if (Schema.key(columns.get(i).column()).equals(key)) {
                return i;
            }
        }
        return -1;
    }
}
