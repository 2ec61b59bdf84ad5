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
 * @param shapRows the size of the sample to explain, or 0
 */
public record EvaluatePlan(
        String dataset,
        Snapshot snapshot,
        List<Version> versions,
        Truth truth,
        List<String> metrics,
        List<Column> segments,
        @Nullable Dependence dependence,
        int shapRows,
        Device device,
        int workers) {
    /** The rows that the curves and the SHAP values need between them. Each takes the first of one sample. */
    public int sampleRows() {
        return Math.max(shapRows, dependence == null ? 0 : dependence.rows());
    }

    /**
     * One of the versions.
     *
     * @param curves the positions of the features whose partial dependence is wanted
     * @param explained whether its SHAP values are wanted, and it has some
     * @param trainedOnDataset null if it has no record of its training
     */
    public record Version(
            String model,
            int version,
            Location bundle,
            Recipe recipe,
            List<Integer> curves,
            boolean explained,
            @Nullable Boolean trainedOnDataset) {
        /** Whether the sample holds its features. */
        public boolean needsSample() {
            return explained || !curves.isEmpty();
        }
    }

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
