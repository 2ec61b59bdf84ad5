package dev.coppice.lib.dataset;

import dev.coppice.lib.table.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column as one file has it.
 *
 * @param name exactly as in the file; for a nested field, its path with dots
 * @param column the dataset's column that it feeds
 * @param type its type in this file, which may be narrower than the dataset's
 * @param form for Parquet, the stored type as DuckDB names it, such as {@code DECIMAL(9,2)}, or else {@code INT96}; for text, how values are
 *     spelt where the type leaves that open, such as a date's pattern
 * @param declared whether the request chose the dataset's type, which lets {@code 007} be read as 7
 * @param path null if it is the top-level column at its own position in the layout
 */
public record FileColumn(
        String name,
        String column,
        ColumnType type,
        @Nullable String form,
        boolean declared,
        @Nullable FieldPath path) {

    /** The {@link #form} of numbers in text that have a decimal comma. */
    public static final String DECIMAL_COMMA = ",";

    /** The {@link #form} of numbers such as {@code 12.500}, in a file that does not show what the point means. */
    public static final String AMBIGUOUS_POINT = ".?";

    public FileColumn(String name, String column, ColumnType type, @Nullable String form, boolean declared) {
        this(name, column, type, form, declared, null);
    }

    public FileColumn at(@Nullable FieldPath other) {
        return new FileColumn(name, column, type, form, declared, other);
    }
}
