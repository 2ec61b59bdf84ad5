package dev.coppice.lib.pipeline;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one step left out, of those that reached it. This is a stored format.
 *
 * @param step its index among the job's steps, of which those of a saved pipeline come first
 * @param type its key, such as {@code filter}
 */
public record DroppedRows(int step, String type, long rows) {
    /** The list as a job's result has it. */
    public static @Nullable List<DroppedRows> ifAny(List<DroppedRows> all) {
        return all.isEmpty() ? null : List.copyOf(all);
    }
}
