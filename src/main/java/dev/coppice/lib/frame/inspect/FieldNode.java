package dev.coppice.lib.frame.inspect;

import dev.coppice.lib.table.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column in a file's tree of columns.
 *
 * @param type null where the file has no value to tell it by; unsupported for a struct
 * @param form as in {@link dev.coppice.lib.dataset.FileColumn}
 * @param children the fields of a struct
 */
public record FieldNode(
        String name, @Nullable ColumnType type, @Nullable String form, FieldSource source, List<FieldNode> children) {
    /** A struct that lies deeper than this is not looked into. */
    public static final int MAX_DEPTH = 64;
}
