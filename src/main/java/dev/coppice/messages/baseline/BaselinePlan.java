package dev.coppice.messages.baseline;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.model.Device;
import dev.coppice.lib.pipeline.Recipe;
import dev.coppice.lib.pipeline.steps.Step;
import dev.coppice.lib.storage.Location;
import java.util.List;

/**
 * A checked {@link BaselineRequest}.
 *
 * @param snapshot the dataset as the version reads it
 */
public record BaselinePlan(Snapshot snapshot, Location bundle, Recipe recipe, Device device, int workers) {
    private static final int MIN_ROWS = 4096;
    private static final int MAX_ROWS = 65_536;
    private static final int VALUES = 1 << 22;

    /** What the driver did. */
    public record Done(
            Baseline baseline,
            long sampledRows,
            ReadReport report,
            Device device,
            int workers,
            List<String> warnings) {}

    /** About how many rows are sampled, of a dataset that has more. */
    public int sampleRows() {
        return Math.clamp(VALUES / recipe.features().size(), MIN_ROWS, MAX_ROWS);
    }

    /** The steps that choose those rows, which are the same on any pool. */
    public List<Step> sampling() {
        return snapshot.rows() <= sampleRows()
                ? List.of()
                : List.of(new Step.Sample((double) sampleRows() / snapshot.rows(), 0));
    }
}
