package dev.coppice.pipeline;

import dev.coppice.table.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of the steps' output as a model reads it. A category's code is its index, and an unseen one is missing. A
 * timestamp is seconds since 1970.
 */
public record Feature(
        String name, ColumnType type, @Nullable List<String> categories) {
    public Feature {
        categories = categories == null ? null : List.copyOf(categories);
    }
}
