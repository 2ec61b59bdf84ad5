package dev.coppice.service.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Part of a list.
 *
 * @param next the cursor of the following part, or null at the end
 * @param total how many items match in all the parts, for a list that can be searched
 */
public record Page<T>(
        List<T> items,
        @JsonInclude(JsonInclude.Include.ALWAYS) @Nullable String next,
        @Nullable Long total) {
    /** A page of {@code limit} items, from a query that asked for one more. */
    public static <T> Page<T> of(List<T> found, int limit, Function<T, String> cursor) {
        return found.size() <= limit
                ? new Page<>(found, null, null)
                : new Page<>(found.subList(0, limit), cursor.apply(found.get(limit - 1)), null);
    }

    public <R> Page<R> map(Function<T, R> view) {
        return new Page<>(items.stream().map(view).toList(), next, total);
    }

    Page<T> withTotal(long count) {
        return new Page<>(items, next, count);
    }
}
