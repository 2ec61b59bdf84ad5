package dev.coppice.lib.pipeline;

import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.table.Schema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a model makes its features of raw rows.
 *
 * @param columns the raw columns that it was trained on
 * @param rename other names of those columns, each to the column's own
 * @param label a column of the steps' output that is wanted beside the features
 * @param rules by column, for those that have one
 */
public record Recipe(
        Schema columns,
        Map<String, String> rename,
        List<Step> steps,
        List<Feature> features,
        @Nullable Label label,
        Map<String, InputRule> rules) {

    /** The lanes that follow the features. */
    public List<SideColumn> lanes() {
        return label == null ? List.of() : label.lanes();
    }

    public Recipe withLabel(@Nullable Label other) {
        return new Recipe(columns, rename, steps, features, other, rules);
    }
}
