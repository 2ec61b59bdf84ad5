package dev.coppice.pipeline;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.coppice.table.ColumnType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One step of a pipeline, as the user wrote it; {@link Plan} checks it against the columns. Column lists take globs.
 * A value is a {@code Long}, {@code Double}, {@code Boolean} or {@code String}.
 */
@JsonSerialize(using = StepWriter.class)
@JsonDeserialize(using = StepReader.class)
public sealed interface Step {
    /** Adds or replaces columns: name to expression. */
    record Derive(Map<String, String> columns) implements Step {}

    record Select(List<String> columns) implements Step {}

    record Drop(List<String> columns) implements Step {}

    /** Old name to new name, all at once. */
    record Rename(Map<String, String> names) implements Step {}

    record Cast(Map<String, ColumnType> types) implements Step {}

    record FillMissing(List<String> columns, Object value) implements Step {}

    record Clip(
            List<String> columns,
            @Nullable Object min,
            @Nullable Object max) implements Step {}

    record Filter(String expression) implements Step {}

    record Sample(double fraction, long seed) implements Step {}

    /** Drops a row in which any of the columns is missing. */
    record DropMissing(List<String> columns) implements Step {}
}
