package dev.coppice.messages.evaluate;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.model.Objectives;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked {@link EvaluateRequest}.
 *
 * @param snapshot the dataset, with more columns for each version's own reading of its text
 * @param dependence null if none was asked for
 */
public record EvaluatePlan(
        String dataset,
        Snapshot snapshot,
        List<Version> versions,
        Truth truth,
        List<String> metrics,
        List<Column> segments,
        @Nullable Dependence dependence,
        Device device,
        int workers) {
    /** {@code curves} are the positions of the features whose partial dependence is wanted. */
    public record Version(String model, int version, Location bundle, Recipe recipe, List<Integer> curves) {}

    /**
     * What every version is measured against.
     *
     * @param classes by their codes; none for a regression
     * @param recipe whose one feature is the label
     */
    public record Truth(String label, Objectives.Kind kind, List<String> classes, Recipe recipe) {
        /** The numbers that a row's prediction holds. */
        public int outputs() {
            return kind == Objectives.Kind.MULTICLASS ? classes.size() : 1;
        }
    }

    public record Dependence(int points, int rows) {}
}
